#include "app/options/bake_settings.hpp"

#include <fmt/core.h>

#include <climits>

#include "app/options/values.hpp"
#include "app/provenance.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

constexpr auto kBackends = std::to_array<Named<BackendKind>>({
    {"auto", BackendKind::kAuto},
    {"cuda", BackendKind::kCuda},
    {"cpu", BackendKind::kCpu},
    {"reference", BackendKind::kReference},
});
constexpr auto kUnits =
    std::to_array<Named<Units>>({{"voxels", Units::kVoxels}, {"world", Units::kWorld}});

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy = {}) {
  throw Error(Fault::kUsage, {}, cause, remedy);
}

Shard to_shard(Text text) {
  const std::vector<std::string_view> parts = split(text, '/', 2);
  const int64_t count = to_integer(parts[1], 1, INT_MAX);
  return {static_cast<size_t>(to_integer(parts[0], 0, count - 1)), static_cast<size_t>(count)};
}

FieldFormat to_format(Text text) {
  const std::optional<FieldFormat> format = format_named(text);
  if (!format) refuse("expected one of " + format_names());
  return *format;
}

bool names_a_folder(const fs::path& path) {
  std::error_code unknown;
  return !path.has_extension() || fs::is_directory(path, unknown);
}

// The bands and the box come from the other field, unless the user gave them.
void copy_layout(const fs::path& like, BakeOptions& options) {
  const FieldLayout layout = read_layout(like);
  options.grid.like = layout.grid;
  // A field with no outside band fills its box, whatever format holds it.
  const bool fills_box = is_dense(format_of(like).value_or(FieldFormat::kVdb)) ||
                         (layout.band.outside_voxels == kNoLimit &&
                          options.outside_band.value_or(kNoLimit) == kNoLimit);
  if (!fills_box || options.grid.bounds_world) options.grid.like->box = IndexBox::none();
  if (!options.inside_band && !options.outside_band) options.band_units = Units::kVoxels;
  const double unit = options.band_units == Units::kWorld ? layout.grid.voxel_size : 1;
  if (!options.inside_band) options.inside_band = layout.band.inside_voxels * unit;
  if (!options.outside_band) options.outside_band = layout.band.outside_voxels * unit;
}

}  // namespace

void BakeArguments::declare(Parser& parser) {
  parser.arguments("INPUT", given_.inputs,
                   "Meshes (" + mesh_format_names(", ") + "), or folders of them");
  declare_output(parser);
  declare_grid(parser);
  declare_field(parser);
  declare_running(parser);
}

void BakeArguments::declare_output(Parser& parser) {
  parser.heading("Output");
  parser.option("-o,--output", "PATH", "A file or a folder (default: beside the input)",
                [this](Text text) { output_ = to_path(text); });
  parser.option("--format", "FORMAT", format_names() + " (default: vdb)",
                [this](Text text) { format_ = to_format(text); });
  parser.flag("--half", given_.storage.half, "Store float16 values");
  parser.option("--name", "NAME", "The grid's name in VDB and NanoVDB (default: surface)",
                [this](Text text) {
                  if (text.empty()) refuse("expected a name");
                  given_.storage.grid_name = text;
                });
  parser.option("--compression", "KIND", "For VDB: blosc (default), zip or none",
                [this](Text text) { compression_ = to_named(text, kCompressions); });
}

void BakeArguments::declare_grid(Parser& parser) {
  GridOptions& grid = given_.options.grid;
  parser.heading("Grid");
  parser.option("-r,--resolution", "N", "Voxels along the mesh's longest side (default: 256)",
                [&](Text text) { grid.resolution = to_integer(text, 1, kMaxResolution); });
  parser.option("--voxel-size", "S", "The voxel size in mesh units",
                [&](Text text) { grid.voxel_size = to_positive(text); });
  parser.option("--fit", "N", "Exactly N x N x N samples, centred on the mesh",
                [&](Text text) { grid.fit = to_integer(text, 2, kMaxResolution); });
  parser.option("--padding", "P", "Voxels around the mesh with --fit or --full (default: 3)",
                [&](Text text) { grid.padding = to_integer(text, 0, kMaxResolution); });
  parser.option("--origin", "X,Y,Z", "The first sample's position",
                [&](Text text) { grid.origin_world = to_point(text); });
  parser.option("--dims", "NX,NY,NZ", "The number of samples, from --origin",
                [&](Text text) { grid.dims = to_dims(text); });
  parser.option("--like", "FIELD", "Take the grid, box and bands of this field",
                [this](Text text) { given_.like = to_path(text); });
  parser.option("--bounds", "X0,Y0,Z0,X1,Y1,Z1", "Only the samples in this box",
                [&](Text text) { grid.bounds_world = to_bounds(text); });
  parser.option("--scale", "S", "Multiply the coordinates first", [this](Text text) {
    given_.options.scale = to_number(text);
    if (given_.options.scale == 0) refuse("expected a number other than 0");
  });

  parser.excludes("--like", {"--resolution", "--voxel-size", "--fit", "--origin", "--dims"});
  parser.excludes("--fit", {"--resolution", "--voxel-size", "--origin", "--dims", "--bounds"});
  parser.excludes("--resolution", {"--voxel-size", "--origin", "--dims"});
  parser.excludes("--dims", {"--bounds"});
  parser.excludes("--padding", {"--dims", "--bounds"});
  parser.needs("--dims", {"--origin"});
  parser.needs("--origin", {"--voxel-size"});
  parser.needs("--padding", {"--fit", "--full"});
}

void BakeArguments::declare_field(Parser& parser) {
  BakeOptions& options = given_.options;
  parser.heading("Field");
  parser.option("--band", "W", "The band's half width (default: 3 voxels)",
                [this](Text text) { band_ = to_positive(text); });
  parser.option(
      "--inside-band", "W|full", "The width inside; full fills the interior",
      [&](Text text) { options.inside_band = text == "full" ? kNoLimit : to_positive(text); });
  parser.option("--outside-band", "W", "The width outside",
                [&](Text text) { options.outside_band = to_positive(text); });
  parser.option("--band-units", "voxels|world", "The unit of the three bands (default: voxels)",
                [&](Text text) { options.band_units = to_named(text, kUnits); });
  parser.flag("--full", full_, "No band: exact distances throughout the box");
  parser.flag("--unsigned", options.is_unsigned, "Distances without a sign");
  parser.option("--offset", "D", "Subtract D mesh units; with --unsigned, make a shell",
                [this](Text text) { offset_ = to_number(text); });
  parser.option("--offset-voxels", "D", "The same, in voxels", [this](Text text) {
    offset_ = to_number(text);
    given_.options.offset_units = Units::kVoxels;
  });
  parser.flag("--union", options.unite, "Leave out surface that is buried inside");
  parser.flag("--fill-holes", options.fill_holes, "Cap the mesh's holes first");
  parser.flag("--closest-face", options.closest_face, "Also write each sample's nearest face");

  parser.excludes("--full", {"--band", "--inside-band", "--outside-band", "--band-units"});
  parser.excludes("--offset", {"--offset-voxels"});
  parser.excludes("--unsigned", {"--union"});
}

void BakeArguments::declare_running(Parser& parser) {
  BackendSettings& backend = given_.backend;
  parser.heading("Running");
  parser.option("--backend", "NAME", "auto (default), cuda, cpu or reference",
                [&](Text text) { backend.kind = to_named(text, kBackends); });
  parser.option("--device", "N", "The GPU's number in `sdfbake devices` (default: 0)",
                [&](Text text) { backend.cuda.device = to_integer(text, 0, INT_MAX); });
  parser.option("--max-device-memory", "SIZE", "Take at most this much of the GPU's memory",
                [&](Text text) { backend.cuda.max_memory_bytes = to_bytes(text); });
  parser.flag("--strict", given_.strict, "A warning about the input is an error");
  parser.flag("--skip-unchanged", given_.skip_unchanged,
              "Skip inputs whose outputs are up to date, by content");
  parser.option("--shard", "I/N", "Take share I (from 0) of N of the inputs",
                [this](Text text) { given_.shard = to_shard(text); });
}

BakeSettings BakeArguments::settle() const {
  BakeSettings settings = given_;
  settle_output(settings);
  settle_field(settings);
  return settings;
}

void BakeArguments::settle_output(BakeSettings& settings) const {
  if (output_ == "-") refuse("a field cannot go to standard output", "give -o a file or a folder");
  const std::vector<std::string>& inputs = settings.inputs;
  if (output_.empty() && inputs.size() == 2 && format_of(inputs[1]) && !names_a_folder(inputs[1])) {
    refuse(fmt::format("'{}' is given as an input, but is a field's name", inputs[1]),
           "put -o before the output");
  }
  std::optional<FieldFormat> format = format_;
  const bool is_file = !names_a_folder(output_);
  if (is_file) {
    format = format_of(output_);
    if (!format) {
      refuse(fmt::format("--output '{}': the extension is none of {}", output_, format_names()),
             "use one of those, or end a folder's name with /");
    }
    if (format_ && format_ != format) {
      refuse(
          fmt::format("--output '{}' is not a file of --format {}", output_, format_name(*format_)),
          "leave out --format: the extension picks it");
    }
  }
  Storage& storage = settings.storage;
  storage.format = format.value_or(storage.format);
  storage.compression = compression_.value_or(storage.compression);
  if (storage.format != FieldFormat::kVdb && compression_ && compression_ != Compression::kNone) {
    refuse(fmt::format("{} files are not compressed", format_name(storage.format)),
           "leave out --compression, or write vdb");
  }
  settings.destination = {output_, is_file, storage.format, settings.options.closest_face};
}

void BakeArguments::settle_field(BakeSettings& settings) const {
  BakeOptions& options = settings.options;
  const GridOptions& grid = options.grid;
  if (grid.fit && *grid.fit < 2 * grid.padding + 2) {
    refuse(fmt::format("--fit {} leaves no room inside a padding of {}", *grid.fit, grid.padding),
           fmt::format("use --fit {} or more, or less --padding", 2 * grid.padding + 2));
  }
  if (options.is_unsigned && offset_ && *offset_ <= 0) {
    refuse("with --unsigned, the offset is half a shell's thickness", "make it positive");
  }
  if (options.is_unsigned && options.inside_band && !offset_) {
    refuse("an --unsigned field has no inside for --inside-band",
           "use --band, or make a shell with --offset");
  }
  options.offset = offset_.value_or(0);
  for (std::optional<double>* side : {&options.inside_band, &options.outside_band}) {
    if (!*side) *side = full_ ? kNoLimit : band_;
  }
  if (!settings.like.empty()) copy_layout(settings.like, options);
}

}  // namespace sdfbake
