// A limit on memory, which every Buffer is charged to as it is allocated.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <new>

// The address and thread sanitizers have to see every allocation, and take much memory themselves.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SDFBAKE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SDFBAKE_SANITIZED
#endif
#endif

namespace sdfbake {

// Thrown in place of taking memory that is past the limit.
struct OverBudget : std::bad_alloc {
  OverBudget(uint64_t needed, uint64_t limit) : needed_bytes(needed), limit_bytes(limit) {}

  uint64_t needed_bytes;  // at the least
  uint64_t limit_bytes;
  // What the rest of the work would take besides, if a stage on the way out can foresee that.
  uint64_t foreseen_bytes = 0;
};

// Several threads may use it at once. It lives in a shared_ptr, since a Buffer may outlive the
// scope that it was made in.
class MemoryBudget : public std::enable_shared_from_this<MemoryBudget> {
 public:
  // With kProcess, the limit is also on what is never charged: code, stacks, small allocations and
  // other libraries' memory. That part is measured.
  enum class Covers { kCharges, kProcess };

  explicit MemoryBudget(uint64_t limit_bytes, Covers covers = Covers::kCharges);

  uint64_t limit_bytes() const { return limit_bytes_; }
  bool covers_process() const { return covers_process_; }
  uint64_t available_bytes();

  // Both throw OverBudget if that much more would not fit.
  void require(uint64_t bytes);
  void charge(uint64_t bytes);
  void refund(uint64_t bytes) noexcept;

  // What a helper process holds counts too, from add to remove.
  void add_helper(uint64_t bytes) noexcept { helper_bytes_ += bytes; }
  void remove_helper(uint64_t bytes) noexcept { helper_bytes_ -= bytes; }

 private:
  uint64_t used_bytes() const { return charged_bytes_ + uncharged_bytes_ + helper_bytes_; }
  bool fits(uint64_t bytes) const;
  void measure();
  void give_up_free_heap();

  const uint64_t limit_bytes_;
  const bool covers_process_;
  const uint64_t start_bytes_;  // the process's size before any work
  std::atomic<uint64_t> charged_bytes_ = 0;
  std::atomic<uint64_t> uncharged_bytes_;
  std::atomic<uint64_t> helper_bytes_ = 0;
};

// The current scope's limit; UINT64_MAX if it has none.
uint64_t memory_limit_bytes();

}  // namespace sdfbake
