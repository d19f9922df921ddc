// Copies from the card into ordinary memory.
#pragma once

#include <deque>
#include <mutex>

#include "cuda/check.cuh"

namespace sdfbake {

// Pinning a whole field would take longer than copying it, and the driver's own staging uses one
// thread. So several threads each bring pieces through a small pinned buffer.
class Downloader {
 public:
  explicit Downloader(int device);

  // Any thread may call this. The source has to be complete.
  void copy(void* host, const void* source, size_t bytes);

 private:
  struct Lane {
    Stream stream;
    char* staging = nullptr;
    std::mutex mutex;
  };

  void copy_piece(void* host, const void* source, size_t bytes, size_t piece);

  int device_;
  PinnedMemory staging_;
  std::deque<Lane> lanes_;
};

}  // namespace sdfbake
