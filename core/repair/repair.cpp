#include "core/repair/repair.hpp"

#include "core/repair/boundary.hpp"
#include "core/repair/holes.hpp"
#include "core/repair/mirrored.hpp"
#include "core/repair/twins.hpp"
#include "core/repair/weld.hpp"

namespace sdfbake {

Repaired repair(Points points, Triangles triangles, std::span<const int32_t> faces,
                RepairRules rules) {
  Repaired repaired;
  Defects& defects = repaired.defects;
  Buffer<Triangle> mesh = weld(points, triangles);
  defects.degenerate = drop_degenerate(mesh);

  Edges edges(points.size(), mesh);
  // Where a polygon has a twin, its edges have more than two triangles.
  if (!faces.empty() && edges.non_manifold_count() > 0) {
    mesh = weld(points, triangles);
    cut_twin_polygons_alike(mesh, faces);
    drop_degenerate(mesh);
    edges = Edges(points.size(), mesh);
  }
  if (edges.has_twins()) {
    mesh = picked(mesh, resolve_twins(mesh, edges, defects).kept);
    edges = Edges(points.size(), mesh);
  }
  if (rules.inspect) defects.vertices = count_used(points.size(), mesh);
  defects.open_edges = edges.open_count();
  defects.non_manifold_edges = edges.non_manifold_count();

  Patches patches =
      rules.trust_normals ? find_patches(mesh, edges) : orient_patches(points, mesh, edges);
  defects.patches = patches.count;
  defects.reversed = patches.reversed;
  defects.unorientable_patches = patches.unorientable;

  if (rules.fill_holes && !patches.surely_closed) {
    repaired.fills = fill_boundary(points, boundary_of(mesh, edges, {}));
    mesh.insert(mesh.end(), repaired.fills.begin(), repaired.fills.end());
    edges = Edges(points.size(), mesh);
    patches = find_patches(mesh, edges);
  }

  if (!rules.trust_normals) {
    defects.inside_out = turn_outward(points, mesh);
    defects.mirrored_parts = turn_mirrored_parts(points, mesh, edges, patches);
  }
  if (rules.inspect && !patches.surely_closed) repaired.mended = mesh;
  Closure closure = close_mesh(points, std::move(mesh), edges, patches);
  defects.holes = closure.holes;
  repaired.closed = std::move(closure.closed);
  repaired.caps = std::move(closure.caps);
  repaired.shortcut = std::move(closure.shortcut);
  return repaired;
}

}  // namespace sdfbake
