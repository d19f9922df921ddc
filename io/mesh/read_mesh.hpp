// Reads a mesh in any of the formats that sdfbake knows.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/mesh/mesh.hpp"
#include "core/support/buffer.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

// "OBJ, STL and PLY", with `last_separator` in place of " and ".
std::string mesh_format_names(std::string_view last_separator);

// Whether the extension is a mesh format's, in any letter case.
bool has_mesh_extension(const std::filesystem::path& path);

// Whether it is that of a common 3D format that sdfbake does not read.
bool has_foreign_mesh_extension(const std::filesystem::path& path);

// A copy of the file's bytes, so that nothing done to the file later can matter. Throws an input
// Error if it cannot be read or changes meanwhile, and a machine Error if it is too large.
Buffer<char> load_file(const std::filesystem::path& path);

// `name` is the file's, for messages and for its extension. Throws an input Error for a broken
// file, and a machine Error if the mesh would take more memory than the scope allows.
TriangleMesh parse_mesh(std::string_view bytes, const std::string& name, Warnings& warnings);

// The same checks for arrays in memory: three coordinates a point, and three indices a triangle.
// T is float or double.
template <class T>
TriangleMesh copy_mesh(std::span<const T> coordinates, std::span<const uint32_t> indices,
                       Warnings& warnings);

}  // namespace sdfbake
