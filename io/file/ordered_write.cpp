#include "io/file/ordered_write.hpp"

#include <atomic>
#include <thread>

#include "core/support/parallel.hpp"

namespace sdfbake {

uint64_t write_in_order(const OutputFile& file, uint64_t offset, size_t count,
                        const std::function<void(size_t, Piece&)>& make) {
  std::atomic<size_t> next_to_make = 0;
  std::atomic<size_t> next_to_place = 0;
  std::atomic<bool> failed = false;

  // A piece waits only for its predecessor's size, not for its write. Pieces are taken in order,
  // so that predecessor is always in the hands of a running thread.
  const auto work = [&] {
    Piece piece;
    for (size_t i = next_to_make++; i < count; i = next_to_make++) {
      report_progress("writing", static_cast<double>(i) / static_cast<double>(count));
      piece.clear();
      make(i, piece);
      while (next_to_place != i && !failed) std::this_thread::yield();
      if (failed) return;
      const uint64_t place = std::exchange(offset, offset + piece.bytes().size());
      ++next_to_place;
      file.write_at(place, piece.bytes());
    }
  };
  parallel_for(std::min<size_t>(count, thread_count()), 1, [&](size_t /*worker*/) {
    try {
      work();
    } catch (...) {
      failed = true;
      throw;
    }
  });
  return offset;
}

}  // namespace sdfbake
