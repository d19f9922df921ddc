// Copies between the card and ordinary memory.
#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "core/pipeline/device.hpp"
#include "cuda/check.cuh"

namespace sdfbake {

// Pinning a whole field would take longer than copying it, and the driver's own staging uses one
// thread. So several threads each take pieces through a small pinned buffer.
class Transfers {
 public:
  explicit Transfers(int device);

  // Any thread may call these. The card must have finished with its side, and they return once the
  // copy is complete.
  void download(std::span<const ByteCopy> copies);
  void upload(std::span<const ByteCopy> copies);

 private:
  struct Lane {
    Stream stream;
    char* staging = nullptr;
    std::mutex mutex;
  };

  // Calls copy(lane, piece) for each piece.
  template <class Copy>
  void in_pieces(std::span<const ByteCopy> copies, Copy copy);

  int device_;
  PinnedMemory staging_;
  std::deque<Lane> lanes_;
};

}  // namespace sdfbake
