#include "app/batch/items.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "api/sources.hpp"
#include "app/report/console.hpp"
#include "core/support/text.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

// One spelling for each file, whether or not it exists.
std::string resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path.lexically_normal() : real;
}

fs::path output_of(const fs::path& input, const fs::path& relative,
                   const std::optional<Destination>& destination) {
  if (!destination) return {};
  if (destination->is_file) return destination->path;
  fs::path output = destination->path.empty() ? input : destination->path / relative;
  const std::string& other = destination->extension;
  return output.replace_extension(other.empty() ? format_name(destination->format) : other);
}

// In `kit/*`, release 1.0.0 found nothing in kit/fbx, and baked kit/obj. That still has to work, so
// beside meshes that it read, the others give way if their output is not theirs alone.
void drop_newer_rivals(std::vector<BatchItem>& items) {
  const auto is_classic = [](const BatchItem& item) {
    return has_classic_mesh_extension(item.input);
  };
  if (std::ranges::none_of(items, is_classic)) return;
  std::map<fs::path, int> writers;
  for (const BatchItem& item : items) ++writers[item.output];
  const auto gives_way = [&](const BatchItem& item) {
    return item.is_from_folder && !item.output.empty() && has_mesh_extension(item.input) &&
           !is_classic(item) && writers[item.output] > 1;
  };
  const auto first = std::ranges::find_if(items, gives_way);
  if (first == items.end()) return;
  const std::string example = first->input;
  log_info(
      fmt::format("passed over {} whose output would be another's too, such as {}; "
                  "--include picks a format",
                  counted(std::erase_if(items, gives_way), "mesh", "meshes"), example));
}

// An artist's wall.dds beside wall.fbx is no earlier bake.
void refuse_to_replace_picture(const BatchItem& item) {
  std::error_code missing;
  if (is_bare_texture(item.output) && fs::exists(item.output, missing) &&
      fs::equivalent("." / item.output.parent_path(), "." / item.input.parent_path(), missing)) {
    throw Error(Fault::kUsage, {item.output},
                "this output would overwrite a texture that has no sidecar, and so is no field",
                "choose another output with -o, or remove the texture");
  }
}

std::string clash_remedy(const BatchItem& first, const BatchItem& second) {
  const std::string extension = first.input.extension();
  const bool differ_in_format = extension != second.input.extension();
  return first.is_from_folder && second.is_from_folder && differ_in_format
             ? fmt::format("pick a format, as with --include '*{}', or rename one", extension)
             : "rename one, or write them to different folders";
}

void drop_repeats(std::vector<BatchItem>& items) {
  if (items.size() < 2) return;
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(items, [&](const BatchItem& item) {
    return !item.output.empty() &&
           !seen.emplace(resolved(item.input), resolved(item.output)).second;
  });
}

}  // namespace

std::vector<BatchItem> list_items(const std::vector<std::string>& inputs,
                                  const std::optional<Destination>& destination,
                                  const Picking& picking) {
  std::vector<BatchItem> items;
  std::vector<BatchItem> empty_folders;
  for (const std::string& name : inputs) {
    if (name.empty()) throw Error(Fault::kUsage, {}, "an input's name is empty");
    const fs::path input = name;
    if (destination && destination->is_file && (is_folder(input) || inputs.size() > 1)) {
      throw Error(Fault::kUsage, {destination->path.string()},
                  "one file holds only one input's result",
                  "for a folder or several inputs, give -o a folder and pick the --format");
    }
    if (!is_folder(input)) {
      items.push_back({input,
                       output_of(input, input.filename(), destination),
                       {},
                       reference_root({}, picking.read),
                       false,
                       input.filename()});
      continue;
    }
    const FolderListing listing = list_inputs(input, picking);
    const fs::path root = reference_root(input, picking.read);
    for (const fs::path& file : listing.files) {
      items.push_back(
          {input / file, output_of(input / file, file, destination), {}, root, true, file});
    }
    for (const Error& error : listing.errors) {
      const fs::path place = error.place().file;
      items.push_back({.input = place, .error = error, .name = place.lexically_relative(input)});
    }
    if (listing.files.empty() && listing.errors.empty()) {
      empty_folders.push_back({input, {}, no_inputs_in(input, picking)});
    }
  }
  // An empty folder beside others, as `assets/*` may well name, is no failure.
  if (items.empty()) return empty_folders;
  for (const BatchItem& folder : empty_folders) log_info(folder.error->what());
  drop_repeats(items);
  if (picking.include.empty()) drop_newer_rivals(items);
  return items;
}

void refuse_clashes(const std::vector<BatchItem>& items, const Destination& destination,
                    const std::vector<fs::path>& others) {
  std::unordered_map<std::string, fs::path> inputs;
  for (const BatchItem& item : items) inputs.emplace(resolved(item.input), item.input);
  for (const fs::path& other : others) {
    if (!other.empty()) inputs.emplace(resolved(other), other);
  }

  std::unordered_map<std::string, const BatchItem*> writers;
  for (const BatchItem& item : items) {
    if (item.output.empty()) continue;
    if (!destination.is_file) refuse_to_replace_picture(item);
    for (const fs::path& file :
         destination.extension.empty()
             ? files_of(item.output, destination.format, destination.has_faces)
             : std::vector{item.output}) {
      const std::string real = resolved(file);
      if (const auto input = inputs.find(real); input != inputs.end()) {
        throw Error(Fault::kUsage, {file.string()},
                    "this output would overwrite the input " + input->second.string(),
                    "choose another output with -o");
      }
      if (const auto [writer, is_new] = writers.emplace(real, &item); !is_new) {
        throw Error(Fault::kUsage, {file.string()},
                    fmt::format("both {} and {} would write this output",
                                writer->second->input.string(), item.input.string()),
                    clash_remedy(*writer->second, item));
      }
    }
  }
}

std::vector<BatchItem> take_shard(std::vector<BatchItem> items, Shard shard) {
  std::vector<BatchItem> share;
  for (size_t i = 0; i < items.size(); ++i) {
    const std::string name = items[i].name.generic_string();
    const uint64_t number = shard.by_name ? XXH64(name.data(), name.size(), 0) : i;
    if (number % shard.count == shard.index) share.push_back(std::move(items[i]));
  }
  return share;
}

}  // namespace sdfbake
