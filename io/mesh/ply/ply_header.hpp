// The header of a PLY file: which elements follow, and what each of their records holds.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/mesh/input.hpp"
#include "io/mesh/parsing/binary.hpp"

namespace sdfbake::mesh_io {

struct PlyProperty {
  enum class Role { kX, kY, kZ, kCorners, kUnused };

  Role role;
  Scalar type;
  std::optional<Scalar> length_type;  // of a list
};

struct PlyElement {
  enum class Role { kVertices, kFaces, kStrips, kUnused };

  Role role;
  std::string_view name;  // lies in the file, so it gives the element's place
  uint64_t count;
  std::vector<PlyProperty> properties = {};
  size_t needed_properties = 0;  // those after these are all unused
};

struct PlyHeader {
  std::endian order = std::endian::little;
  std::vector<PlyElement> elements;
  std::string_view body;
};

// Whether the header says that binary data follows it.
bool is_binary_ply(std::string_view bytes);

// An element with a role has the properties that the role needs, each once.
PlyHeader read_ply_header(const Input& input);

}  // namespace sdfbake::mesh_io
