// Huge pages that were freed lately. Taking one again is free, where a fresh one has to be cleared,
// and that costs more than most stages' own work.
#pragma once

#include <cstddef>
#include <span>

namespace sdfbake {

// The most that the whole process keeps. A caller who bakes again and again may want more than the
// 32 MB that it starts with.
void keep_spare_pages(size_t bytes);

// Has the system clear so many single huge pages now, and keeps them.
void add_spare_pages(int count);

// Memory as from map_huge_pages, of at least this size and not much more. Empty if there is none.
std::span<char> take_spare_pages(size_t bytes);
// Keeps it, or unmaps it.
void give_spare_pages(std::span<char> pages) noexcept;

}  // namespace sdfbake
