// Finds the faces that --union would leave out, for `info`.
#pragma once

#include "core/repair/repair.hpp"

namespace sdfbake {

// How many of the triangles are buried, wholly or in part. The repair was for inspection.
uint64_t count_buried(Points points, Triangles triangles, const Repaired& repaired);

}  // namespace sdfbake
