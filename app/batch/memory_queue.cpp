#include "app/batch/memory_queue.hpp"

#include <algorithm>

namespace sdfbake {

MemoryQueue::Lease::Lease(MemoryQueue& queue, uint64_t bytes)
    : queue_(queue), bytes_(std::min(bytes, queue.total_)) {
  const std::scoped_lock turn(queue.next_in_line_);
  std::unique_lock lock(queue.mutex_);
  queue.changed_.wait(
      lock, [&] { return queue.waiting_to_grow_ == 0 && bytes_ <= queue.total_ - queue.leased_; });
  queue.leased_ += bytes_;
}

MemoryQueue::Lease::~Lease() {
  const std::scoped_lock lock(queue_.mutex_);
  queue_.leased_ -= bytes_;
  if (is_working_) {
    --queue_.working_;
    queue_.working_bytes_ -= bytes_;
  }
  queue_.changed_.notify_all();
}

bool MemoryQueue::Lease::grow(uint64_t bytes) {
  bytes = std::clamp(bytes, bytes_, queue_.total_);
  const auto fits = [&] { return bytes - bytes_ <= queue_.total_ - queue_.leased_; };
  const auto is_welcome = [&] {
    return queue_.working_ < 2 || queue_.working_bytes_ + bytes <= queue_.side_by_side_;
  };
  std::unique_lock lock(queue_.mutex_);
  ++queue_.waiting_to_grow_;
  queue_.changed_.wait(lock, [&] { return queue_.working_ == 0 || (fits() && is_welcome()); });
  --queue_.waiting_to_grow_;
  queue_.changed_.notify_all();
  if (!fits()) return false;

  queue_.leased_ += bytes - bytes_;
  queue_.working_bytes_ += bytes_ = bytes;
  ++queue_.working_;
  is_working_ = true;
  return true;
}

}  // namespace sdfbake
