// The caps' winding number throughout a cube of samples, quickly and with a bound on the error. Its
// bits never reach a field: it only proves which side of the threshold a sample is on.
//
// Far from its edges, a cap's winding number is smooth, and all such caps go into one polynomial.
// Each eighth of the cube takes that over and adds to it, until a brick is left with a few near
// caps to take sample by sample.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/cpu/signs/cap_bounds.hpp"
#include "core/cpu/signs/lattice_angles.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

class CapSum {
 public:
  struct NearCap {
    uint32_t index;
    CapIs lie;

    auto operator<=>(const NearCap&) const = default;
  };

  // `side` is a group's if `around` is null, and else half of its. The polynomial gets each cap or
  // node that adds at most `tolerance` to the error. A brick gives up, and returns false, once more
  // than `most_near` short caps are left.
  SDFBAKE_SHARED bool prepare(const CapTreeView& tree, const CapSum* around, Vec3i first,
                              float tolerance, size_t most_near) {
    first_ = first;
    side_ = around == nullptr ? kGroupSide : around->side_ / 2;
    tolerance_ = tolerance;
    near_.clear();
    short_and_near_ = 0;
    waiting_.clear();
    nodes_.clear();
    if (around == nullptr) {
      error_ = kRounding;
      smooth_ = {};
      stack_.assign(tree.shape.items > 0 ? 1 : 0, 1);
    } else {
      error_ = around->error_;
      const Vec3i offset = first - around->first_;
      smooth_.take_eighth(around->smooth_, around->side_,
                          {offset.x / side_, offset.y / side_, offset.z / side_});
      stack_ = around->nodes_;
      for (const NearCap cap : around->near_) waiting_.push_back(cap.index);
    }
    if (side_ > kBrickSide) most_near = SIZE_MAX;
    while (!stack_.empty() || !waiting_.empty()) {
      while (!stack_.empty() && waiting_.size() < CapLanes::kSize) take_nodes(tree);
      if (!waiting_.empty()) take_caps(tree);
      if (short_and_near_ > most_near) return false;
    }
    return true;
  }

  SDFBAKE_SHARED Vec3i first() const { return first_; }
  SDFBAKE_SHARED float error() const { return error_; }
  // Whether the polynomial is all there is. No cap passes through the cube then.
  SDFBAKE_SHARED bool is_smooth() const { return near_.empty() && nodes_.empty(); }
  SDFBAKE_SHARED const Tricubic& smooth() const { return smooth_; }
  SDFBAKE_SHARED std::vector<NearCap>& near() { return near_; }

 private:
  static constexpr float kRounding = 4e-4F;
  // Of the tolerance. Opening a node costs less than putting off a cap.
  static constexpr float kShareOfANode = 0.4F;

  // A longer cap is near to most of a brick's packets, so taking those one by one gains nothing.
  SDFBAKE_SHARED static bool is_short(const Cap& cap) {
    const float* inverses = cap.inverse_squared_lengths;
    return lesser(inverses[0], lesser(inverses[1], inverses[2])) > 1.0F / 9;
  }

  SDFBAKE_SHARED float half() const { return half_of(side_); }
  SDFBAKE_SHARED const Lattice<4>& lattice() const {
    static constexpr Lattice<4> kLattices[] = {
        {kCubicNodes, half_of(8)}, {kCubicNodes, half_of(16)}, {kCubicNodes, half_of(32)}};
    return kLattices[side_ / 16];
  }

  SDFBAKE_SHARED void take_nodes(const CapTreeView& tree) {
    const size_t count = lesser<size_t>(stack_.size(), NodeBounds::kSize);
    uint32_t nodes[NodeBounds::kSize];
    for (int i = 0; i < static_cast<int>(count); ++i) {
      nodes[i] = stack_[stack_.size() - count + i];
      node_bounds_.put(i, tree.nodes[nodes[i]], tree.series[nodes[i]]);
    }
    stack_.resize(stack_.size() - count);
    const Vec3f centre = first_.as<float>() + half();
    node_bounds_.find_errors(centre, half());
    const uint32_t all = (1U << count) - 1;
    const uint32_t taken = all & lanes_where([&](int i) SDFBAKE_INLINE {
                             return node_bounds_.errors[i] <= kShareOfANode * tolerance_;
                           });
    for (uint32_t rest = all ^ taken; rest != 0; rest &= rest - 1)
      put_off(tree, nodes[lowest_bit(rest)]);
    for (uint32_t rest = taken; rest != 0; rest &= rest - 1) {
      const uint32_t node = nodes[lowest_bit(rest)];
      error_ += node_bounds_.errors[lowest_bit(rest)];
      add_series(tree.nodes[node].dipole, tree.series[node], tree.nodes[node].centre - centre,
                 lattice(), smooth_.values);
    }
  }

  // Leaves a node to the smaller cubes, or opens it.
  SDFBAKE_SHARED void put_off(const CapTreeView& tree, uint32_t node) {
    if (side_ > kBrickSide && tree.nodes[node].radius < half()) {
      nodes_.push_back(node);
    } else if (node < tree.shape.first_leaf()) {
      stack_.push_back(2 * node + 1);
      stack_.push_back(2 * node);
    } else {
      const uint32_t end = tree.shape.start(node + 1, tree.shape.depth);
      for (uint32_t cap = tree.shape.start(node, tree.shape.depth); cap < end; ++cap)
        waiting_.push_back(cap);
    }
  }

  SDFBAKE_SHARED void take_caps(const CapTreeView& tree) {
    const int count = static_cast<int>(lesser<size_t>(waiting_.size(), CapLanes::kSize));
    const uint32_t* caps = waiting_.data() + waiting_.size() - count;
    for (int i = 0; i < count; ++i) lanes_.put(i, tree.caps[caps[i]]);
    lanes_.see_from(first_ * kSnap + (side_ - 1) * kSnap / 2);
    const CapBounds bounds(lanes_, half());
    for (int i = 0; i < count; ++i) {
      const float error = bounds.of_polynomial[i];
      const bool is_narrow = bounds.is_narrow[i] != 0;
      if (error > tolerance_) {
        const CapIs lie = is_narrow ? CapIs::kNarrow : CapIs::kClear;
        near_.push_back({caps[i], error == kFar ? CapIs::kTouching : lie});
        short_and_near_ += is_short(tree.caps[caps[i]]) ? 1 : 0;
        error_ += side_ == kBrickSide ? bounds.of_rounding[i] : 0;
        continue;
      }
      error_ += error + bounds.of_rounding[i];
      const LatticeAngles<4> angles(lattice(), tree.caps[caps[i]], lanes_.corner(0, i),
                                    lanes_.corner(1, i), lanes_.corner(2, i));
      if (is_narrow) {
        angles.add_narrow(0, smooth_.values);
        continue;
      }
      for (int x = 0; x < 4; ++x) angles.add_slice(x, smooth_.values + 16 * x);
    }
    waiting_.resize(waiting_.size() - count);
  }

  Tricubic smooth_;
  CapLanes lanes_ = {};
  NodeBounds node_bounds_;
  Vec3i first_ = {};
  int side_ = 0;
  float tolerance_ = 0;
  float error_ = 0;
  // What is not in the polynomial. A brick has no nodes left.
  std::vector<NearCap> near_;
  std::vector<uint32_t> nodes_;
  size_t short_and_near_ = 0;
  // The nodes and the caps that are still to be looked at.
  std::vector<uint32_t> stack_, waiting_;
};

// The sums at one tolerance for a group, and for the eighth and the brick last asked for.
class NestedSums {
 public:
  SDFBAKE_SHARED NestedSums(const CapTreeView& tree, float tolerance, size_t most_near)
      : tree_(tree), tolerance_(tolerance), most_near_(most_near) {}

  // Of the cube with this side that holds a brick, or null if that has too many near caps.
  SDFBAKE_SHARED CapSum* around(Vec3i brick, int side) {
    for (int level = 0;; ++level) {
      CapSum& sum = sums_[level];
      const Vec3i first = cell_start(brick, kGroupSide >> level);
      if (level >= ready_ || sum.first() != first) {
        ready_ = level;
        // What goes into a larger cube's polynomial costs less, and so may as well be finer.
        constexpr float kShares[] = {0.125F, 0.5F, 1};
        const float tolerance = tolerance_ * kShares[level];
        if (!sum.prepare(tree_, level == 0 ? nullptr : &sum - 1, first, tolerance, most_near_))
          return nullptr;
        ready_ = level + 1;
      }
      if (kGroupSide >> level == side) return &sum;
    }
  }

 private:
  const CapTreeView& tree_;
  float tolerance_;
  size_t most_near_;
  CapSum sums_[3];
  int ready_ = 0;
};

}  // namespace sdfbake
