#include "api/options/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "api/options/rules.hpp"
#include "api/options/table.hpp"
#include "core/plan/options.hpp"

namespace sdfbake {
namespace {

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy) {
  throw Error(Fault::kUsage, {}, cause, remedy);
}

// Reads each option back from its own text, so that it meets the checks that typed ones do.
template <class Options>
Options as_if_typed(const Options& options) {
  const std::vector<OptionRow<Options>>& rows = option_rows<Options>();
  std::map<std::string, std::string> texts;
  for (const OptionRow<Options>& row : rows) {
    if (const auto text = row.value.text(options)) texts.emplace(row.name(), *text);
  }
  const auto is_given = [&](const std::string& name) { return texts.contains(name); };
  for (const OptionRow<Options>& row : rows) {
    const auto other = std::ranges::find_if(row.rules.excludes, is_given);
    if (is_given(row.name()) && other != row.rules.excludes.end())
      refuse_together(row.name(), *other);
  }
  Options typed;
  for (const OptionRow<Options>& row : rows) {
    if (!is_given(row.name())) continue;
    if (!row.rules.needs.empty() && std::ranges::none_of(row.rules.needs, is_given)) {
      refuse_without(row.name(), row.rules.needs);
    }
    take_value(row.name(), texts[row.name()],
               [&](const std::string& text) { row.value.set(typed, text); });
  }
  return typed;
}

// What the table cannot say: rules that depend on values.
void check_values_together(const BakeOptions& options) {
  const GridOptions& grid = options.grid;
  const int padding = grid.padding.value_or(kDefaultPadding);
  const auto fit = dims_to_fit(grid);
  if (fit && std::ranges::min(*fit) < 2 * padding + 2) {
    const std::string given =
        grid.fit ? fmt::to_string(*grid.fit) : fmt::to_string(fmt::join(*fit, ","));
    refuse(fmt::format("--fit {} leaves no room inside a padding of {}", given, padding),
           fmt::format("use --fit {} or more, or less --padding", 2 * padding + 2));
  }
  if (grid.tight && grid.fit_dims) refuse_together("--tight", "--fit NX,NY,NZ");
  if (options.normalize == Normalize::kGrid && !fit) refuse_without("--normalize grid", {"--fit"});
  const std::optional<double> offset = options.offset ? options.offset : options.offset_voxels;
  if (options.is_unsigned && offset && *offset <= 0) {
    refuse("with --unsigned, the offset is half a shell's thickness", "make it positive");
  }
  if (options.is_unsigned && options.inside_band && !offset) {
    refuse("an --unsigned field has no inside for --inside-band",
           "use --band, or make a shell with --offset");
  }
}

// The bands and the box come from the other field, unless the user gave them.
void copy_layout(const std::filesystem::path& like, Recipe& recipe) {
  BakeOptions& options = recipe.options;
  const FieldLayout layout = read_layout(like);
  recipe.like = layout.grid;
  // A field with no outside band fills its box, whatever format holds it.
  const bool fills_box = is_dense(format_of(like).value_or(FieldFormat::kVdb)) ||
                         (layout.band.outside_voxels == kNoLimit &&
                          options.outside_band.value_or(kNoLimit) == kNoLimit);
  if (!fills_box || options.grid.bounds_world) recipe.like->box = IndexBox::none();
  if (!options.inside_band && !options.outside_band) options.band_units = Units::kVoxels;
  const double unit = options.band_units == Units::kWorld ? layout.grid.voxel_size : 1;
  const bool has_bands = options.outside_band && (options.inside_band || options.is_unsigned);
  if (layout.band.outside_voxels == 0 && !has_bands) {
    throw Error(Fault::kInput, {like.string()},
                "its background is 0, as a fog volume's is, so it has no band to copy",
                "give one with --band");
  }
  if (!options.inside_band) options.inside_band = layout.band.inside_voxels * unit;
  if (!options.outside_band) options.outside_band = layout.band.outside_voxels * unit;
}

}  // namespace

Recipe recipe_of(const BakeOptions& options) {
  if (options.grid.fit && options.grid.fit_dims) refuse_together("--fit N", "--fit NX,NY,NZ");
  const BakeOptions typed = as_if_typed(options);
  check_values_together(typed);
  Recipe recipe = {with_bands_by_side(typed), {}};
  if (typed.grid.like) copy_layout(*typed.grid.like, recipe);
  return recipe;
}

Storage storage_of(const WriteOptions& options, FieldFormat format, bool half) {
  const auto [name, compression, quantize, tiles] = as_if_typed(options);
  if (format == FieldFormat::kExr && compression == Compression::kBlosc) {
    refuse("exr files are not compressed with Blosc", "use --compression zip, or write vdb");
  }
  if (format != FieldFormat::kVdb && format != FieldFormat::kExr && compression &&
      compression != Compression::kNone) {
    refuse(fmt::format("{} files are not compressed", format_name(format)),
           "leave out --compression, or write vdb");
  }
  if (quantize && half) refuse_together("--quantize", "--half");
  if (quantize && format != FieldFormat::kKtx2 && format != FieldFormat::kDds) {
    refuse(fmt::format("{} files hold no normalised integers", format_name(format)),
           "leave out --quantize, or write ktx2 or dds");
  }
  if (tiles && format != FieldFormat::kExr) {
    refuse(fmt::format("{} files have no tiles", format_name(format)),
           "leave out --tiles, or write exr");
  }
  return {format,           half, name, compression.value_or(Compression::kBlosc), quantize,
          tiles.value_or(1)};
}

ReadOptions checked_reading(const ReadOptions& options) { return as_if_typed(options); }

ContextOptions checked_context(const ContextOptions& options) { return as_if_typed(options); }

FieldFormat output_format(const std::filesystem::path& output) {
  const std::optional<FieldFormat> format = format_of(output);
  if (!format) {
    refuse(
        fmt::format("--output '{}': the extension is none of {}", output.string(), format_names()),
        "use one of those, or end a folder's name with /");
  }
  return *format;
}

}  // namespace sdfbake
