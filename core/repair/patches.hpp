// Repair 3: a patch, the triangles joined by edges that exactly two of them share, faces one way.
#pragma once

#include "core/repair/edges.hpp"

namespace sdfbake {

struct Patches {
  Buffer<uint32_t> of_triangle;  // numbered in order of their first triangles
  uint32_t count = 0;
  uint64_t reversed = 0;  // triangles that were turned
  uint64_t unorientable = 0;
  bool surely_closed = false;  // every edge has two triangles that run it opposite ways
};

// Turns each patch the way that most of its area faces. On a tie its first triangle decides; a
// patch that cannot be oriented stays as it is.
Patches orient_patches(Points points, std::span<Triangle> triangles, const Edges& edges);

// Turns nothing.
Patches find_patches(Triangles triangles, const Edges& edges);

}  // namespace sdfbake
