#include "core/os/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <new>
#include <string_view>

#include "core/os/file.hpp"

namespace sdfbake {
namespace {

size_t page_bytes() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) & ~(unit - 1); }

}  // namespace

void* map_huge_pages(size_t bytes) {
  const size_t page = page_bytes();
  const size_t size = rounded_up(bytes, page);
  void* mapped = mmap(nullptr, size + kHugePageBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = rounded_up(address + page, kHugePageBytes) - address;
  char* memory = static_cast<char*>(mapped) + lead;
  if (lead > page) munmap(mapped, lead - page);
  if (lead < kHugePageBytes) munmap(memory + size, kHugePageBytes - lead);
  madvise(memory - page, page + size, MADV_HUGEPAGE);
  return memory;
}

void unmap_huge_pages(void* memory, size_t bytes) noexcept {
  munmap(static_cast<char*>(memory) - page_bytes(), page_bytes() + bytes);
}

uint64_t resident_bytes() noexcept {
  char line[64];
  const int64_t count = File::for_reading("/proc/self/statm").read_at(0, line, sizeof line);
  const std::string_view text(line, count > 0 ? count : 0);
  uint64_t pages = 0;
  std::from_chars(line + (text.find(' ') + 1), line + text.size(), pages);
  return pages * page_bytes();
}

void release_free_heap() noexcept { malloc_trim(0); }

void grow_heap_in_large_steps() {
  constexpr int kStepBytes = 1 << 20;
  mallopt(M_TOP_PAD, kStepBytes);
  mallopt(M_MMAP_THRESHOLD, 2 * kStepBytes);
  mallopt(M_TRIM_THRESHOLD, 4 * kStepBytes);
}

void share_one_heap() { mallopt(M_ARENA_MAX, 1); }

}  // namespace sdfbake
