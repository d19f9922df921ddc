// This process's own memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sdfbake {

constexpr size_t kHugePageBytes = size_t{2} << 20;

// Memory that starts at a huge page, with one ordinary page before it that is the caller's too.
// Throws std::bad_alloc.
void* map_huge_pages(size_t bytes);
void unmap_huge_pages(void* memory, size_t bytes) noexcept;

// How much of the process is in memory now; 0 if that cannot be told. Allocates nothing.
uint64_t resident_bytes() noexcept;

// Hands the heap's free pages back to the system.
void release_free_heap() noexcept;

// Keeps all threads on one heap. Otherwise each reserves 64 MB of addresses for its own.
void share_one_heap();

// Each change to the process's mappings holds up all its threads. After this there are fewer, and
// each thread may keep a few megabytes that it has freed.
void grow_heap_in_large_steps();

}  // namespace sdfbake
