// --union: surface with inside on both sides does not count.
#pragma once

#include "core/repair/repair.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// With `unite`, cuts the buried parts out of the measured triangles. Either way, cuts out the parts
// of the hole caps (from `first_fill` on) with outside on both sides: the middle of a ring-shaped
// hole is capped twice, and is not surface. `faces` has to be filled in.
void keep_exposed(Surface& surface, size_t first_fill, bool unite);

// How many of the triangles are buried, wholly or in part.
uint64_t count_buried(Points points, Triangles triangles, Triangles closed, const CapTree& caps);

}  // namespace sdfbake
