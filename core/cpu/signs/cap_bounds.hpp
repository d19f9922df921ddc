// What each of some caps or nodes would add to the error of a cube's quick sum.
#pragma once

#include "core/cpu/signs/cap_distances.hpp"
#include "core/cpu/signs/node_series.hpp"
#include "core/cpu/signs/tricubic.hpp"

namespace sdfbake {

struct CapBounds {
  // Bounds on the sum of the fourth derivatives along the axes, at a distance of 1. There the n-th
  // of 1 / r is at most n!, and a dipole's field is the first.
  static constexpr float kOfADipole = 3 * 120;
  // A current's has one step across an axis, which leaves 3! times the greatest of the Legendre
  // function P(4, 1). That goes with the sine of its angle to the axis: sqrt(6) for all three.
  static constexpr float kOfACurrent = 6 * 2.64F * 2.45F;

  alignas(64) float of_polynomial[CapLanes::kSize];  // kFar if it is CapIs::kTouching
  alignas(64) float of_rounding[CapLanes::kSize];    // in the quick sum and in the shared one
  alignas(64) int is_narrow[CapLanes::kSize];        // as in CapIs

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

class NodeBounds {
 public:
  static constexpr int kSize = 8;

  alignas(32) float errors[kSize];  // kFar for a node that is next to the cube

  SDFBAKE_SHARED void put(int i, const CapNode& node, const CapSeries& series) {
    SDFBAKE_UNROLL
    for (int axis = 0; axis < 3; ++axis) centres_[axis][i] = node.centre[axis];
    radii_[i] = node.radius;
    areas_[i] = node.area;
    second_errors_[i] = node.second_error;
    squared_dipoles_[i] = dot(node.dipole, node.dipole);
    quadrupoles_[i] = series.most_quadrupole;
    octupoles_[i] = series.most_octupole;
  }

  // `half` is half the cube's side.
  SDFBAKE_SHARED void find_errors(Vec3f centre, float half) {
    const auto bound = [&](int i) SDFBAKE_INLINE {
      const auto beyond = [&](int axis) SDFBAKE_INLINE {
        return greater(std::abs(centres_[axis][i] - centre[axis]) - half, 0.0F);
      };
      const float apart = length(Vec3f{beyond(0), beyond(1), beyond(2)});
      const float gap = apart - radii_[i];
      const float over_gap = 1 / gap, closeness = 1 / apart;
      const float fourth_power = closeness * closeness * (closeness * closeness);
      const float sixth_power = fourth_power * (closeness * closeness);
      const float higher =
          (kOfAQuadrupole * quadrupoles_[i] + kOfAnOctupole * octupoles_[i] * closeness) *
          closeness;
      const float error =
          after_octupole(radii_[i], second_errors_[i], over_gap) * fourth_power +
          kOfArcTangents * areas_[i] * over_gap * over_gap +
          Tricubic::error(half, CapBounds::kOfADipole * sqrtf(squared_dipoles_[i]) * sixth_power,
                          half * closeness) +
          Tricubic::error(half, higher * sixth_power, 1);
      errors[i] = gap < 0.5F ? kFar : error;
    };
#pragma omp simd
    for (int i = 0; i < kSize; ++i) bound(i);
  }

 private:
  // Like CapBounds::kOfADipole, for each of CapSeries' bounds. A quadrupole is two derivatives of
  // 1 / r, with at most its bound over sqrt(3) as their factor. For an octupole, the seventh
  // derivatives have a Frobenius norm of sqrt(14! / 2^7), of which three axes take sqrt(3).
  static constexpr float kOfAQuadrupole = 3 * 720 * 0.578F;
  static constexpr float kOfAnOctupole = 26098 * 1.733F / 9.486F;
  // The shared sum's, as a share of its caps' terms.
  static constexpr float kOfArcTangents = 1.4e-4F;

  alignas(32) float centres_[3][kSize] = {};
  alignas(32) float radii_[kSize] = {}, areas_[kSize] = {}, second_errors_[kSize] = {};
  alignas(32) float squared_dipoles_[kSize] = {}, quadrupoles_[kSize] = {}, octupoles_[kSize] = {};
};

}  // namespace sdfbake
