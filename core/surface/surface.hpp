// A mesh made ready for the back ends.
#pragma once

#include <cstdint>

#include "core/geometry/search.hpp"
#include "core/mesh/box_tree.hpp"
#include "core/mesh/cap_tree.hpp"
#include "core/mesh/mesh.hpp"
#include "core/plan/plan.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

struct Surface {
  Buffer<Vec3d> points;  // in voxels from Plan::base

  // Distances are measured to the first `measured`. The others, which --union has buried, only
  // tell the back ends where the crossing count changes.
  Buffer<Triangle> triangles;
  uint32_t measured = 0;
  Buffer<int32_t> faces;  // as in TriangleMesh

  // The repaired mesh and its caps: a closed surface. Empty for an unsigned field.
  Buffer<Triangle> closed;
  CapTree caps;

  // Over `triangles`; empty unless Plan::search.
  BoxTree search_tree;
  Buffer<SearchItem> search_items;
};

// Moves the mesh onto the grid, repairs it for the sign, applies --fill-holes and --union, and
// warns of what it finds.
Surface prepare_surface(TriangleMesh mesh, const Plan& plan, Warnings& warnings);

// The first of those steps. Equal points stay equal.
void move_to_voxels(Buffer<Vec3d>& points, const Plan& plan);

}  // namespace sdfbake
