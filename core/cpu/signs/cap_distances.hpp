// How near caps come to a cube, many at a time, for bounds on their errors there.
#pragma once

#include <cstddef>

#include "core/cpu/signs/quick_math.hpp"
#include "core/cpu/signs/word_lanes.hpp"
#include "core/geometry/settle.hpp"

namespace sdfbake {

// Caps, an array for each number.
struct CapLanes {
  static constexpr int kSize = 16;
  WordLanes<Cap, 16> words;
  alignas(64) float corners[9][kSize];

  SDFBAKE_SHARED void put(int i, const Cap& cap) { words.put(i, cap); }
  // Call it between putting and reading. The corners are as Cap::seen_from gives them.
  SDFBAKE_SHARED void see_from(Vec3i snapped_point) {
    words.turn();
    SDFBAKE_UNROLL
    for (size_t k = 0; k < 9; ++k) {
      const int32_t from = snapped_point[static_cast<int>(k % 3)];
#pragma omp simd
      for (int i = 0; i < kSize; ++i)
        corners[k][i] = static_cast<float>(words.whole(offsetof(Cap, corners) + 4 * k, i) - from) *
                        (1.0F / kSnap);
    }
  }
  SDFBAKE_SHARED Vec3f normal(int i) const { return words.vector(offsetof(Cap, normal), i); }
  SDFBAKE_SHARED float area(int i) const { return words.number(offsetof(Cap, area), i); }
  SDFBAKE_SHARED Vec3f corner(int k, int i) const {
    return {corners[3 * k][i], corners[3 * k + 1][i], corners[3 * k + 2][i]};
  }
};

// How far each of some caps, and each of its edges, is from the point and from a cube around that.
struct CapDistances {
  alignas(64) float to_edges[3][CapLanes::kSize];
  alignas(64) float shares[3][CapLanes::kSize];  // of an edge, before its nearest point
  alignas(64) float lengths[3][CapLanes::kSize];
  alignas(64) float to_cap[CapLanes::kSize];
  // How far each corner is in the direction of the nearest point, over how far that is.
  alignas(64) float depths[3][CapLanes::kSize];
  alignas(64) float gaps[CapLanes::kSize];  // to the cube, at least

  // `half` is half the cube's side.
  SDFBAKE_SHARED CapDistances(const CapLanes& caps, float half) {
    // A convex shape lies wholly beyond the plane through its nearest point.
    const auto reach_along = [&](Vec3f v) SDFBAKE_INLINE {
      return half * (std::abs(v.x) + std::abs(v.y) + std::abs(v.z));
    };
    const auto measure = [&](int i) SDFBAKE_INLINE {
      const Vec3f normal = caps.normal(i);
      float inward = kFar;
      float nearest = kFar;
      Vec3f closest = {0, 0, 0};
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Vec3f from = caps.corner(k, i);
        const Vec3f edge = caps.corner(k == 2 ? 0 : k + 1, i) - from;
        const float along = -quick_dot(from, edge) / (quick_dot(edge, edge) + 1e-20F);
        shares[k][i] = clamped(along, 0.0F, 1.0F);
        const Vec3f point = from + edge * shares[k][i];
        const float apart = to_edges[k][i] = sqrtf(quick_dot(point, point));
        lengths[k][i] = sqrtf(quick_dot(edge, edge));
        const bool is_nearer = apart < nearest;
        closest = {is_nearer ? point.x : closest.x, is_nearer ? point.y : closest.y,
                   is_nearer ? point.z : closest.z};
        nearest = lesser(nearest, apart);
        inward = lesser(inward, quick_dot(cross(from, edge), normal));
      }
      const float to_plane = std::abs(quick_dot(caps.corner(0, i), normal));
      const float plane_gap = to_plane - reach_along(normal);
      const float closeness = 1 / (nearest + 1e-20F);
      const float edge_gap = nearest - reach_along(closest) * closeness;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const float depth = quick_dot(caps.corner(k, i), closest * closeness) * closeness;
        depths[k][i] = inward > 0 ? 1 : greater(depth, 1.0F);
      }
      to_cap[i] = inward > 0 ? to_plane : nearest;
      gaps[i] = inward > 0 ? plane_gap : greater(plane_gap, edge_gap);
    };
#pragma omp simd
    for (int i = 0; i < CapLanes::kSize; ++i) measure(i);
  }
};

}  // namespace sdfbake
