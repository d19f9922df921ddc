#include "app/limits.hpp"

#include <algorithm>

#include "core/os/machine.hpp"
#include "core/os/memory.hpp"

namespace sdfbake {
namespace {

// The address space that a thread takes: its stack, and that of the batch worker beside it.
constexpr uint64_t kThreadBytes = uint64_t{16} << 20;

// Threads get at most a quarter of the addresses.
int affordable_threads(const ContextOptions& options) {
  const uint64_t affordable = std::max<uint64_t>(free_address_space_bytes() / 4 / kThreadBytes, 1);
  const int wanted = options.threads ? *options.threads : default_thread_count();
  return static_cast<int>(std::min<uint64_t>(wanted, affordable));
}

}  // namespace

ProcessLimits::ProcessLimits(const ContextOptions& options) : threads(affordable_threads(options)) {
  uint64_t addresses = free_address_space_bytes();
  if (addresses != UINT64_MAX) {
    share_one_heap();
    addresses -= std::min(addresses / 4, threads.size() * kThreadBytes);
  }
  const std::optional<uint64_t> given = options.max_memory_bytes;
  if (!given && addresses == UINT64_MAX) grow_heap_in_large_steps();
  memory = std::make_shared<MemoryBudget>(
      std::min(addresses, given ? *given : free_memory_bytes()),
      given ? MemoryBudget::Covers::kProcess : MemoryBudget::Covers::kCharges);
}

}  // namespace sdfbake
