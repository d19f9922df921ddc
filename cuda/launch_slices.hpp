// Cuts a kernel's grid into launches that are each short. A card that drives a display stops a
// launch after about two seconds, and Ctrl-C is only seen between launches.
//
// The grid is laid out in rows, and a slice takes some columns of every row. So each slice is a
// fair sample of the work, and its time tells how wide the next may be.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/geometry/vector.hpp"

namespace sdfbake {

struct LaunchSlice {
  uint32_t first, width;  // columns
  uint32_t columns;       // of the whole grid

  // Which block of the whole grid a launch's own stands for. It may lie past the grid's end.
  SDFBAKE_SHARED uint32_t grid_block(uint32_t own) const {
    return width == columns ? own : own / width * columns + first + own % width;
  }
};

class LaunchSlices {
 public:
  static constexpr double kAimSeconds = 0.1;

  // `safe_blocks` are few enough to be launched before anything is known of their time.
  LaunchSlices(uint32_t blocks, uint32_t safe_blocks)
      : rows_(blocks <= safe_blocks ? 1 : std::min(kRows, safe_blocks)),
        slice_{0, 0, (blocks + rows_ - 1) / rows_} {
    slice_.width = std::min(slice_.columns, safe_blocks / rows_);
  }

  const LaunchSlice& slice() const { return slice_; }
  uint32_t blocks() const { return rows_ * slice_.width; }
  bool is_last() const { return slice_.first + slice_.width == slice_.columns; }

  // Goes on to the next, given how long this one took.
  void advance(double seconds) {
    const double growth = kAimSeconds / std::max(seconds, kAimSeconds / kMostGrowth);
    slice_.first += slice_.width;
    slice_.width = static_cast<uint32_t>(
        std::clamp<double>(slice_.width * growth, 1, slice_.columns - slice_.first));
  }

 private:
  // A prime, so that a slice does not meet the same place in each block of bricks.
  static constexpr uint32_t kRows = 127;
  static constexpr double kMostGrowth = 64;

  uint32_t rows_;
  LaunchSlice slice_;
};

}  // namespace sdfbake
