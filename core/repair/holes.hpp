// --fill-holes: triangles that close a mesh and are fit to show in its field.
#pragma once

#include "core/repair/boundary.hpp"

namespace sdfbake {

// Cracks and T-junctions are zipped up with slivers first; capping their two sides as holes would
// cancel the very faces that they part. Each loop that is left then gets a cap.
std::vector<Triangle> fill_boundary(Points points, std::vector<OpenEdge> boundary);

}  // namespace sdfbake
