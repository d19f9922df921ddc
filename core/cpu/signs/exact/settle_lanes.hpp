// settle_cell for eight cells at once, with one walk of the tree. Each lane takes the same terms in
// the same order as that does, and so gets its bits.
#pragma once

#include <array>

#include "core/geometry/settle.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

class SettleLanes {
 public:
  static constexpr int kLanes = 8;
  using Results = std::array<OutsideCounts, kLanes>;

  SDFBAKE_SHARED static Results all_unsettled() {
    Results results;
    results.fill(OutsideCounts::unsettled());
    return results;
  }

  // A caller who knows that the cell cannot settle with more variation saves some of the walk.
  SDFBAKE_SHARED void put(int lane, const Box<int32_t>& cell,
                          float most_variation = kMostVariation) {
    if (cell.empty()) {
      results_[lane] = {0, 0};
      return;
    }
    const Ball ball = ball_around(cell);
    for (int axis = 0; axis < 3; ++axis) {
      centres_[axis][lane] = ball.centre[axis];
      snapped_[axis][lane] = ball.snapped_centre[axis];
    }
    radii_[lane] = ball.radius;
    most_variations_[lane] = most_variation;
    live_ |= 1U << lane;
  }

  SDFBAKE_SHARED uint32_t live() const { return live_; }

  // Gives up the cells for which one of the tree's caps, with those given before, is too much. A
  // dipole's bounds are at least its caps', so a few caps near the cells may spare the whole walk.
  // Returns whether any cell is left.
  SDFBAKE_SHARED bool survives(Cap cap) {
    // Anything smaller may be in a dipole even where its own bounds are infinite.
    constexpr float kLeastArea = 0.01F;
    if (live_ == 0 || cap.area < kLeastArea) return live_ != 0;
    live_ &= ~lanes_where([&](int i) SDFBAKE_INLINE {
      const BallSum own = hasty_ball_sum(cap, snapped_centre(i), radii_[i]);
      least_by_area_[i] += own.by_area;
      least_by_rim_[i] += own.by_rim;
      return radii_[i] * lesser(least_by_area_[i], least_by_rim_[i]) >
             kRounding * most_variations_[i];
    });
    return live_ != 0;
  }

  // The same, where all the caps' bounds come to at least these.
  SDFBAKE_SHARED void expect_at_least(BallSum least) {
    live_ &= ~lanes_where([&](int i) SDFBAKE_INLINE {
      return radii_[i] * lesser(greater(least_by_area_[i], least.by_area),
                                greater(least_by_rim_[i], least.by_rim)) >
             kRounding * most_variations_[i];
    });
  }

  // Lanes without a cell are unsettled.
  SDFBAKE_SHARED Results settle(const CapTreeView& tree) {
    return settle(tree, [](uint32_t /*cap*/, float /*share*/) {});
  }

  // Also calls weigh(cap, share) for each cap taken, with its share of what one cell may vary by.
  template <class Weigh>
  SDFBAKE_SHARED Results settle(const CapTreeView& tree, Weigh weigh) {
    uint32_t entered[33];  // the lanes that go into the node at each level
    entered[0] = live_;
    tree.shape.walk_leaves(
        InOrder(),
        [&](uint32_t node) SDFBAKE_INLINE {
          const int level = 32 - __builtin_clz(node);
          const uint32_t lanes = entered[level - 1] & live_;
          entered[level] = lanes == 0 ? 0 : add_node(tree.nodes[node], lanes);
          return entered[level] != 0;
        },
        [&](uint32_t begin, uint32_t end) SDFBAKE_INLINE {
          for (uint32_t i = begin; i < end; ++i)
            weigh(i, add_cap(tree.caps[i], entered[tree.shape.depth + 1], near_[i - begin]));
          drop_hopeless();
        });
    for (uint32_t rest = live_; rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      results_[i] = settle_ball(total(i), radii_[i], errors_[i], tree.rule);
    }
    return results_;
  }

 private:
  static constexpr float kRounding = 1.01F;

  struct Sums {
    alignas(32) float windings[kLanes], by_area[kLanes], by_rim[kLanes];
    alignas(32) int delicate[kLanes];

    SDFBAKE_SHARED BallSum at(int i) const {
      return {windings[i], by_area[i], by_rim[i], delicate[i]};
    }
    SDFBAKE_SHARED void set(int i, BallSum sum) {
      windings[i] = sum.winding;
      by_area[i] = sum.by_area;
      by_rim[i] = sum.by_rim;
      delicate[i] = sum.delicate;
    }
    SDFBAKE_SHARED void add_if(bool wanted, int i, BallSum term) {
      set(i, at(i) + BallSum{wanted ? term.winding : 0, wanted ? term.by_area : 0,
                             wanted ? term.by_rim : 0, wanted ? term.delicate : 0});
    }
  };

  SDFBAKE_SHARED Vec3i snapped_centre(int i) const {
    return {snapped_[0][i], snapped_[1][i], snapped_[2][i]};
  }

  SDFBAKE_SHARED BallSum total(int i) const {
    return far_.at(i) + ((near_[0].at(i) + near_[1].at(i)) + (near_[2].at(i) + near_[3].at(i)));
  }

  // Returns the lanes for which the node will not do as a dipole.
  SDFBAKE_SHARED uint32_t add_node(CapNode node, uint32_t lanes) {
    return lanes & lanes_where([&](int i) SDFBAKE_INLINE {
             const Vec3f centre = {centres_[0][i], centres_[1][i], centres_[2][i]};
             const DipoleFit fit(node, centre, radii_[i]);
             const bool fails = fit.fails(kFirstTolerance);
             const bool takes = static_cast<bool>(!fails & ((lanes & kLaneBits[i]) != 0));
             const float error = fit.error();
             errors_[i] += takes ? error : 0;
             far_.add_if(takes, i, ball_sum(node, centre, fit.gap));
             return fails;
           });
  }

  // Returns its share in the first of the lanes.
  SDFBAKE_SHARED float add_cap(Cap cap, uint32_t lanes, Sums& sums) const {
    Sums terms;
    const uint32_t delicate = lanes_where([&](int i) SDFBAKE_INLINE {
      terms.set(i, hasty_ball_sum(cap, snapped_centre(i), radii_[i]));
      return terms.delicate[i] != 0;
    });
    for (uint32_t rest = delicate & lanes; rest != 0; rest &= rest - 1) {
      const int i = lowest_bit(rest);
      terms.windings[i] = static_cast<float>(careful_winding(cap.corners, snapped_centre(i)));
    }
    const auto add = [&](int i) SDFBAKE_INLINE {
      sums.add_if((lanes & kLaneBits[i]) != 0, i, terms.at(i));
    };
#pragma omp simd simdlen(8)
    for (int i = 0; i < kLanes; ++i) add(i);
    const int lane = lowest_bit(lanes);
    return radii_[lane] * terms.at(lane).gradient() / most_variations_[lane];
  }

  // The bound on the variation only grows.
  SDFBAKE_SHARED void drop_hopeless() {
    live_ &= ~lanes_where([&](int i) SDFBAKE_INLINE {
      return radii_[i] * total(i).gradient() > most_variations_[i];
    });
  }

  alignas(32) float centres_[3][kLanes] = {};
  alignas(32) int32_t snapped_[3][kLanes] = {};
  alignas(32) float radii_[kLanes] = {}, most_variations_[kLanes] = {}, errors_[kLanes] = {};
  alignas(32) float least_by_area_[kLanes] = {}, least_by_rim_[kLanes] = {};
  Sums far_ = {}, near_[kLeafItems] = {};
  uint32_t live_ = 0;  // the lanes that may still settle
  Results results_ = all_unsettled();
};

}  // namespace sdfbake
