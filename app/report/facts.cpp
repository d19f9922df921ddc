#include "app/report/facts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/support/scope.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

std::string line(std::string_view label, const std::string& value) {
  return fmt::format("\n  {:<13} {}", label, value);
}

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

std::string defects_text(const Inspection& inspection) {
  const Defects& found = inspection.defects;
  std::string text =
      line("holes", found.open_edges == 0 && found.holes == 0
                        ? "none: it is closed"
                        : fmt::format("{}, with {} (see --fill-holes)", found.holes,
                                      counted(found.open_edges, "open edge", "open edges")));
  text += line("overlaps", counts_text({{inspection.buried, "buried triangle (see --union)",
                                         "buried triangles (see --union)"},
                                        {found.shared_walls, "pair of triangles in a shared wall",
                                         "pairs of triangles in shared walls"}},
                                       "none"));
  text += line("orientation",
               counts_text({{found.reversed, "reversed triangle", "reversed triangles"},
                            {found.mirrored_parts, "mirrored part", "mirrored parts"},
                            {found.unorientable_patches, "one-sided patch", "one-sided patches"}},
                           "consistent") +
                   (found.inside_out ? ", inside out" : ""));
  text += line("other defects",
               counts_text({{found.degenerate, "degenerate triangle", "degenerate triangles"},
                            {found.duplicates, "duplicate triangle", "duplicate triangles"},
                            {found.opposite_twins, "opposite twin", "opposite twins"},
                            {found.non_manifold_edges, "non-manifold edge", "non-manifold edges"}},
                           "none"));
  return text;
}

std::string plan_text(const Plan& plan) {
  const Grid& grid = plan.layout.grid;
  return line("a bake",
              fmt::format("{} samples, {:g} apart", dims_text(grid.dims()), grid.voxel_size)) +
         line("would take",
              fmt::format("about {} of memory and {} as VDB, for {:.0f} active voxels",
                          size_text(plan.estimate.memory_bytes),
                          size_text(estimate_file_bytes(plan, {})), plan.estimate.active_voxels));
}

std::string check_text(const FieldCheck& check, const FieldLayout& layout) {
  const std::string largest = voxels_text(check.largest_jump_voxels, 3);
  const std::string jumps =
      check.jumps == 0 ? "none: neighbours differ by at most " + largest
                       : fmt::format("{} by more than {}; the largest is {}, at {} (see --solid)",
                                     counted(check.jumps, "pair of neighbours differs",
                                             "pairs of neighbours differ"),
                                     voxels_text(kMaxStepVoxels), largest,
                                     point_text(layout.grid.position(*check.worst)));
  const char* no_inside = layout.is_signed ? "none: no sample is negative" : "none: it is unsigned";
  return line("jumps", jumps) + line("inside", check.has_inside ? "yes" : no_inside);
}

std::string declared_text(const Declared& declared) {
  std::string text;
  if (declared.unit_metres) {
    const std::string converted =
        declared.scale == 1
            ? ""
            : fmt::format(", so coordinates are multiplied by {:g}", declared.scale);
    text += line("unit", fmt::format("{:g} m{}", *declared.unit_metres, converted));
  }
  if (declared.up_axis) text += line("up axis", std::string(1, *declared.up_axis));
  return text;
}

// Three rows, since the fourth is always the same.
std::string matrix_text(const Matrix4& matrix) {
  return fmt::format("({:g}), ({:g}), ({:g})", fmt::join(matrix[0], ", "),
                     fmt::join(matrix[1], ", "), fmt::join(matrix[2], ", "));
}

MeshFile mesh_in(const std::filesystem::path& path, const std::filesystem::path& root,
                 Warnings& warnings) {
  const Buffer<char> bytes = load_file(path);
  return parse_mesh({bytes.data(), bytes.size()}, path.string(), warnings, root);
}

}  // namespace

MeshFacts mesh_facts(const std::filesystem::path& path, const std::filesystem::path& root,
                     const BakeOptions& options, Warnings& warnings) {
  MeshFile file = mesh_in(path, root, warnings);
  const MeshMeasures measures = measure(file.mesh);
  report_progress("inspecting");
  MeshFacts facts = {measures, inspect(std::move(file.mesh)), {}, file.declared};
  // A mesh that cannot be baked with these options can still be described.
  try {
    facts.plan = plan_bake(measures, options, warnings);
  } catch (const Error& error) {
    warnings.add("no-bake", fmt::format("a bake would be refused: {}", error.what()));
  }
  return facts;
}

FieldCheck check_stored(const StoredField& stored) {
  return check_field(stored.field, stored.provenance ? Limits::kKnown : Limits::kGuessed,
                     stored.integers ? stored.integers->step() : 0);
}

FieldFacts field_facts(const std::filesystem::path& path, Warnings& warnings) {
  const StoredField stored = load_field(path);
  warnings.add(stored.warnings);
  const SparseField& field = stored.field;
  const Grid& grid = field.grid;
  return {.layout = static_cast<const FieldLayout&>(field),
          .format = stored.format,
          .grid_name = stored.grid_name,
          .provenance = stored.provenance,
          .origin_world = grid.box.empty() ? grid.origin_world : grid.position(grid.box.low),
          .active_voxels = count_active(field),
          .range = active_range(field),
          .hash = hash_of(field),
          .check = check_stored(stored),
          .integers = stored.integers};
}

std::string facts_text(const MeshFacts& facts) {
  const MeshMeasures& measures = facts.measures;
  const Defects& defects = facts.inspection.defects;
  const Box<double> bounds = measures.bounds;
  const Vec3d size = bounds.high - bounds.low;
  std::string text = "a mesh";
  text += line("triangles", fmt::format("{}, on {}, in {}", measures.triangles,
                                        counted(defects.vertices, "vertex", "vertices"),
                                        counted(defects.patches, "patch", "patches")));
  text += line("bounds", point_text(bounds.low) + " to " + point_text(bounds.high));
  text += line("size",
               fmt::format("{:g} x {:g} x {:g}, area {:g}", size.x, size.y, size.z, measures.area));
  text += declared_text(facts.declared);
  text += defects_text(facts.inspection);
  return facts.plan ? text + plan_text(*facts.plan) : text;
}

std::string facts_text(const FieldFacts& facts) {
  const FieldLayout& layout = facts.layout;
  std::string text =
      fmt::format("{} field in {} format{}{}", layout.is_signed ? "a signed" : "an unsigned",
                  format_name(facts.format), layout.is_half ? ", rounded to float16" : "",
                  layout.has_faces ? ", with closest faces" : "");
  if (!facts.grid_name.empty()) text += line("name", facts.grid_name);
  text += line("grid", fmt::format("{} samples from {}", dims_text(layout.grid.dims()),
                                   point_text(facts.origin_world)));
  const Box<double> box = texture_box(layout.grid);
  text += line("box", point_text(box.low) + " to " + point_text(box.high));
  text +=
      line("box size", point_text(box.high - box.low) + ", centred on " + point_text(box.centre()));
  if (facts.provenance && facts.provenance->mesh_to_field) {
    text += line("mesh to field", matrix_text(*facts.provenance->mesh_to_field));
  }
  if (const std::optional<Snorm>& integers = facts.integers) {
    text += line("quantised",
                 fmt::format("to {} bits, where 1 is {:g}", integers->bits, integers->scale));
  }
  text += line("voxel size", fmt::format("{}", layout.grid.voxel_size));
  text += line("band", band_text(layout.band));
  text += line("active voxels", std::to_string(facts.active_voxels));
  text += line("range", fmt::format("{} to {}", facts.range.low, facts.range.high));
  text += check_text(facts.check, layout);
  text += line("hash", facts.hash);
  const std::optional<Provenance>& made = facts.provenance;
  text += line("made by", made ? "sdfbake " + made->version : "another tool");
  return made ? text + line("options", made->options) + line("input hash", made->input_hash) : text;
}

}  // namespace sdfbake
