// Everything in a VDB file but its trees: the header, and each grid's descriptor and metadata.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/field/lattice.hpp"
#include "io/file/buffered_cursor.hpp"

namespace sdfbake {

struct VdbGrid {
  std::string key;         // the descriptor's name, which no other grid has
  std::string parent_key;  // of the grid whose tree this one shares; empty if it has its own
  std::string value_type;  // such as "float" or "vec3s"
  bool saved_as_half;      // its nodes' lists of values are float16, whatever its type
  uint32_t compression;
  uint64_t metadata_offset;
  uint64_t transform_offset;           // the tree follows the transform
  std::optional<uint64_t> end_offset;  // a file that was streamed does not tell
  bool is_of_later_format;

  std::string name;
  std::string record;  // empty if there is none
  bool is_level_set;
};

struct VdbOutline {
  std::string uuid;
  std::vector<VdbGrid> grids;
};

// The version of the file's format. Fails if it is no VDB file, or too old a one.
uint32_t read_vdb_version(const InputFile& file);

// Fails if the file is shorter than its grids say.
VdbOutline read_vdb_outline(const InputFile& file);

// Steps over a transform. Empty for a frustum.
std::optional<AffineMap> get_vdb_transform(BufferedCursor& cursor);

[[noreturn]] void fail_damaged_vdb(const InputFile& file, std::string_view what);

}  // namespace sdfbake
