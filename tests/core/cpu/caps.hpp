// Caps for the tests of the CPU's signs, and their true winding number.
#pragma once

#include <numbers>
#include <span>

#include "core/mesh/cap_tree.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {

inline CapTree caps_of(const shapes::Soup& soup) {
  const TriangleMesh mesh = mesh_of(soup);
  return build_cap_tree(mesh.points, mesh.triangles, std::vector<uint8_t>(soup.size(), 7));
}

// A few caps around the origin. Every second lot is flat and faces one way, and so has no
// quadrupole to hide its octupole.
inline shapes::Soup some_caps(uint64_t seed) {
  shapes::Soup soup = shapes::loose(1 + seed % 11, 5, seed % 3 == 0 ? 1 : 8, seed);
  for (size_t i = 0; seed % 2 == 0 && i < soup.size(); ++i) {
    auto& [a, b, c] = soup[i];
    a[2] = b[2] = c[2] = 0;
    if ((b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])) std::swap(b, c);
  }
  return shapes::turned(soup, seed);
}

inline double true_winding(std::span<const Cap> caps, Vec3d at) {
  double turns = 0;
  for (const Cap& cap : caps) {
    const Corners t = cap.corners.voxels();
    const HalfAngle<double> angle = half_angle(t.a - at, t.b - at, t.c - at);
    turns += std::atan2(angle.volume, angle.spread) / (2 * std::numbers::pi);
  }
  return turns;
}

}  // namespace sdfbake
