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
#include "core/cpu/signs/dipole_error.hpp"
#include "core/cpu/signs/lattice_angles.hpp"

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
  // than `most_near` caps are left.
  SDFBAKE_SHARED bool prepare(const CapTreeView& tree, const CapSum* around, Vec3i first,
                              float tolerance, size_t most_near) {
    first_ = first;
    side_ = around == nullptr ? kGroupSide : around->side_ / 2;
    tolerance_ = tolerance;
    near_.clear();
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
      while (!stack_.empty() && waiting_.size() < CapLanes::kSize) take_node(tree);
      if (!waiting_.empty()) take_caps(tree);
      if (near_.size() > most_near) return false;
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

  SDFBAKE_SHARED float half() const { return half_of(side_); }
  SDFBAKE_SHARED const Lattice<4>& lattice() const {
    static constexpr Lattice<4> kLattices[] = {
        {kCubicNodes, half_of(8)}, {kCubicNodes, half_of(16)}, {kCubicNodes, half_of(32)}};
    return kLattices[side_ / 16];
  }

  SDFBAKE_SHARED void take_node(const CapTreeView& tree) {
    const uint32_t node = stack_.back();
    stack_.pop_back();
    if (add_dipole(tree.nodes[node])) return;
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

  SDFBAKE_SHARED bool add_dipole(const CapNode& node) {
    const Vec3f to = node.centre - (first_.as<float>() + half());
    const Vec3f beyond =
        greater(Vec3f{std::abs(to.x), std::abs(to.y), std::abs(to.z)} - half(), Vec3f{0, 0, 0});
    const float squared_apart = dot(beyond, beyond);
    const float apart = sqrtf(squared_apart);
    const float gap = apart - node.radius;
    if (gap < 0.5F) return false;
    const float own_error = dipole_error(node, gap);
    if (own_error > tolerance_) return false;
    const float derivatives = CapBounds::kOfADipole * length(node.dipole) /
                              (squared_apart * squared_apart * squared_apart);
    const float error = own_error + Tricubic::error(half(), derivatives, half() / apart);
    if (error > tolerance_) return false;
    error_ += error;
    const Vec3f dipole = node.dipole;
    const Lattice<4>& places = lattice();
    for (int i = 0; i < 4; ++i) {
      const float x = to.x - places.x[i];
      const auto add = [&](int n) SDFBAKE_INLINE {
        const float y = to.y - places.y[n], z = to.z - places.z[n];
        const float squared = mul_add(y, y, mul_add(z, z, x * x));
        smooth_.values[16 * i + n] +=
            mul_add(y, dipole.y, mul_add(z, dipole.z, x * dipole.x)) / (squared * sqrtf(squared));
      };
#pragma omp simd
      for (int n = 0; n < 16; ++n) add(n);
    }
    return true;
  }

  SDFBAKE_SHARED void take_caps(const CapTreeView& tree) {
    const int count = static_cast<int>(lesser<size_t>(waiting_.size(), CapLanes::kSize));
    const uint32_t* caps = waiting_.data() + waiting_.size() - count;
    for (int i = 0; i < count; ++i)
      lanes_.put(i, tree.caps[caps[i]], first_ * kSnap + (side_ - 1) * kSnap / 2);
    const CapBounds bounds(lanes_, half());
    for (int i = 0; i < count; ++i) {
      const float error = bounds.of_polynomial[i];
      const bool is_narrow = bounds.is_narrow[i] != 0;
      if (error > tolerance_) {
        const CapIs lie = is_narrow ? CapIs::kNarrow : CapIs::kClear;
        near_.push_back({caps[i], error == kFar ? CapIs::kTouching : lie});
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
  Vec3i first_ = {};
  int side_ = 0;
  float tolerance_ = 0;
  float error_ = 0;
  // What is not in the polynomial. A brick has no nodes left.
  std::vector<NearCap> near_;
  std::vector<uint32_t> nodes_;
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
        constexpr float kShares[] = {0.2F, 0.4F, 1};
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
