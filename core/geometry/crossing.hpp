// Where a ray along +z crosses a triangle, decided exactly.
//
// Positions are snapped to 1/4096 voxel, which makes the edge tests exact in 64 bits. A ray that
// meets an edge or a corner is treated as moved by (e, e*e) for a tiny e, so it crosses exactly one
// of the triangles there. Summed over a closed surface, the crossings give its winding number.
#pragma once

#include "core/geometry/distance.hpp"

namespace sdfbake {

constexpr int kSnapBits = 12;
constexpr int kSnap = 1 << kSnapBits;
// Mesh and box together may span this many voxels: snapped, that is 30 bits.
constexpr int kMaxSpanVoxels = 1 << 18;

SDFBAKE_SHARED Vec3i snap(Vec3d voxels) {
  return {round_down(voxels.x * kSnap + 0.5), round_down(voxels.y * kSnap + 0.5),
          round_down(voxels.z * kSnap + 0.5)};
}

struct SnappedTriangle {
  Vec3i a, b, c;

  SDFBAKE_SHARED Corners voxels() const {
    constexpr double kStep = 1.0 / kSnap;
    return {a.as<double>() * kStep, b.as<double>() * kStep, c.as<double>() * kStep};
  }
};

SDFBAKE_SHARED SnappedTriangle snap(const Corners& t) { return {snap(t.a), snap(t.b), snap(t.c)}; }

// For an edge's ends relative to the ray: twice the area that it sweeps, seen from above.
SDFBAKE_SHARED int64_t swept_area(Vec3i a, Vec3i b) {
  return int64_t{a.x} * b.y - int64_t{a.y} * b.x;
}

// +1 if the ray passes to the edge's left and -1 if to its right; 0 only for a vertical edge.
SDFBAKE_SHARED int side_of_edge(Vec3i a, Vec3i b) {
  const int64_t area = swept_area(a, b);
  const int64_t decider = area != 0 ? area : (a.y != b.y ? int64_t{a.y} - b.y : int64_t{b.x} - a.x);
  return (decider > 0 ? 1 : 0) - (decider < 0 ? 1 : 0);
}

struct Crossing {
  int direction;  // +1 where the triangle faces up, -1 where down, 0 for a miss
  double z;       // snapped units
};

// Of the whole vertical line through a snapped position.
SDFBAKE_SHARED Crossing cross_column(const SnappedTriangle& t, int32_t x, int32_t y) {
  const Vec3i column = {x, y, 0};
  const Vec3i a = t.a - column;
  const Vec3i b = t.b - column;
  const Vec3i c = t.c - column;
  const int sides = side_of_edge(a, b) + side_of_edge(b, c) + side_of_edge(c, a);
  if (sides != 3 && sides != -3) return {0, 0};
  // The weights share a sign, so this is well conditioned however steep the triangle is.
  const auto weight_a = static_cast<double>(swept_area(b, c));
  const auto weight_b = static_cast<double>(swept_area(c, a));
  const auto weight_c = static_cast<double>(swept_area(a, b));
  const double rise = weight_b * (b.z - a.z) + weight_c * (c.z - a.z);
  return {sides / 3, a.z + rise / (weight_a + weight_b + weight_c)};
}

// What the triangle adds to the count of the ray from a snapped point.
SDFBAKE_SHARED int crossing_above(const SnappedTriangle& t, Vec3i point) {
  const Crossing crossing = cross_column(t, point.x, point.y);
  return point.z < crossing.z ? crossing.direction : 0;
}

// The highest sample whose ray has the crossing.
SDFBAKE_SHARED int32_t last_sample_below(const Crossing& crossing) {
  return round_up(crossing.z * (1.0 / kSnap)) - 1;
}

}  // namespace sdfbake
