// Turns the inputs on a command line into a list of meshes, each with the place of its output.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/batch/folders.hpp"
#include "core/support/error.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

struct Destination {
  std::filesystem::path path;  // empty for beside each input
  bool is_file = false;
  FieldFormat format = FieldFormat::kVdb;
  bool has_faces = false;
  std::string extension = {};  // such as "ply", where the outputs are not fields
};

struct BatchItem {
  std::filesystem::path input;
  std::filesystem::path output = {};  // empty if nothing is to be written
  std::optional<Error> error = {};    // for a folder that gave no meshes: why
  std::filesystem::path root =
      {};  // under which the input may refer to files; empty for its own folder
  bool is_from_folder = false;
  std::filesystem::path name = {};  // its path below the input folder, or else its file's name
};

// The inputs in their order, with each folder's meshes in its place. A mesh that is reached twice
// for one output is listed once.
std::vector<BatchItem> list_items(const std::vector<std::string>& inputs,
                                  const std::optional<Destination>& destination,
                                  const Picking& picking = {});

// Throws a usage Error if two items would write one file, or one would overwrite an input, one of
// `others`, or a picture that has its mesh's name.
void refuse_clashes(const std::vector<BatchItem>& items, const Destination& destination,
                    const std::vector<std::filesystem::path>& others);

struct Shard {
  size_t index = 0;
  size_t count = 1;
  bool by_name = false;
};

// Items are dealt out in turn, so that a folder of large meshes is spread over all shards. By name,
// each goes by the XXH64 of its own name, whatever the others are. That recipe never changes.
std::vector<BatchItem> take_shard(std::vector<BatchItem> items, Shard shard);

}  // namespace sdfbake
