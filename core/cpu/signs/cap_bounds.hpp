// What each of eight caps would add to the error of a cube's quick sum.
#pragma once

#include "core/cpu/signs/cap_distances.hpp"
#include "core/cpu/signs/tricubic.hpp"

namespace sdfbake {

struct CapBounds {
  // Bounds on the sum of the fourth derivatives along the axes, at a distance of 1. There the n-th
  // of 1 / r is at most n!, and a dipole's field is the first.
  static constexpr float kOfADipole = 3 * 120;
  // A current's has one step across an axis, which leaves 3! times the greatest of the Legendre
  // function P(4, 1). That goes with the sine of its angle to the axis: sqrt(6) for all three.
  static constexpr float kOfACurrent = 6 * 2.64F * 2.45F;

  alignas(32) float of_polynomial[CapLanes::kSize];  // kFar if it is CapIs::kTouching
  alignas(32) float of_rounding[CapLanes::kSize];    // in the quick sum and in the shared one
  alignas(32) int is_narrow[CapLanes::kSize];        // as in CapIs

  // `half` is half the cube's side.
  SDFBAKE_SHARED CapBounds(const CapLanes& lanes, float half) {
    const CapDistances distances(lanes, half);
    const auto error_of = [&](float strength, float closeness) SDFBAKE_INLINE {
      const float fifth_power = closeness * closeness * (closeness * closeness) * closeness;
      return Tricubic::error(half, kQuarterOverPi * strength * fifth_power, half * closeness);
    };
    const auto bound = [&](int i) SDFBAKE_INLINE {
      // Its derivatives are bounded both as a current around its edges, and as a sheet of dipoles.
      const float gap = greater(distances.to_cap[i], 0.01F);
      float by_edges = 0;
      float longest = 1e-10F;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const float apart = greater(distances.to_edges[k][i], gap);
        by_edges +=
            error_of(kOfACurrent * lesser(distances.lengths[k][i], 1.334F * apart), 1 / apart);
        longest = greater(longest, distances.lengths[k][i]);
      }
      const float closeness = 1 / gap;
      // A sliver counts for no more than an endless strip of its width.
      const float width = 2 * lanes.areas[i] / longest;
      const float by_area =
          error_of(kOfADipole * lesser(lanes.areas[i] * closeness, 1.18F * width), closeness);
      // Beside a long edge, floats cannot tell the angle.
      const bool touches = gap < 0.1F + longest * 2e-3F;
      of_polynomial[i] = touches ? kFar : lesser(by_edges, by_area);

      // In radians. There too, root_by_series's error grows.
      const float half_angle = lesser(lanes.areas[i] * closeness / 2, width) * closeness;
      const float slenderness = longest * closeness;
      const float of_roots = 5e-7F * half_angle * (1 + slenderness * slenderness / 4);
      const bool narrow = static_cast<bool>(!touches & (half_angle < 0.78F) & (slenderness < 100) &
                                            (of_roots < 1e-5F));
      is_narrow[i] = narrow ? 1 : 0;
      constexpr float kOfArcTangents = 2e-6F, kOfSmallOnes = 3.5e-5F;  // each, and for each radian
      of_rounding[i] =
          narrow ? lesser(kOfArcTangents, kOfSmallOnes * half_angle) + of_roots : kOfArcTangents;
    };
#pragma omp simd
    for (int i = 0; i < CapLanes::kSize; ++i) bound(i);
  }
};

}  // namespace sdfbake
