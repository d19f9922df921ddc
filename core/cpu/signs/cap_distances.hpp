// How near caps come to a cube, many at a time, for bounds on their winding number's derivatives.
#pragma once

#include "core/cpu/signs/quick_math.hpp"
#include "core/geometry/settle.hpp"

namespace sdfbake {

// Caps, an array for each number.
struct CapLanes {
  static constexpr int kSize = 16;
  alignas(64) int32_t snapped[9][kSize];
  alignas(64) float corners[9][kSize];
  alignas(64) float normals[3][kSize];
  alignas(64) float inverse_squared_lengths[3][kSize];
  alignas(64) float areas[kSize];

  SDFBAKE_SHARED void put(int i, const Cap& cap) {
    SDFBAKE_UNROLL
    for (int k = 0; k < 3; ++k) {
      snapped[k][i] = cap.corners.a[k];
      snapped[3 + k][i] = cap.corners.b[k];
      snapped[6 + k][i] = cap.corners.c[k];
      normals[k][i] = cap.normal[k];
      inverse_squared_lengths[k][i] = cap.inverse_squared_lengths[k];
    }
    areas[i] = cap.area;
  }
  // Fills in the corners, as Cap::seen_from gives them.
  SDFBAKE_SHARED void see_from(Vec3i snapped_point) {
    SDFBAKE_UNROLL
    for (int k = 0; k < 9; ++k) {
      const int32_t from = snapped_point[k % 3];
#pragma omp simd
      for (int i = 0; i < kSize; ++i)
        corners[k][i] = static_cast<float>(snapped[k][i] - from) * (1.0F / kSnap);
    }
  }
  SDFBAKE_SHARED Vec3f corner(int k, int i) const {
    return {corners[3 * k][i], corners[3 * k + 1][i], corners[3 * k + 2][i]};
  }
};

// At least how far each of some caps, and each of its edges, is from a cube around the point.
struct CapDistances {
  alignas(64) float to_edges[3][CapLanes::kSize];
  alignas(64) float lengths[3][CapLanes::kSize];
  alignas(64) float to_cap[CapLanes::kSize];

  // `half` is half the cube's side.
  SDFBAKE_SHARED CapDistances(const CapLanes& caps, float half) {
    // A convex shape lies wholly beyond the plane through its nearest point.
    const auto reach_along = [&](Vec3f v) SDFBAKE_INLINE {
      return half * (std::abs(v.x) + std::abs(v.y) + std::abs(v.z));
    };
    const auto measure = [&](int i) SDFBAKE_INLINE {
      const Vec3f normal = {caps.normals[0][i], caps.normals[1][i], caps.normals[2][i]};
      float inward = kFar;
      float nearest = kFar;
      float nearest_gap = 0;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Vec3f from = caps.corner(k, i);
        const Vec3f edge = caps.corner(k == 2 ? 0 : k + 1, i) - from;
        const float along = -quick_dot(from, edge) * caps.inverse_squared_lengths[k][i];
        const Vec3f point = from + edge * clamped(along, 0.0F, 1.0F);
        const float apart = sqrtf(quick_dot(point, point));
        to_edges[k][i] = apart - reach_along(point) / (apart + 1e-20F);
        lengths[k][i] = sqrtf(quick_dot(edge, edge));
        nearest_gap = apart < nearest ? to_edges[k][i] : nearest_gap;
        nearest = lesser(nearest, apart);
        inward = lesser(inward, quick_dot(cross(from, edge), normal));
      }
      const float to_plane = std::abs(quick_dot(caps.corner(0, i), normal)) - reach_along(normal);
      to_cap[i] = inward > 0 ? to_plane : greater(to_plane, nearest_gap);
    };
#pragma omp simd
    for (int i = 0; i < CapLanes::kSize; ++i) measure(i);
  }
};

}  // namespace sdfbake
