#include "app/commands/info_report.hpp"
#include "core/support/text.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {
namespace {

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

}  // namespace

void describe_field(const std::filesystem::path& path, Description& out) {
  const StoredField stored = read_field(path);
  out.warnings.add(stored.warnings);
  const SparseField& field = stored.field;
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

}  // namespace sdfbake
