// What each of some caps or nodes would add to the error of a cube's quick sum.
#pragma once

#include "core/cpu/signs/cap_distances.hpp"
#include "core/cpu/signs/node_series.hpp"
#include "core/cpu/signs/tricubic_error.hpp"

namespace sdfbake {

struct CapBounds {
  alignas(64) float of_polynomial[CapLanes::kSize];  // kFar if it is CapIs::kTouching
  alignas(64) float of_rounding[CapLanes::kSize];    // in the quick sum and in the shared one
  alignas(64) int is_narrow[CapLanes::kSize];        // as in CapIs
  alignas(64) float longest_edges[CapLanes::kSize];

  // `half` is half the cube's side.
  SDFBAKE_SHARED CapBounds(const CapLanes& lanes, float half) {
    const CapDistances distances(lanes, half);
    const auto bound = [&](int i) SDFBAKE_INLINE {
      // It is both a current around its edges, and a sheet of dipoles. Away from the nearest point
      // their errors fall, so that no line counts for more than some times the way there.
      float by_edges = 0;
      float longest = 1e-10F;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const float way = distances.to_edges[k][i], whole = distances.lengths[k][i];
        const float before = distances.shares[k][i] * whole;
        const float counted = lesser(before, 0.59F * way) + lesser(whole - before, 0.59F * way);
        by_edges = mul_add(counted, TricubicError(half, way).of_current(), by_edges);
        longest = greater(longest, whole);
      }
      longest_edges[i] = longest;
      const float way = distances.to_cap[i];
      const float width = 2 * lanes.area(i) / longest;
      const float by_area =
          lesser(lanes.area(i) * mean_falloff(distances, i), 1.18F * greater(way, half) * width) *
          TricubicError(half, way).of_dipole();
      const float gap = greater(distances.gaps[i], 0.01F);
      const float closeness = 1 / gap;
      // Beside a long edge, floats cannot tell the angle.
      const bool touches = gap < 0.1F + longest * 2e-3F;
      of_polynomial[i] = touches ? kFar : kQuarterOverPi * lesser(by_edges, by_area);

      // In radians. There too, root_by_series's error grows.
      const float half_angle = lesser(lanes.area(i) * closeness / 2, width) * closeness;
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

 private:
  // At most the mean over a cap of (the least way / the way)^6. In the direction of the nearest
  // point that is convex, so it lies below its values at the corners and the centre, joined by
  // planes.
  SDFBAKE_SHARED static float mean_falloff(const CapDistances& distances, int i) {
    const float a = distances.depths[0][i], b = distances.depths[1][i], c = distances.depths[2][i];
    const auto falloff = [](float depth) SDFBAKE_INLINE {
      const float squared = 1 / (depth * depth);
      return squared * squared * squared;
    };
    return (falloff(a) + falloff(b) + falloff(c)) * (2.0F / 9) +
           falloff((a + b + c) * (1.0F / 3)) * (1.0F / 3);
  }
};

class NodeBounds {
 public:
  static constexpr int kSize = 16;

  alignas(64) float errors[kSize];  // kFar for a node that is next to the cube
  alignas(64) float radii[kSize];

  SDFBAKE_SHARED void put(int i, const CapNode& node, const CapSeries& series) {
    words_.put(i, node);
    nexts_[i] = series.most_next;
    spreads_[i] = series.spread;
    quadrupoles_[i] = series.most_quadrupole;
    octupoles_[i] = series.most_octupole;
  }

  // `half` is half the cube's side.
  SDFBAKE_SHARED void find_errors(Vec3f centre, float half) {
    words_.turn();
    const auto bound = [&](int i) SDFBAKE_INLINE {
      const Vec3f to_node = words_.vector(offsetof(CapNode, centre), i) - centre;
      const Vec3f dipole = words_.vector(offsetof(CapNode, dipole), i);
      const float radius = radii[i] = words_.number(offsetof(CapNode, radius), i);
      const float area = words_.number(offsetof(CapNode, area), i);
      const auto beyond = [&](float way)
                              SDFBAKE_INLINE { return greater(std::abs(way) - half, 0.0F); };
      const float apart = length(Vec3f{beyond(to_node.x), beyond(to_node.y), beyond(to_node.z)});
      const float gap = apart - radius;
      const float over_gap = 1 / gap, closeness = 1 / apart;
      const float fourth_power = closeness * closeness * (closeness * closeness);
      const TricubicError fit(half, sqrtf(quick_dot(to_node, to_node)));
      const float error =
          after_octupole(radius, nexts_[i], spreads_[i], over_gap) * closeness * fourth_power +
          kOfArcTangents * area * over_gap * over_gap +
          sqrtf(quick_dot(dipole, dipole)) * fit.of_dipole() +
          quadrupoles_[i] * fit.of_quadrupole() + octupoles_[i] * fit.of_octupole();
      errors[i] = gap < 0.5F ? kFar : error;
    };
#pragma omp simd
    for (int i = 0; i < kSize; ++i) bound(i);
  }

 private:
  // The shared sum's, and the series' roots, as a share of the caps' terms.
  static constexpr float kOfArcTangents = 1.45e-4F;

  WordLanes<CapNode, 8> words_;
  alignas(64) float nexts_[kSize] = {}, spreads_[kSize] = {}, quadrupoles_[kSize] = {},
                    octupoles_[kSize] = {};
};

}  // namespace sdfbake
