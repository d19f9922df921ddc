// What the nodes that each of some packets takes as dipoles err by, in two rounds.
//
// Most of a dipole's error is its quadrupole. Those are summed at the packet's centre, where they
// mostly cancel. From there, each changes by no more than its bound does.
#pragma once

#include "core/cpu/signs/node_series.hpp"

namespace sdfbake {

class DipoleErrors {
 public:
  static constexpr int kRounds = 2;
  static constexpr int kPackets = 16;

  struct Centres {
    alignas(64) float axes[3][kPackets] = {};

    SDFBAKE_SHARED void put(size_t i, Vec3f centre) {
      for (int axis = 0; axis < 3; ++axis) axes[axis][i] = centre[axis];
    }
    SDFBAKE_SHARED Vec3f operator[](int i) const { return {axes[0][i], axes[1][i], axes[2][i]}; }
  };

  struct Total {
    // Bounds on what walk_caps returns, which adds the same terms in another order.
    float least_claimed, most_claimed;
    float tight;  // a closer bound on the same error
  };

  // `takers` has kPackets bits for each round.
  SDFBAKE_SHARED void add(CapNode node, CapSeries series, const Centres& __restrict centres,
                          const float* __restrict gaps, uint32_t takers) {
    const auto one = [&](int i) SDFBAKE_INLINE {
      const float gap = gaps[i], least = gap + node.radius, middle = least + kPacketRadius;
      const float inverse = 1 / (gap * least * middle);
      const float over_gap = inverse * middle * least, over_least = inverse * middle * gap;
      const float over_middle = inverse * (gap * least);
      const auto cube = [](float x) SDFBAKE_INLINE { return x * x * x; };
      const float claimed = mul_add(node.second_error, over_gap, node.first_error) * cube(over_gap);
      const float quadrupole = quadrupole_of(series, node.centre - centres[i]) *
                               (over_middle * over_middle) * cube(over_middle);
      const float higher =
          mul_add(after_octupole(node.radius, series.most_next, series.spread, over_gap),
                  over_least, series.most_octupole);
      const float others = mul_add(series.most_quadrupole, cube(over_least) - cube(over_middle),
                                   higher * over_least * cube(over_least));
      const auto add_to = [&](int round) SDFBAKE_INLINE {
        const bool counts = (takers & 1U << kPackets * round << i) != 0;
        const auto add_if = [counts](float& sum, float term) SDFBAKE_INLINE {
          const float before = sum, after = before + term;
          sum = counts ? after : before;
        };
        add_if(claimed_[round][i], claimed);
        add_if(quadrupoles_[round][i], quadrupole);
        add_if(others_[round][i], others);
      };
      add_to(0);
      add_to(1);
    };
#pragma omp simd
    for (int i = 0; i < kPackets; ++i) one(i);
  }

  // Of at most so many terms.
  SDFBAKE_SHARED Total total(int round, size_t packet, size_t terms) const {
    const float claimed = claimed_[round][packet];
    // In either order, each addition rounds by at most half a last place of the whole.
    const float rounding = claimed * static_cast<float>(terms + kWithinATerm) * 1.3e-7F;
    return {claimed - rounding, claimed + rounding,
            std::abs(quadrupoles_[round][packet]) + others_[round][packet]};
  }

 private:
  static constexpr size_t kWithinATerm = 32;  // roundings

  SDFBAKE_SHARED static float quadrupole_of(const CapSeries& series, Vec3f to) {
    const auto& q = series.quadrupole;
    return mul_add(to.x, mul_add(to.x, q.xx, mul_add(to.y, q.xy, to.z * q.xz)),
                   mul_add(to.y, mul_add(to.y, q.yy, to.z * q.yz), to.z * to.z * q.zz));
  }

  alignas(64) float claimed_[kRounds][kPackets] = {};
  float quadrupoles_[kRounds][kPackets] = {}, others_[kRounds][kPackets] = {};
};

}  // namespace sdfbake
