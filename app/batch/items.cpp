#include "app/batch/items.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "app/batch/folders.hpp"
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
  return output.replace_extension(format_name(destination->format));
}

// Says so if the folder has meshes that cannot be read, which would else go missing unnoticed.
FolderListing list_meshes(const fs::path& folder) {
  FolderListing listing = list_files(folder, [](const fs::path& path) {
    return has_mesh_extension(path) || has_foreign_mesh_extension(path);
  });
  const auto foreign = std::ranges::find_if(listing.files, has_foreign_mesh_extension);
  if (foreign == listing.files.end()) return listing;
  const std::string example = *foreign;
  const size_t count = std::erase_if(listing.files, has_foreign_mesh_extension);
  log_info(fmt::format("{}: passed over {} that sdfbake does not read, such as {}; it reads {}",
                       folder.string(), counted(count, "file in a format", "files in formats"),
                       example, mesh_format_names(" and ")));
  return listing;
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
                                  const std::optional<Destination>& destination) {
  std::vector<BatchItem> items;
  std::vector<BatchItem> empty_folders;
  for (const std::string& name : inputs) {
    if (name.empty()) throw Error(Fault::kUsage, {}, "an input's name is empty");
    const fs::path input = name;
    if (destination && destination->is_file && (is_folder(input) || inputs.size() > 1)) {
      throw Error(Fault::kUsage, {destination->path.string()},
                  "one file holds only one mesh's field",
                  "for a folder or several inputs, give -o a folder and pick the --format");
    }
    if (!is_folder(input)) {
      items.push_back({input, output_of(input, input.filename(), destination)});
      continue;
    }
    const FolderListing listing = list_meshes(input);
    for (const fs::path& file : listing.files) {
      items.push_back({input / file, output_of(input / file, file, destination)});
    }
    for (const Error& error : listing.errors) items.push_back({error.place().file, {}, error});
    if (listing.files.empty() && listing.errors.empty()) {
      empty_folders.push_back({input,
                               {},
                               Error(Fault::kInput, {name}, "no meshes in this folder",
                                     "sdfbake reads " + mesh_format_names(" and ") + " files")});
    }
  }
  // An empty folder beside others, as `assets/*` may well name, is no failure.
  if (items.empty()) return empty_folders;
  for (const BatchItem& folder : empty_folders) log_info(folder.error->what());
  drop_repeats(items);
  return items;
}

void refuse_clashes(const std::vector<BatchItem>& items, const Destination& destination,
                    const fs::path& like) {
  std::unordered_map<std::string, fs::path> inputs;
  for (const BatchItem& item : items) inputs.emplace(resolved(item.input), item.input);
  if (!like.empty()) inputs.emplace(resolved(like), like);

  std::unordered_map<std::string, const BatchItem*> writers;
  for (const BatchItem& item : items) {
    if (item.output.empty()) continue;
    for (const fs::path& file : files_of(item.output, destination.format, destination.has_faces)) {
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
                    "rename one, or bake them to different folders");
      }
    }
  }
}

std::vector<BatchItem> take_shard(std::vector<BatchItem> items, Shard shard) {
  std::vector<BatchItem> share;
  for (size_t i = shard.index; i < items.size(); i += shard.count) {
    share.push_back(std::move(items[i]));
  }
  return share;
}

}  // namespace sdfbake
