#include "core/surface/inspect.hpp"

#include "core/solid/buried.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

Inspection inspect(TriangleMesh mesh) {
  // Any grid will do, so take one that no limit can refuse.
  const Box<double> bounds = measure(mesh).bounds;
  const double side = largest(bounds.high - bounds.low);
  Plan plan = {};
  plan.scale = 1;
  plan.layout.grid.voxel_size = side > 0 ? side / kDefaultResolution : 1;
  plan.layout.grid.origin_world = bounds.low;
  if (!std::isfinite(side)) {
    throw Error(Fault::kInput, {}, "the mesh is too large to measure", "check its coordinates");
  }
  move_to_voxels(mesh.points, plan);
  const Repaired repaired = repair(mesh.points, mesh.triangles, mesh.faces, {.inspect = true});
  return {repaired.defects, count_buried(mesh.points, mesh.triangles, repaired)};
}

}  // namespace sdfbake
