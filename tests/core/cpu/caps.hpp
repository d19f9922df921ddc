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
