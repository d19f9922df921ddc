#include "core/support/spare_pages.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "core/os/memory.hpp"

namespace sdfbake {
namespace {

// It needs no destructor, so buffers may be freed at any time. Nobody waits for its lock, which a
// forked child may have inherited from another thread.
struct Spares {
  std::mutex mutex;
  size_t most_bytes = size_t{32} << 20;
  size_t bytes = 0;
  size_t count = 0;
  std::array<std::span<char>, 64> oldest_first;

  std::span<char> remove(size_t place) {
    const std::span<char> pages = oldest_first[place];
    std::shift_left(oldest_first.begin() + place, oldest_first.begin() + count--, 1);
    bytes -= pages.size();
    return pages;
  }
};
constinit Spares spares;

void unmap(std::span<char> pages) { unmap_huge_pages(pages.data(), pages.size()); }

}  // namespace

void keep_spare_pages(size_t bytes) {
  const std::scoped_lock lock(spares.mutex);
  spares.most_bytes = bytes;
}

void add_spare_pages(int count) {
  for (; count > 0; --count) {
    char* page = static_cast<char*>(map_huge_pages(kHugePageBytes));
    page[-1] = page[0] = 0;
    give_spare_pages({page, kHugePageBytes});
  }
}

std::span<char> take_spare_pages(size_t bytes) {
  const std::unique_lock lock(spares.mutex, std::try_to_lock);
  if (!lock) return {};
  size_t best = spares.count;
  for (size_t i = 0, most = bytes + bytes / 4; i < spares.count; ++i) {
    const size_t size = spares.oldest_first[i].size();
    if (size < bytes || size > most) continue;
    best = i;
    most = size;
  }
  return best < spares.count ? spares.remove(best) : std::span<char>();
}

void give_spare_pages(std::span<char> pages) noexcept {
  const std::unique_lock lock(spares.mutex, std::try_to_lock);
  if (!lock || pages.size() > spares.most_bytes / 2) return unmap(pages);
  while (spares.count == spares.oldest_first.size() ||
         spares.bytes + pages.size() > spares.most_bytes)
    unmap(spares.remove(0));
  spares.oldest_first[spares.count++] = pages;
  spares.bytes += pages.size();
}

}  // namespace sdfbake
