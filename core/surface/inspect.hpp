// What is wrong with a mesh, as far as signs are concerned.
#pragma once

#include <cstdint>

#include "core/mesh/mesh.hpp"
#include "core/repair/defects.hpp"

namespace sdfbake {

struct Inspection {
  Defects defects;
  uint64_t buried = 0;  // triangles with inside on both sides, wholly or in part
};

// Runs the repairs and the search for buried faces, at the default resolution's precision.
Inspection inspect(TriangleMesh mesh);

}  // namespace sdfbake
