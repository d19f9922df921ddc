// An OBJ's faces, through tinyobjloader's callbacks.
#pragma once

#include <string_view>

#include "io/mesh/mesh_builder.hpp"

namespace sdfbake::mesh_io {

// Writes the chunk's faces to the part of the mesh that follows `before`. All the file's points
// must be in the mesh already.
void read_obj_faces(const Input& input, std::string_view chunk, const Counts& before,
                    TriangleMesh& mesh);

}  // namespace sdfbake::mesh_io
