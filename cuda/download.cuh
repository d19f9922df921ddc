// Copies from the card into ordinary memory.
#pragma once

#include <vector>

#include "cuda/check.cuh"

namespace sdfbake {

// Pinning a whole field would take longer than copying it, and the driver's own staging uses one
// thread. So several threads each bring pieces through a small pinned buffer.
class Downloader {
 public:
  explicit Downloader(int device);

  // The source has to be complete. Not for use by several threads.
  void copy(void* host, const void* source, size_t bytes);

 private:
  struct Lane {
    Stream stream;
    char* staging;
  };

  int device_;
  PinnedMemory staging_;
  std::vector<Lane> lanes_;
};

}  // namespace sdfbake
