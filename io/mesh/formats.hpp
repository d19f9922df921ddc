// The readers. Each format also says whether a file starts as its files do.
#pragma once

#include <string_view>

#include "core/mesh/mesh.hpp"
#include "io/mesh/input.hpp"

namespace sdfbake::mesh_io {

bool looks_like_obj(std::string_view bytes);
TriangleMesh read_obj(const Input& input);

bool looks_like_stl(std::string_view bytes);
TriangleMesh read_stl(const Input& input);

bool looks_like_ply(std::string_view bytes);
TriangleMesh read_ply(const Input& input);

bool looks_like_glb(std::string_view bytes);
TriangleMesh read_glb(const Input& input);

}  // namespace sdfbake::mesh_io
