// Copies from the card into ordinary memory.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "cuda/check.cuh"

namespace sdfbake {

// Pinning a whole field would take longer than copying it, and the driver's own staging uses one
// thread. So several threads each bring pieces through a small pinned buffer.
class Downloader {
 public:
  explicit Downloader(int device);

  // Any thread may call these. The source has to be complete.
  void copy(void* host, const void* source, size_t bytes);
  void copy_piece(void* host, const void* source, size_t bytes, size_t piece);

 private:
  struct Lane {
    Stream stream;
    char* staging = nullptr;
    std::mutex mutex;
  };

  int device_;
  PinnedMemory staging_;
  std::deque<Lane> lanes_;
};

// A copy whose pieces are fetched by the threads that come to read them.
class LateDownload {
 public:
  // The owner keeps `host` alive.
  LateDownload(Downloader& downloader, void* host, const void* source, size_t bytes,
               std::shared_ptr<void> owner);

  void fetch(const void* host, size_t bytes);
  void fetch_all();

 private:
  struct Piece {
    std::mutex mutex;
    std::atomic<bool> here = false;
  };

  // Returns false if another thread is at it and `wait` is not set.
  bool fetch_piece(size_t piece, bool wait);

  Downloader& downloader_;
  char* host_;
  const void* source_;
  size_t bytes_;
  std::shared_ptr<void> owner_;
  std::deque<Piece> pieces_;
};

}  // namespace sdfbake
