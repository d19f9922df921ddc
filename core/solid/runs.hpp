// A set of samples, as runs along z. It takes memory for the set's outline, not its volume.
#pragma once

#include <algorithm>
#include <span>

#include "core/geometry/vector.hpp"
#include "core/support/buffer.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

struct SampleRun {
  int32_t low, high;  // both belong to it
};
using Column = std::span<const SampleRun>;  // rising, with a gap between each run and the next

// Adds a run that starts no lower than the column's last, which is runs[first] or later.
inline void append(Buffer<SampleRun>& runs, size_t first, SampleRun run) {
  if (runs.size() > first && run.low <= runs.back().high + 1) {
    runs.back().high = greater(runs.back().high, run.high);
  } else {
    runs.push_back(run);
  }
}

// Calls visit(run) for each part of `column` that is not in `other`.
template <class Visit>
void for_each_not_in(Column column, Column other, Visit visit) {
  for (SampleRun run : column) {
    for (; !other.empty() && other[0].low <= run.high; other = other.subspan(1)) {
      if (other[0].low > run.low) visit(SampleRun{run.low, other[0].low - 1});
      run.low = greater(run.low, other[0].high + 1);
      if (other[0].high > run.high) break;
    }
    if (run.low <= run.high) visit(run);
  }
}

class SampleSet {
 public:
  // fill(x, y, add) calls add(run) for a column's runs, by rising start. They may overlap.
  template <class Fill>
  SampleSet(const Box<int32_t>& box, Fill fill) : box_(box), rows_(box.high.x - box.low.x + 1) {
    parallel_for(rows_.size(), 4, [&](size_t i) {
      Row& row = rows_[i];
      row.starts.push_back(0);
      for (int y = box.low.y; y <= box.high.y; ++y) {
        fill(box.low.x + static_cast<int>(i), y,
             [&](SampleRun run) { append(row.runs, row.starts.back(), run); });
        row.starts.push_back(static_cast<uint32_t>(row.runs.size()));
      }
    });
    for (Row& row : rows_) row.first = std::exchange(count_, count_ + row.runs.size());
  }

  const Box<int32_t>& box() const { return box_; }
  size_t run_count() const { return count_; }

  Column at(int x, int y) const {
    if (!box_.holds(Vec3i{x, y, box_.low.z})) return {};
    const Row& row = rows_[x - box_.low.x];
    const uint32_t* start = &row.starts[y - box_.low.y];
    return Column(row.runs).subspan(start[0], start[1] - start[0]);
  }
  // From 0 to run_count(), for a run of a column at this x.
  uint32_t number_of(int x, const SampleRun& run) const {
    const Row& row = rows_[x - box_.low.x];
    return static_cast<uint32_t>(row.first + (&run - row.runs.data()));
  }

  // With the samples from `down` below to `up` above each, on every axis.
  SampleSet grown(int down, int up) const {
    return {box_, [&](int x, int y, const auto& add) {
              thread_local std::vector<SampleRun> runs;
              runs.clear();
              for (int from_x = x - up; from_x <= x + down; ++from_x) {
                for (int from_y = y - up; from_y <= y + down; ++from_y) {
                  for (const SampleRun run : at(from_x, from_y))
                    runs.push_back({run.low - down, run.high + up});
                }
              }
              std::ranges::sort(runs, {}, &SampleRun::low);
              for (const SampleRun run : runs) add(run);
            }};
  }
  SampleSet without(const SampleSet& other) const {
    return {box_,
            [&](int x, int y, const auto& add) { for_each_not_in(at(x, y), other.at(x, y), add); }};
  }

 private:
  struct Row {
    Buffer<SampleRun> runs;
    Buffer<uint32_t> starts;
    size_t first = 0;
  };
  Box<int32_t> box_;
  std::vector<Row> rows_;
  size_t count_ = 0;
};

}  // namespace sdfbake
