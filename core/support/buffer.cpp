#include "core/support/buffer.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>

#include "core/os/memory.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/scope.hpp"
#include "core/support/spare_pages.hpp"

namespace sdfbake {
namespace {

constexpr size_t kCacheLine = 64;
#ifdef SDFBAKE_SANITIZED
constexpr size_t kMapFrom = SIZE_MAX;
#else
constexpr size_t kMapFrom = kHugePageBytes * 3 / 8;
#endif

// Lies before each array, which may be freed under another scope or under none.
struct alignas(kCacheLine) Receipt {
  std::shared_ptr<MemoryBudget> budget;
  size_t bytes;
  bool may_spare;
};

bool is_ample() { return memory_limit_bytes() >= kAmpleBytes; }

size_t bytes_to_take(size_t bytes) {
  if (bytes < kMapFrom) return bytes + sizeof(Receipt);
  return is_ample() ? (bytes + kHugePageBytes - 1) & ~(kHugePageBytes - 1) : bytes;
}

}  // namespace

void* allocate_pages(size_t bytes) {
  MemoryBudget* budget = current_scope().memory;
  size_t taken = bytes_to_take(bytes);
  // Spare pages are charged to nobody, so under a limit that has to hold there are none.
  const bool may_spare =
      bytes >= kMapFrom && is_ample() && (budget == nullptr || !budget->covers_process());
  const std::span<char> spare = may_spare ? take_spare_pages(taken) : std::span<char>();
  taken = std::max(taken, spare.size());
  bool is_charged = false;
  try {
    if (budget != nullptr) budget->charge(taken);
    is_charged = budget != nullptr;
    void* place =
        bytes < kMapFrom
            ? ::operator new(taken, std::align_val_t{kCacheLine})
            : static_cast<Receipt*>(spare.empty() ? map_huge_pages(taken) : spare.data()) - 1;
    return new (place)
               Receipt{budget != nullptr ? budget->shared_from_this() : nullptr, taken, may_spare} +
           1;
  } catch (const std::bad_alloc&) {
    if (is_charged) budget->refund(taken);
    if (!spare.empty()) give_spare_pages(spare);
    throw;
  }
}

void free_pages(void* memory, size_t bytes) noexcept {
  Receipt* place = static_cast<Receipt*>(memory) - 1;
  const Receipt receipt = std::move(*place);
  std::destroy_at(place);
  if (bytes < kMapFrom) {
    ::operator delete(place, std::align_val_t{kCacheLine});
  } else if (receipt.may_spare) {
    give_spare_pages({static_cast<char*>(memory), receipt.bytes});
  } else {
    unmap_huge_pages(memory, receipt.bytes);
  }
  if (receipt.budget) receipt.budget->refund(receipt.bytes);
}

void* PagePool::allocate(size_t bytes) {
  // A sanitizer has to see where each array ends.
  if (kMapFrom == SIZE_MAX || !is_ample()) return arrays_.emplace_back(bytes).data();
  bytes = (bytes + kCacheLine - 1) & ~(kCacheLine - 1);
  if (bytes > spare_bytes_) {
    Buffer<char>& pages = arrays_.emplace_back(bytes_to_take(std::max(bytes, kHugePageBytes)));
    if (pages.size() - bytes < spare_bytes_) return pages.data();
    spare_ = pages.data();
    spare_bytes_ = pages.size();
  }
  spare_bytes_ -= bytes;
  return std::exchange(spare_, spare_ + bytes);
}

}  // namespace sdfbake
