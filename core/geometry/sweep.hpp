// The bricks and the sample columns that a triangle touches.
//
// A large triangle is swept in rows, and its work is cut into shares that threads can take one
// each; a small one is a single share. `grain` is how many cells of a row one share should take.
#pragma once

#include "core/geometry/brick.hpp"
#include "core/geometry/crossing.hpp"

namespace sdfbake {

struct Interval {
  double low, high;
};

// The extent along `across` of the part of a triangle that lies in a slab along `along`.
SDFBAKE_SHARED Interval extent_in_slab(const Corners& t, int along, int across, Interval slab) {
  const Vec3d corners[] = {t.a, t.b, t.c, t.a};
  Interval extent = {1e9, -1e9};
  SDFBAKE_UNROLL
  for (int k = 0; k < 3; ++k) {
    const double from = corners[k][along];
    const double to = corners[k + 1][along];
    if (lesser(from, to) > slab.high || greater(from, to) < slab.low) continue;
    double start = corners[k][across];
    double end = corners[k + 1][across];
    if (std::abs(to - from) > 1e-9) {
      const double slope = (end - start) / (to - from);
      start += slope * (clamped(from, slab.low, slab.high) - from);
      end += slope * (clamped(to, slab.low, slab.high) - to);
    }
    extent = {lesser(extent.low, lesser(start, end)), greater(extent.high, greater(start, end))};
  }
  return extent;
}

// A wide row takes several shares. Narrow ones share one, or starting it would be most of the work.
struct RowShares {
  int in_a_row, rows_in_one;

  // A triangle is at most its doubled area over its length wide. Narrow rows are put together up to
  // `least` cells, of which `overhead` stand for a row's own cost.
  SDFBAKE_SHARED RowShares(double twice_area, double length, double cell, int cells, int grain,
                           int least, int overhead) {
    const auto width =
        static_cast<int>(lesser(std::abs(twice_area) / (length + 1) / cell, 1.0 * cells));
    in_a_row = 1 + width / grain;
    rows_in_one = least > overhead ? greater(least / (width + overhead), 1) : 1;
  }

  // Of the rows from `low` to `high`.
  SDFBAKE_SHARED int count(int low, int high) const {
    return ((high - low) / rows_in_one + 1) * in_a_row;
  }

  // Calls visit(row, first cell). The share has that cell, and each in_a_row-th from there.
  template <class Visit>
  SDFBAKE_SHARED void for_each_row(int low, int high, uint32_t share, Visit visit) const {
    const int first = low + static_cast<int>(share / in_a_row) * rows_in_one;
    for (int i = 0; i < rows_in_one && (i == 0 || first + i <= high); ++i)
      visit(first + i, static_cast<int>(share % in_a_row));
  }
};

// The bricks of a region that have a sample within `reach` of a triangle, and a few more.
class BrickSweep {
 public:
  SDFBAKE_SHARED BrickSweep(const Corners& t, double reach, const Box<int32_t>& region, int grain)
      : t_(t), box_(t.box()), reach_(reach), grain_(grain) {
    const Box<int32_t> window = samples_in(box_.grown(reach)).within(region);
    empty_ = window.empty();
    low_ = {window.low.x >> 3, window.low.y >> 3, window.low.z >> 3};
    high_ = {window.high.x >> 3, window.high.y >> 3, window.high.z >> 3};
  }

  // The same for a box, which is one share.
  SDFBAKE_SHARED BrickSweep(const Box<double>& box, double reach, const Box<int32_t>& region)
      : BrickSweep({box.low, box.high, box.low}, reach, region, 1) {
    is_box_ = true;
  }

  SDFBAKE_SHARED uint32_t shares() const {
    if (empty_) return 0;
    if (is_small()) return 1;
    const Rows rows = choose_rows(frame_of(t_));
    return rows.shares.count(low_[rows.along], high_[rows.along]);
  }

  // Calls visit(first sample) for each brick of one share.
  template <class Visit>
  SDFBAKE_SHARED void for_each(uint32_t share, Visit visit) const {
    // A tiny triangle is nearly its own box, so a frame would cost more than it saves.
    if (is_box_ || (is_small() && largest(box_.high - box_.low) < 4)) {
      for_each_in_window([&](Vec3i first) SDFBAKE_INLINE {
        if (near_box(first)) visit(first);
      });
      return;
    }
    const TriangleFrame frame = frame_of(t_);
    const auto visit_if_near = [&](Vec3i first) SDFBAKE_INLINE {
      if (near_box(first) && near_planes(frame, first)) visit(first);
    };
    if (is_small()) {
      for_each_in_window(visit_if_near);
    } else {
      for_each_in_rows(frame, share, visit_if_near);
    }
  }

  // Calls visit(a sample) at least once for each block that holds a brick of the share.
  template <class Visit>
  SDFBAKE_SHARED void for_each_block(uint32_t share, Visit visit) const {
    if (!is_small()) return for_each_in_rows(frame_of(t_), share, visit);
    for (int x = low_.x >> 4; x <= high_.x >> 4; ++x) {
      for (int y = low_.y >> 4; y <= high_.y >> 4; ++y) {
        for (int z = low_.z >> 4; z <= high_.z >> 4; ++z) visit(Vec3i{x, y, z} * kBlockSide);
      }
    }
  }

 private:
  struct Rows {
    int along, across, normal;  // axes
    RowShares shares;
  };

  SDFBAKE_SHARED bool is_small() const {
    const Vec3i size = high_ - low_ + 1;
    return is_box_ || int64_t{size.x} * size.y * size.z <= 64;
  }

  SDFBAKE_SHARED Rows choose_rows(const TriangleFrame& frame) const {
    const Vec3d tilt = {std::abs(frame.w.x), std::abs(frame.w.y), std::abs(frame.w.z)};
    const int normal = tilt.x == largest(tilt) ? 0 : (tilt.y == largest(tilt) ? 1 : 2);
    const int next = (normal + 1) % 3;
    const int last = (normal + 2) % 3;
    const Vec3d size = box_.high - box_.low;
    const int along = size[next] >= size[last] ? next : last;
    const int across = next + last - along;
    return {along, across, normal,
            RowShares(t_.normal()[normal], size[along], kBrickSide, high_[across] - low_[across],
                      grain_, grain_ / 4, 2)};
  }

  template <class Visit>
  SDFBAKE_SHARED void for_each_in_window(Visit visit) const {
    for (int x = low_.x; x <= high_.x; ++x) {
      for (int y = low_.y; y <= high_.y; ++y) {
        for (int z = low_.z; z <= high_.z; ++z) visit(Vec3i{x, y, z} * kBrickSide);
      }
    }
  }

  // The bricks along an axis that have a sample in an interval.
  SDFBAKE_SHARED int first_brick(int axis, double from) const {
    return greater(round_up(from) >> 3, low_[axis]);
  }
  SDFBAKE_SHARED int last_brick(int axis, double to) const {
    return lesser(round_down(to) >> 3, high_[axis]);
  }

  template <class Visit>
  SDFBAKE_SHARED void for_each_in_rows(const TriangleFrame& frame, uint32_t share,
                                       Visit visit) const {
    const Rows rows = choose_rows(frame);
    rows.shares.for_each_row(low_[rows.along], high_[rows.along], share,
                             [&](int row, int skipped) SDFBAKE_INLINE {
                               for_each_in_row(frame, rows, row * kBrickSide, skipped, visit);
                             });
  }

  // `a` is where the row starts.
  template <class Visit>
  SDFBAKE_SHARED void for_each_in_row(const TriangleFrame& frame, Rows rows, int a, int skipped,
                                      Visit visit) const {
    const Interval span = extent_in_slab(t_, rows.along, rows.across, {a - reach_, a + 7 + reach_});
    const double tilt_a = frame.w[rows.along] / frame.w[rows.normal];
    const double tilt_b = frame.w[rows.across] / frame.w[rows.normal];
    const double thickness =
        reach_ / std::abs(frame.w[rows.normal]) + 3.5 * (std::abs(tilt_a) + std::abs(tilt_b));
    const int first = first_brick(rows.across, span.low - reach_);
    const int last = last_brick(rows.across, span.high + reach_);
    for (int j = first + skipped; j <= last; j += rows.shares.in_a_row) {
      const int b = j * kBrickSide;
      const double plane = frame.origin[rows.normal] -
                           tilt_a * (a + 3.5 - frame.origin[rows.along]) -
                           tilt_b * (b + 3.5 - frame.origin[rows.across]);
      const int top = last_brick(rows.normal, plane + thickness);
      for (int k = first_brick(rows.normal, plane - thickness); k <= top; ++k) {
        const auto on = [&](int axis) SDFBAKE_INLINE {
          return axis == rows.along ? a : (axis == rows.across ? b : k * kBrickSide);
        };
        visit(Vec3i{on(0), on(1), on(2)});
      }
    }
  }

  SDFBAKE_SHARED bool near_box(Vec3i first) const {
    const Vec3d low = first.as<double>();
    return squared_gap(box_, {low, low + 7.0}) <= reach_ * reach_;
  }

  // A sample is at least as far away as it is above the plane and outside any one edge.
  SDFBAKE_SHARED bool near_planes(const TriangleFrame& frame, Vec3i first) const {
    const PlaneValues<double> centre = plane_values(frame, first.as<double>() + 3.5);
    const auto spread = [&](int plane) SDFBAKE_INLINE {
      const Vec3f slope = frame.slopes[plane];
      return 3.5 * (std::abs(slope.x) + std::abs(slope.y) + std::abs(slope.z));
    };
    const double above = greater(std::abs(centre.at[kHeight]) - spread(kHeight), 0.0);
    double outside = 0;
    SDFBAKE_UNROLL
    for (int i = kAcross; i < kAlong; ++i) outside = greater(outside, -centre.at[i] - spread(i));
    return above * above + outside * outside <= reach_ * reach_;
  }

  Corners t_;
  Box<double> box_;
  double reach_;
  int grain_;
  bool empty_;
  bool is_box_ = false;
  Vec3i low_, high_;  // in bricks
};

// The vertical lines of samples, in a region, that cross a triangle.
class ColumnSweep {
 public:
  SDFBAKE_SHARED ColumnSweep(const SnappedTriangle& t, const Box<int32_t>& region, int grain)
      : t_(t), grain_(grain) {
    const Vec3i low = lesser(t.a, lesser(t.b, t.c)) + (kSnap - 1);
    const Vec3i high = greater(t.a, greater(t.b, t.c));
    window_ = {
        {greater(low.x >> kSnapBits, region.low.x), greater(low.y >> kSnapBits, region.low.y), 0},
        {lesser(high.x >> kSnapBits, region.high.x), lesser(high.y >> kSnapBits, region.high.y),
         0}};
  }

  SDFBAKE_SHARED uint32_t shares() const {
    if (window_.empty() || swept_area(t_.b - t_.a, t_.c - t_.a) == 0) return 0;
    return is_small() ? 1 : row_shares().count(window_.low.x, window_.high.x);
  }

  // Calls visit(x, y, crossing) for each crossing of one share.
  template <class Visit>
  SDFBAKE_SHARED void for_each(uint32_t share, Visit visit) const {
    const auto sweep = [&](const Box<int32_t>& part, int stride) SDFBAKE_INLINE {
      for (int x = part.low.x; x <= part.high.x; ++x) {
        for (int y = part.low.y; y <= part.high.y; y += stride) {
          const Crossing crossing = cross_column(t_, x * kSnap, y * kSnap);
          if (crossing.direction != 0) visit(x, y, crossing);
        }
      }
    };
    is_small() ? sweep(window_, 1) : for_each_row(share, sweep);
  }

  // Room for the crossings of one share. Calls visit(x, y) for each column of blocks that they are
  // in.
  template <class Visit>
  SDFBAKE_SHARED uint32_t count_at_most(uint32_t share, Visit visit) const {
    uint32_t count = 0;
    if (is_small()) {
      for_each(share, [&](int x, int y, const Crossing& /*crossing*/) SDFBAKE_INLINE {
        visit(x, y);
        ++count;
      });
      return count;
    }
    for_each_row(share, [&](const Box<int32_t>& row, int stride) SDFBAKE_INLINE {
      if (row.empty()) return;
      for (int y = row.low.y; y <= row.high.y; y = (y | (kBlockSide - 1)) + 1) visit(row.low.x, y);
      count += (row.high.y - row.low.y) / stride + 1;
    });
    return count;
  }

 private:
  // Calls visit(row, stride): a large triangle's share is every stride-th column of some rows.
  template <class Visit>
  SDFBAKE_SHARED void for_each_row(uint32_t share, Visit visit) const {
    const RowShares shares = row_shares();
    shares.for_each_row(
        window_.low.x, window_.high.x, share, [&](int x, int skipped) SDFBAKE_INLINE {
          const Interval span = extent_in_slab(t_.voxels(), 0, 1, {1.0 * x, 1.0 * x});
          const int y = greater(window_.low.y, round_up(span.low - 1e-3)) + skipped;
          visit(
              Box<int32_t>{{x, y, 0}, {x, lesser(window_.high.y, round_down(span.high + 1e-3)), 0}},
              shares.in_a_row);
        });
  }

  SDFBAKE_SHARED bool is_small() const {
    const Vec3i size = window_.high - window_.low + 1;
    return size.x * size.y <= 36;
  }

  SDFBAKE_SHARED RowShares row_shares() const {
    const Corners t = t_.voxels();
    return {t.normal().z,
            t.box().high.x - t.box().low.x,
            1,
            window_.high.y - window_.low.y,
            grain_,
            grain_ / 32,
            4};
  }

  SnappedTriangle t_;
  int grain_;
  Box<int32_t> window_;
};

}  // namespace sdfbake
