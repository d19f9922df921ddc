#include "app/info.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/console.hpp"
#include "app/failure.hpp"
#include "app/folders.hpp"
#include "app/json.hpp"
#include "app/values.hpp"
#include "core/diff.hpp"
#include "core/inspect.hpp"
#include "core/plan.hpp"
#include "io/field/field_file.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

// One file's facts, for people and as JSON.
struct Description {
  std::string text;
  JsonObject json;
  Warnings warnings;

  void line(std::string_view label, const std::string& value) {
    text += fmt::format("\n  {:<13} {}", label, value);
  }
};

std::string point_text(Vec3d point) {
  return fmt::format("({:.10g}, {:.10g}, {:.10g})", point.x, point.y, point.z);
}

std::string dims_text(Index3 dims) { return fmt::format("{} x {} x {}", dims.x, dims.y, dims.z); }

// "2 of this, 1 of that", leaving out what there is none of.
std::string counts_text(std::initializer_list<std::pair<uint64_t, const char*>> counts,
                        const char* otherwise) {
  std::string text;
  for (const auto& [count, what] : counts) {
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, what);
  }
  return text.empty() ? otherwise : text;
}

void describe_defects(const Inspection& inspection, Description& out) {
  const Defects& found = inspection.defects;
  out.line("holes", found.open_edges == 0 ? "none: it is closed"
                                          : fmt::format("{}, with {} open edges (see --fill-holes)",
                                                        found.holes, found.open_edges));
  out.line("overlaps", counts_text({{inspection.buried, "buried triangles (see --union)"},
                                    {found.shared_walls, "pairs of triangles in shared walls"}},
                                   "none"));
  out.line("orientation", counts_text({{found.reversed, "reversed triangles"},
                                       {found.mirrored_parts, "mirrored parts"},
                                       {found.unorientable_patches, "one-sided patches"}},
                                      "consistent") +
                              (found.inside_out ? ", inside out" : ""));
  out.line("other defects", counts_text({{found.degenerate, "degenerate triangles"},
                                         {found.duplicates, "duplicate triangles"},
                                         {found.opposite_twins, "opposite twins"},
                                         {found.non_manifold_edges, "non-manifold edges"}},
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
                             .add("active_voxels", std::round(plan.estimate.active_voxels))
                             .add("memory_bytes", std::round(plan.estimate.memory_bytes))
                             .add("vdb_bytes", std::round(vdb_bytes)));
  } catch (const Error& error) {
    out.warnings.add("no-bake", fmt::format("a bake would be refused: {}", error.what()));
    out.json.add("bake", std::optional<bool>());
  }
}

void describe_mesh(const fs::path& path, const BakeOptions& options, uint64_t max_memory_bytes,
                   Description& out) {
  const auto load = [&] {
    const Buffer<char> bytes = load_file(path, max_memory_bytes);
    return parse_mesh({bytes.data(), bytes.size()}, path.string(), out.warnings, max_memory_bytes);
  };
  Mesh mesh = load();
  const MeshMeasures measures = measure(mesh);
  const Inspection inspection = inspect(std::move(mesh));
  const Box<double> bounds = measures.bounds;
  const Vec3d size = bounds.high - bounds.low;

  out.text += "a mesh";
  out.line("triangles", fmt::format("{}, on {} vertices, in {} patch{}", measures.triangles,
                                    inspection.defects.vertices, inspection.defects.patches,
                                    inspection.defects.patches == 1 ? "" : "es"));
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

void describe_provenance(const std::optional<Provenance>& made, Description& out) {
  std::optional<JsonObject> json;
  out.line("made by", made ? "sdfbake " + made->version : "another tool");
  if (made) {
    out.line("options", made->options);
    out.line("input hash", made->input_hash);
    json = JsonObject()
               .add("version", made->version)
               .add("options", made->options)
               .add("input_hash", made->input_hash);
  }
  out.json.add("made_by", json);
}

void describe_field(const fs::path& path, Description& out) {
  const StoredField stored = read_field(path);
  out.warnings.add(stored.warnings);
  const Field& field = stored.field;
  const Grid& grid = field.grid;
  const Vec3d origin = grid.box.empty() ? grid.origin_world : grid.position(grid.box.low);
  const uint64_t active = count_active(field);
  const ValueRange range = active_range(field);
  const std::string hash = hash_of(field);

  out.text += fmt::format("{} field in {} format{}{}", field.is_signed ? "a signed" : "an unsigned",
                          format_name(stored.format), field.is_half ? ", rounded to float16" : "",
                          field.has_faces ? ", with closest faces" : "");
  if (!stored.grid_name.empty()) out.line("name", stored.grid_name);
  out.line("grid", fmt::format("{} samples from {}", dims_text(grid.dims()), point_text(origin)));
  out.line("voxel size", fmt::format("{}", grid.voxel_size));
  out.line("band", band_text(field.band));
  out.line("active voxels", std::to_string(active));
  out.line("range", fmt::format("{} to {}", range.low, range.high));
  out.line("hash", hash);
  out.json.add("kind", "field")
      .add("format", format_name(stored.format))
      .add("name", stored.grid_name.empty() ? std::nullopt : std::optional(stored.grid_name))
      .add("dims", grid.dims())
      .add("origin", origin)
      .add("voxel_size", grid.voxel_size)
      .add("inside_band", field.band.inside_voxels)
      .add("outside_band", field.band.outside_voxels)
      .add("signed", field.is_signed)
      .add("half", field.is_half)
      .add("closest_face", field.has_faces)
      .add("active_voxels", active)
      .add("range", std::vector<double>{range.low, range.high})
      .add("hash", hash);
  describe_provenance(stored.provenance, out);
}

class InfoCommand : public Command {
 public:
  void declare(Parser& parser) override {
    parser.arguments("FILE", inputs_, "Meshes, fields, or folders of them");
    parser.option("-r,--resolution", "N", "Of the bake that is estimated for a mesh (default: 256)",
                  [this](const std::string& text) {
                    options_.grid.resolution =
                        static_cast<int>(to_integer(text, 1, kMaxResolution));
                  });
    parser.option("--voxel-size", "S", "Likewise, in mesh units", [this](const std::string& text) {
      options_.grid.voxel_size = to_positive(text);
    });
    parser.excludes("--resolution", {"--voxel-size"});
  }

  Exit run(const Common& common) override {
    Exit code = Exit::kSuccess;
    for (const fs::path input : inputs_) {
      std::error_code unreadable;
      if (!fs::is_directory(input, unreadable)) {
        code = std::max(code, describe(input, common));
        continue;
      }
      FolderListing listing = list_files(input, is_known);
      if (listing.files.empty() && listing.errors.empty()) {
        listing.errors.emplace_back(Fault::kInput, Place{input.string()},
                                    "the folder holds no mesh and no field", "check the path");
      }
      for (const Error& error : listing.errors) code = std::max(code, report(input, error, common));
      for (const fs::path& file : listing.files) {
        if (!is_companion(input / file)) code = std::max(code, describe(input / file, common));
      }
    }
    return code;
  }

 private:
  static bool is_known(const fs::path& path) { return has_mesh_extension(path) || format_of(path); }

  static Exit report(const fs::path& path, const Error& error, const Common& common) {
    log_error(error);
    if (common.json) {
      print_json(
          JsonObject().add("input", path).add("status", "failed").add("error", error.what()));
    }
    return exit_of(error);
  }

  Exit describe(const fs::path& path, const Common& common) const {
    Description out;
    out.text = path.string() + ": ";
    out.json.add("input", path).add("status", "ok");
    try {
      if (has_mesh_extension(path)) {
        describe_mesh(path, options_, common.max_memory_bytes, out);
      } else {
        describe_field(path, out);
      }
    } catch (...) {
      return report(path, current_error(path.string()), common);
    }
    log_warnings(out.warnings, path.string());
    std::vector<std::string> warnings;
    for (const Warning& warning : out.warnings.all())
      warnings.push_back(warning.text(path.string()));
    if (common.json) {
      print_json(out.json.add("warnings", warnings).add("error", std::optional<std::string>()));
    } else {
      print_result(out.text);
    }
    return Exit::kSuccess;
  }

  std::vector<std::string> inputs_;
  BakeOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace sdfbake
