// An edge is plain if just two triangles have it, they run along it opposite ways, and they are no
// twins. Nearly all of a dense mesh's are, and no repair has to look at them.
#pragma once

#include <span>

#include "core/geometry/vector.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

// Each has an entry for each triangle.
struct PlainEdges {
  Buffer<uint8_t> sides;  // bit k: the edge from corner k to the next is known to be plain
  // How far back the first triangle is that such edges join it to.
  Buffer<uint16_t> back_to_first;
};

// Finds those whose triangles are close together in the list. Which they are depends on the thread
// count. No triangle may repeat a corner.
PlainEdges find_plain_edges(size_t points, std::span<const Triangle> triangles);

}  // namespace sdfbake
