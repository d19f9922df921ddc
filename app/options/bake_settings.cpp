#include "app/options/bake_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "api/options/values.hpp"
#include "app/batch/folders.hpp"
#include "core/support/text.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using Text = const std::string&;

[[noreturn]] void refuse(const std::string& cause, const std::string& remedy = {}) {
  throw Error(Fault::kUsage, {}, cause, remedy);
}

void set_share(Shard& shard, Text text) {
  const std::vector<std::string_view> parts = split(text, '/', 2);
  const int64_t count = to_integer(parts[1], 1, INT_MAX);
  shard.index = static_cast<size_t>(to_integer(parts[0], 0, count - 1));
  shard.count = static_cast<size_t>(count);
}

FieldFormat to_format(Text text) {
  const std::optional<FieldFormat> format = format_named(text);
  if (!format) refuse("expected one of " + format_names());
  return *format;
}

std::string to_pattern(Text text) {
  if (text.empty()) refuse("expected a pattern, such as '*.fbx'");
  return text;
}

}  // namespace

void declare_picking(Parser& parser, Picking& picking) {
  parser.heading("Input");
  parser.repeated("--include", "PATTERN", "In folders, take what matches; '*' takes every format",
                  [&picking](Text text) { picking.include.push_back(to_pattern(text)); });
  parser.repeated("--exclude", "PATTERN", "In folders, leave out what matches",
                  [&picking](Text text) { picking.exclude.push_back(to_pattern(text)); });
  parser.rows(picking.read);
}

void declare_sharing(Parser& parser, bool& skip_unchanged, Shard& shard) {
  parser.flag("--skip-unchanged", skip_unchanged,
              "Skip inputs whose outputs are up to date, by content");
  parser.option("--shard", "I/N", "Take share I (from 0) of N of the inputs",
                [&shard](Text text) { set_share(shard, text); });
  parser.option("--shard-by", "order|name",
                "Deal the inputs out in turn (default), or by their names",
                [&shard](Text text) { shard.by_name = to_choice(text, {"order", "name"}) == 1; });
  parser.needs("--shard-by", {"--shard"});
}

void declare_bake_rows(Parser& parser, BakeOptions& options, Text heading,
                       const std::function<bool(OptionRow<BakeOptions>&)>& adapt) {
  for (OptionRow<BakeOptions> row : option_rows<BakeOptions>()) {
    if (row.heading != heading || !adapt(row)) continue;
    parser.option(row.names, row.value.placeholder, row.help,
                  [&options, set = row.value.set](Text text) { set(options, text); });
    parser.excludes(row.name(), row.rules.excludes);
    if (!row.rules.needs.empty()) parser.needs(row.name(), row.rules.needs);
  }
}

std::string pick_format(Text output, const std::optional<std::string>& given,
                        const std::vector<std::string>& formats) {
  if (output == "-")
    refuse("the output cannot go to standard output", "give -o a file or a folder");
  if (names_a_folder(output)) return given.value_or(formats[0]);
  std::string format = lower_case(fs::path(output).extension().string().substr(1));
  if (std::ranges::find(formats, format) == formats.end()) {
    const std::string others =
        formats.size() == 1
            ? "not"
            : fmt::format("none of {} or", fmt::join(formats.begin(), formats.end() - 1, ", "));
    refuse(fmt::format("--output '{}': the extension is {} {}", output, others, formats.back()),
           "change it, or end a folder's name with /");
  }
  if (given && given != format) {
    refuse(fmt::format("--output '{}' is not a file of --format {}", output, *given),
           "leave out --format: the extension picks it");
  }
  return format;
}

void BakeArguments::declare(Parser& parser) {
  parser.arguments("INPUT", given_.inputs,
                   "Meshes (" + mesh_format_names(", ") + "), or folders of them");
  declare_picking(parser, given_.picking);
  parser.heading("Output");
  parser.option("-o,--output", "PATH", "A file or a folder (default: beside the input)",
                [this](Text text) { output_ = to_path(text); });
  parser.option("--format", "FORMAT", format_names() + " (default: vdb)",
                [this](Text text) { format_ = to_format(text); });
  for (const char* heading : {"Output", "Placing", "Grid", "Field", "Running"}) {
    parser.heading(heading);
    parser.rows(given_.backend);
    parser.rows(bake_);
    parser.rows(write_);
  }
  declare_sharing(parser, given_.skip_unchanged, given_.shard);
}

BakeSettings BakeArguments::settings() const {
  BakeSettings settings = given_;
  settings.destination = destination();
  settings.storage = storage_of(write_, settings.destination.format, bake_.half);
  settings.recipe = recipe_of(bake_);
  return settings;
}

BakeSettings BakeArguments::settings_without_output() const {
  BakeArguments arguments = *this;
  if (!format_ && names_a_folder(output_)) {
    // Of the options that depend on a format, only this one changes the hash.
    arguments.write_ = {.quantize = write_.quantize};
    if (write_.quantize) arguments.format_ = FieldFormat::kKtx2;
  }
  return arguments.settings();
}

Destination BakeArguments::destination() const {
  if (output_ == "-") refuse("a field cannot go to standard output", "give -o a file or a folder");
  const std::vector<std::string>& inputs = given_.inputs;
  if (output_.empty() && inputs.size() == 2 && format_of(inputs[1]) && !names_a_folder(inputs[1])) {
    refuse(fmt::format("'{}' is given as an input, but is a field's name", inputs[1]),
           "put -o before the output");
  }
  const bool is_file = !names_a_folder(output_);
  const FieldFormat format = is_file ? output_format(output_) : format_.value_or(FieldFormat::kVdb);
  if (format_ && format_ != format) {
    refuse(
        fmt::format("--output '{}' is not a file of --format {}", output_, format_name(*format_)),
        "leave out --format: the extension picks it");
  }
  return {output_, is_file, format, bake_.closest_face};
}

}  // namespace sdfbake
