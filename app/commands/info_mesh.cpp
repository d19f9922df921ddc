#include <cmath>

#include "app/commands/info_report.hpp"
#include "core/plan/plan.hpp"
#include "core/support/text.hpp"
#include "core/surface/inspect.hpp"
#include "io/field/field_file.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

struct Count {
  uint64_t count;
  const char* one;
  const char* many;
};

// "2 of this, 1 of that", leaving out what there is none of.
std::string counts_text(std::initializer_list<Count> counts, const char* otherwise) {
  std::string text;
  for (const auto& [count, one, many] : counts) {
    if (count > 0) text += (text.empty() ? "" : ", ") + counted(count, one, many);
  }
  return text.empty() ? otherwise : text;
}

void describe_defects(const Inspection& inspection, Description& out) {
  const Defects& found = inspection.defects;
  out.line("holes", found.open_edges == 0
                        ? "none: it is closed"
                        : fmt::format("{}, with {} (see --fill-holes)", found.holes,
                                      counted(found.open_edges, "open edge", "open edges")));
  out.line("overlaps", counts_text({{inspection.buried, "buried triangle (see --union)",
                                     "buried triangles (see --union)"},
                                    {found.shared_walls, "pair of triangles in a shared wall",
                                     "pairs of triangles in shared walls"}},
                                   "none"));
  out.line("orientation",
           counts_text({{found.reversed, "reversed triangle", "reversed triangles"},
                        {found.mirrored_parts, "mirrored part", "mirrored parts"},
                        {found.unorientable_patches, "one-sided patch", "one-sided patches"}},
                       "consistent") +
               (found.inside_out ? ", inside out" : ""));
  out.line("other defects",
           counts_text({{found.degenerate, "degenerate triangle", "degenerate triangles"},
                        {found.duplicates, "duplicate triangle", "duplicate triangles"},
                        {found.opposite_twins, "opposite twin", "opposite twins"},
                        {found.non_manifold_edges, "non-manifold edge", "non-manifold edges"}},
                       "none"));
  out.json.add("closed", found.open_edges == 0)
      .add("holes", found.holes)
      .add("open_edges", found.open_edges)
      .add("buried_triangles", inspection.buried)
      .add("shared_walls", found.shared_walls)
      .add("inside_out", found.inside_out)
      .add("reversed_triangles", found.reversed)
      .add("mirrored_parts", found.mirrored_parts)
      .add("unorientable_patches", found.unorientable_patches)
      .add("degenerate_triangles", found.degenerate)
      .add("duplicate_triangles", found.duplicates)
      .add("opposite_twins", found.opposite_twins)
      .add("non_manifold_edges", found.non_manifold_edges);
}

// A mesh that cannot be baked with these options can still be described.
void describe_bake(const MeshMeasures& measures, const BakeOptions& options, Description& out) {
  try {
    const Plan plan = plan_bake(measures, options, out.warnings);
    const Grid& grid = plan.layout.grid;
    const double vdb_bytes = estimate_file_bytes(plan, {});
    out.line("a bake",
             fmt::format("{} samples, {:g} apart", dims_text(grid.dims()), grid.voxel_size));
    out.line("would take", fmt::format("about {} of memory and {} as VDB, for {:.0f} active voxels",
                                       size_text(plan.estimate.memory_bytes), size_text(vdb_bytes),
                                       plan.estimate.active_voxels));
    out.json.add("bake", JsonObject()
                             .add("voxel_size", grid.voxel_size)
                             .add("dims", grid.dims())
                             .add("active_voxels", std::llround(plan.estimate.active_voxels))
                             .add("memory_bytes", std::llround(plan.estimate.memory_bytes))
                             .add("vdb_bytes", std::llround(vdb_bytes)));
  } catch (const Error& error) {
    out.warnings.add("no-bake", fmt::format("a bake would be refused: {}", error.what()));
    out.json.add("bake", std::optional<bool>());
  }
}

}  // namespace

void describe_mesh(const std::filesystem::path& path, const BakeOptions& options,
                   uint64_t max_memory_bytes, Description& out) {
  const auto load = [&] {
    const Buffer<char> bytes = load_file(path, max_memory_bytes);
    return parse_mesh({bytes.data(), bytes.size()}, path.string(), out.warnings, max_memory_bytes);
  };
  TriangleMesh mesh = load();
  const MeshMeasures measures = measure(mesh);
  const Inspection inspection = inspect(std::move(mesh));
  const Box<double> bounds = measures.bounds;
  const Vec3d size = bounds.high - bounds.low;

  out.text += "a mesh";
  out.line("triangles", fmt::format("{}, on {}, in {}", measures.triangles,
                                    counted(inspection.defects.vertices, "vertex", "vertices"),
                                    counted(inspection.defects.patches, "patch", "patches")));
  out.line("bounds", point_text(bounds.low) + " to " + point_text(bounds.high));
  out.line("size",
           fmt::format("{:g} x {:g} x {:g}, area {:g}", size.x, size.y, size.z, measures.area));
  out.json.add("kind", "mesh")
      .add("triangles", measures.triangles)
      .add("vertices", inspection.defects.vertices)
      .add("patches", inspection.defects.patches)
      .add("bounds", std::vector{bounds.low, bounds.high})
      .add("size", size)
      .add("area", measures.area);
  describe_defects(inspection, out);
  describe_bake(measures, options, out);
}

}  // namespace sdfbake
