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
#include "core/cpu/signs/number_stack.hpp"
#include "core/cpu/signs/tricubic.hpp"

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
    stack_.clear();
    nodes_.clear();
    if (around == nullptr) {
      error_ = kRounding;
      smooth_ = {};
      if (tree.shape.items > 0) stack_.push(1);
    } else {
      error_ = around->error_;
      const Vec3i offset = first - around->first_;
      smooth_.take_eighth(around->smooth_, around->side_,
                          {offset.x / side_, offset.y / side_, offset.z / side_});
      stack_.end_at(std::ranges::copy(around->nodes_, stack_.room_for(around->nodes_.size())).out);
      for (const NearCap cap : around->near_) waiting_.push(cap.index);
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
  static constexpr float kLongestShort = 3;

  SDFBAKE_SHARED float half() const { return half_of(side_); }
  SDFBAKE_SHARED const Lattice<4>& lattice() const {
    static constexpr Lattice<4> kLattices[] = {
        {kCubicNodes, half_of(8)}, {kCubicNodes, half_of(16)}, {kCubicNodes, half_of(32)}};
    return kLattices[side_ / 16];
  }

  SDFBAKE_SHARED void take_nodes(const CapTreeView& tree) {
    const std::span<const uint32_t> popped = stack_.pop(NodeBounds::kSize);
    const int count = static_cast<int>(popped.size());
    uint32_t nodes[NodeBounds::kSize] = {};
    for (int i = 0; i < count; ++i) {
      nodes[i] = popped[i];
      node_bounds_.put(i, tree.nodes[nodes[i]], tree.series[nodes[i]]);
    }
    const Vec3f centre = first_.as<float>() + half();
    node_bounds_.find_errors(centre, half());
    const uint32_t all = (1U << count) - 1;
    const uint32_t taken = all & lanes_with(node_bounds_.errors, kShareOfANode * tolerance_);
    // A small node is left to the smaller cubes, and the others are opened.
    const uint32_t left =
        side_ > kBrickSide ? (all ^ taken) & lanes_with(node_bounds_.radii, half()) : 0;
    const uint32_t opened = all ^ taken ^ left;
    const uint32_t leaves = opened & bits_among<NodeBounds::kSize>([&](int i) SDFBAKE_INLINE {
                              return nodes[i] >= tree.shape.first_leaf();
                            });
    for (uint32_t rest = left; rest != 0; rest &= rest - 1)
      nodes_.push_back(nodes[lowest_bit(rest)]);
    uint32_t* next = stack_.room_for(2 * NodeBounds::kSize);
    for (uint32_t rest = opened ^ leaves; rest != 0; rest &= rest - 1) {
      *next++ = 2 * nodes[lowest_bit(rest)] + 1;
      *next++ = 2 * nodes[lowest_bit(rest)];
    }
    stack_.end_at(next);
    next = waiting_.room_for(kLeafItems * NodeBounds::kSize);
    for (uint32_t rest = leaves; rest != 0; rest &= rest - 1) {
      const uint32_t leaf = nodes[lowest_bit(rest)];
      const uint32_t begin = tree.shape.start(leaf, tree.shape.depth);
#pragma omp simd simdlen(4)
      for (uint32_t i = 0; i < kLeafItems; ++i) next[i] = begin + i;
      next += tree.shape.start(leaf + 1, tree.shape.depth) - begin;
    }
    waiting_.end_at(next);
    for (uint32_t rest = taken; rest != 0; rest &= rest - 1) {
      const uint32_t node = nodes[lowest_bit(rest)];
      error_ += node_bounds_.errors[lowest_bit(rest)];
      add_series(tree.nodes[node].dipole, tree.series[node], tree.nodes[node].centre - centre,
                 lattice(), smooth_.values);
    }
  }

  SDFBAKE_SHARED void take_caps(const CapTreeView& tree) {
    const std::span<const uint32_t> caps = waiting_.pop(CapLanes::kSize);
    for (int i = 0; i < std::ssize(caps); ++i) lanes_.put(i, tree.caps[caps[i]]);
    lanes_.see_from(first_ * kSnap + (side_ - 1) * kSnap / 2);
    const CapBounds bounds(lanes_, half());
    const uint32_t all = (1U << caps.size()) - 1;
    const uint32_t taken = all & lanes_with(bounds.of_polynomial, tolerance_);
    const uint32_t narrow =
        bits_among<CapLanes::kSize>([&](int i) SDFBAKE_INLINE { return bounds.is_narrow[i] != 0; });
    short_and_near_ += count_bits((all ^ taken) & lanes_with(bounds.longest_edges, kLongestShort));
    float error = 0;
    for (uint32_t rest = all ^ taken; rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      const CapIs lie = bounds.is_narrow[i] != 0 ? CapIs::kNarrow : CapIs::kClear;
      near_.push_back({caps[i], bounds.of_polynomial[i] == kFar ? CapIs::kTouching : lie});
      error += side_ == kBrickSide ? bounds.of_rounding[i] : 0;
    }
    const auto take = [&](int i) SDFBAKE_INLINE {
      error += bounds.of_polynomial[i] + bounds.of_rounding[i];
      return LatticeAngles<4>(lattice(), tree.caps[caps[i]], lanes_.corner(0, i),
                              lanes_.corner(1, i), lanes_.corner(2, i));
    };
    for (uint32_t rest = taken & narrow; rest != 0; rest &= rest - 1)
      take(lowest_bit(rest)).add_narrow(0, smooth_.values);
    for (uint32_t rest = taken & ~narrow; rest != 0; rest &= rest - 1)
      take(lowest_bit(rest)).add_wide(0, smooth_.values);
    error_ += error;
  }

  // The lanes that have at most this value.
  template <int Lanes>
  SDFBAKE_SHARED static uint32_t lanes_with(const float (&values)[Lanes], float most) {
    return bits_among<Lanes>([&](int i) SDFBAKE_INLINE { return values[i] <= most; });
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
  NumberStack stack_, waiting_;
};

// CapSum::prepare, compiled for some instruction set. One copy is quicker than one at each call.
using PrepareSum = bool (*)(CapSum& sum, const CapTreeView& tree, const CapSum* around, Vec3i first,
                            float tolerance, size_t most_near);

// The sums at one tolerance for a group, and for the eighth and the brick last asked for.
class NestedSums {
 public:
  SDFBAKE_SHARED NestedSums(PrepareSum prepare, const CapTreeView& tree, float tolerance,
                            size_t most_near)
      : prepare_(prepare), tree_(tree), tolerance_(tolerance), most_near_(most_near) {}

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
        if (!prepare_(sum, tree_, level == 0 ? nullptr : &sum - 1, first, tolerance, most_near_))
          return nullptr;
        ready_ = level + 1;
      }
      if (kGroupSide >> level == side) return &sum;
    }
  }

 private:
  PrepareSum prepare_;
  const CapTreeView& tree_;
  float tolerance_;
  size_t most_near_;
  CapSum sums_[3];
  int ready_ = 0;
};

}  // namespace sdfbake
