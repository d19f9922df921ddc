#include "core/support/memory_budget.hpp"

#include <algorithm>

#include "core/os/memory.hpp"
#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

#ifdef SDFBAKE_SANITIZED
constexpr bool kCanMeasure = false;
#else
constexpr bool kCanMeasure = true;
#endif

// Measuring takes a few system calls, so it waits for the charges to move by this much.
constexpr uint64_t kMeasureStepBytes = uint64_t{256} << 10;

uint64_t left_of(uint64_t whole, uint64_t part) { return whole - std::min(whole, part); }

}  // namespace

MemoryBudget::MemoryBudget(uint64_t limit_bytes, Covers covers)
    : limit_bytes_(limit_bytes),
      covers_process_(kCanMeasure && covers == Covers::kProcess),
      start_bytes_(covers_process_ ? resident_bytes() : 0),
      uncharged_bytes_(start_bytes_) {}

// The promise is a tenth. Half of that is slack for a job that was admitted by its estimate, and
// half is for what is taken between two measurements.
bool MemoryBudget::fits(uint64_t bytes) const {
  const uint64_t slack = std::min(limit_bytes_ / 20, UINT64_MAX - limit_bytes_);
  const uint64_t used = used_bytes();
  return used <= limit_bytes_ + slack && bytes <= limit_bytes_ + slack - used;
}

// A Buffer that is not filled yet is charged but not resident, and would hide as much that is
// resident but not charged. So the measure only rises, until a large Buffer is freed.
void MemoryBudget::measure() {
  if (!covers_process_) return;
  const uint64_t charged_before = charged_bytes_;
  const uint64_t resident = resident_bytes();
  const uint64_t uncharged = left_of(resident, std::max<uint64_t>(charged_before, charged_bytes_));
  if (uncharged > uncharged_bytes_) uncharged_bytes_ = uncharged;
}

void MemoryBudget::give_up_free_heap() {
  if (!covers_process_) return;
  const uint64_t before = resident_bytes();
  release_free_heap();
  const uint64_t released = left_of(before, resident_bytes());
  uncharged_bytes_ = std::max(start_bytes_, left_of(uncharged_bytes_, released));
  measure();
}

uint64_t MemoryBudget::available_bytes() {
  measure();
  return left_of(limit_bytes_, used_bytes());
}

void MemoryBudget::require(uint64_t bytes) {
  measure();
  if (fits(bytes)) return;
  give_up_free_heap();
  if (fits(bytes)) return;
  const uint64_t used = used_bytes();
  throw OverBudget(used + std::min(bytes, UINT64_MAX - used), limit_bytes_);
}

void MemoryBudget::charge(uint64_t bytes) {
  if (bytes >= kMeasureStepBytes - charged_bytes_ % kMeasureStepBytes || !fits(bytes)) {
    require(bytes);
  }
  charged_bytes_ += bytes;
  if (fits(0)) return;
  // Another thread took the room meanwhile.
  const uint64_t needed = used_bytes();
  charged_bytes_ -= bytes;
  throw OverBudget(needed, limit_bytes_);
}

void MemoryBudget::refund(uint64_t bytes) noexcept {
  charged_bytes_ -= bytes;
  if (bytes >= kMeasureStepBytes) uncharged_bytes_ = start_bytes_;
}

uint64_t memory_limit_bytes() {
  const MemoryBudget* budget = current_scope().memory;
  return budget != nullptr ? budget->limit_bytes() : UINT64_MAX;
}

}  // namespace sdfbake
