// The repairs that decide what "inside" means; docs/signs.md states the rule. They touch only the
// sign: distances are measured to the mesh as it came.
#pragma once

#include <span>
#include <vector>

#include "core/mesh/cap_tree.hpp"
#include "core/repair/defects.hpp"

namespace sdfbake {

using Points = std::span<const Vec3d>;
using Triangles = std::span<const Triangle>;

// The repaired mesh's winding number is the crossing count of `closed` less that of `caps`.
struct Repaired {
  Buffer<Triangle> closed;
  CapTree caps;
  Shortcut shortcut;
  std::vector<Triangle> fills;  // what `fill_holes` added; part of `closed`
  Buffer<Triangle> mended;      // the repaired mesh itself, without caps
  Defects defects;
};

struct RepairRules {
  bool fill_holes = false;
  bool trust_normals = false;  // turn nothing
  bool inspect = false;        // count the vertices too, and keep `mended`
};

// `points` are in voxels; `faces` is as in TriangleMesh.
Repaired repair(Points points, Triangles triangles, std::span<const int32_t> faces,
                RepairRules rules);

}  // namespace sdfbake
