#include "app/batch/memory_budget.hpp"

#include <algorithm>

namespace sdfbake {

MemoryBudget::Lease::Lease(MemoryBudget& budget, uint64_t bytes)
    : budget_(budget), bytes_(std::min(bytes, budget.total_)) {
  const std::scoped_lock turn(budget.queue_);
  std::unique_lock lock(budget.mutex_);
  budget.changed_.wait(lock, [&] {
    return budget.waiting_to_grow_ == 0 && bytes_ <= budget.total_ - budget.leased_;
  });
  budget.leased_ += bytes_;
}

MemoryBudget::Lease::~Lease() {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.leased_ -= bytes_;
  if (is_working_) {
    --budget_.working_;
    budget_.working_bytes_ -= bytes_;
  }
  budget_.changed_.notify_all();
}

bool MemoryBudget::Lease::grow(uint64_t bytes) {
  bytes = std::clamp(bytes, bytes_, budget_.total_);
  const auto fits = [&] { return bytes - bytes_ <= budget_.total_ - budget_.leased_; };
  const auto is_welcome = [&] {
    return budget_.working_ < 2 || budget_.working_bytes_ + bytes <= budget_.side_by_side_;
  };
  std::unique_lock lock(budget_.mutex_);
  ++budget_.waiting_to_grow_;
  budget_.changed_.wait(lock, [&] { return budget_.working_ == 0 || (fits() && is_welcome()); });
  --budget_.waiting_to_grow_;
  budget_.changed_.notify_all();
  if (!fits()) return false;

  budget_.leased_ += bytes - bytes_;
  budget_.working_bytes_ += bytes_ = bytes;
  ++budget_.working_;
  is_working_ = true;
  return true;
}

}  // namespace sdfbake
