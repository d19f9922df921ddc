#include "core/support/buffer.hpp"

#include <sys/mman.h>

#include <cstdint>

// The address and thread sanitizers have to see every allocation.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SDFBAKE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SDFBAKE_SANITIZED
#endif
#endif

namespace sdfbake {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr std::align_val_t kCacheLine{64};
#ifdef SDFBAKE_SANITIZED
constexpr size_t kMapFrom = SIZE_MAX;
#else
constexpr size_t kMapFrom = kHugePage / 2;
#endif

size_t whole_pages(size_t bytes) { return (bytes + kHugePage - 1) & ~(kHugePage - 1); }

}  // namespace

void* allocate_pages(size_t bytes) {
  if (bytes < kMapFrom) return ::operator new(bytes, kCacheLine);
  const size_t size = whole_pages(bytes);
  void* mapped =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = whole_pages(address) - address;
  char* memory = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(memory + size, kHugePage - lead);
  madvise(memory, size, MADV_HUGEPAGE);
  return memory;
}

void free_pages(void* memory, size_t bytes) noexcept {
  if (bytes < kMapFrom) {
    ::operator delete(memory, kCacheLine);
  } else {
    munmap(memory, whole_pages(bytes));
  }
}

}  // namespace sdfbake
