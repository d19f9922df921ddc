// What the nodes that a packet takes as dipoles err by, in two rounds.
//
// Most of a dipole's error is its quadrupole. Those are summed at the packet's centre, where they
// mostly cancel. From there, each changes by no more than its bound does.
#pragma once

#include "core/cpu/signs/node_series.hpp"
#include "core/mesh/cap_twigs.hpp"

namespace sdfbake {

class DipoleErrors {
 public:
  static constexpr int kRounds = 2;

  struct Total {
    // Bounds on what walk_caps returns, which adds the same terms in another order.
    float least_claimed, most_claimed;
    float tight;  // a closer bound on the same error
  };

  // A lane counts in the first round if `taken` has the packet's bit, and in the second if it has
  // that a byte higher.
  SDFBAKE_SHARED void add(const CapTwig& __restrict twig, Vec3f centre,
                          const float* __restrict gaps, const uint32_t* __restrict taken,
                          uint32_t bit) {
    const auto one = [&](int lane) SDFBAKE_INLINE {
      const CapNode node = twig[lane];
      const float gap = gaps[lane], least = gap + node.radius, middle = least + kPacketRadius;
      const float inverse = 1 / (gap * least * middle);
      const float over_gap = inverse * middle * least, over_least = inverse * middle * gap;
      const float over_middle = inverse * (gap * least);
      const auto cube = [](float x) SDFBAKE_INLINE { return x * x * x; };
      const float claimed = mul_add(node.second_error, over_gap, node.first_error) * cube(over_gap);
      const float quadrupole = quadrupole_of(twig, lane, node.centre - centre) *
                               (over_middle * over_middle) * cube(over_middle);
      const float higher =
          twig.most_octupoles[lane] + after_octupole(node.radius, node.second_error, over_gap);
      const float others =
          mul_add(twig.most_quadrupoles[lane], cube(over_least) - cube(over_middle),
                  higher * over_least * cube(over_least));
      const auto add_to = [&](int round) SDFBAKE_INLINE {
        const bool counts = (taken[lane] & bit << 8 * round) != 0;
        const auto add_if = [counts](float& sum, float term) SDFBAKE_INLINE {
          const float before = sum, after = before + term;
          sum = counts ? after : before;
        };
        add_if(claimed_[round][lane], claimed);
        add_if(quadrupoles_[round][lane], quadrupole);
        add_if(others_[round][lane], others);
      };
      add_to(0);
      add_to(1);
    };
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) one(lane);
  }

  // Of at most so many terms.
  SDFBAKE_SHARED Total total(int round, size_t terms) const {
    float claimed = 0, quadrupoles = 0, others = 0;
#pragma omp simd reduction(+ : claimed, quadrupoles, others)
    for (int lane = 0; lane < kLanes; ++lane) {
      claimed += claimed_[round][lane];
      quadrupoles += quadrupoles_[round][lane];
      others += others_[round][lane];
    }
    // In either order, each addition rounds by at most half a last place of the whole.
    const float rounding = claimed * static_cast<float>(terms + size_t{2} * kLanes) * 1.3e-7F;
    return {claimed - rounding, claimed + rounding, std::abs(quadrupoles) + others};
  }

 private:
  static constexpr int kLanes = CapTwig::kLanes;

  // A lane's polynomial.
  SDFBAKE_SHARED static float quadrupole_of(const CapTwig& twig, int lane, Vec3f to) {
    const auto q = [&](int k) SDFBAKE_INLINE { return twig.quadrupoles[k][lane]; };
    return mul_add(to.x, mul_add(to.x, q(0), mul_add(to.y, q(1), to.z * q(2))),
                   mul_add(to.y, mul_add(to.y, q(3), to.z * q(4)), to.z * to.z * q(5)));
  }

  alignas(64) float claimed_[kRounds][kLanes] = {};
  float quadrupoles_[kRounds][kLanes] = {}, others_[kRounds][kLanes] = {};
};

}  // namespace sdfbake
