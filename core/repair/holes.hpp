// --fill-holes: triangles that close a mesh and are fit to show in its field.
#pragma once

#include "core/repair/boundary.hpp"

namespace sdfbake {

// Cracks and T-junctions are zipped up with slivers first; capping their two sides as holes would
// cancel the very faces that they part. Each loop that is left then gets a cap.
std::vector<Triangle> fill_boundary(Points points, const std::vector<OpenEdge>& boundary);

// The first step alone, for gaps of at most `widest` voxels. Returns the edges that stay open.
std::vector<OpenEdge> zip_cracks(Points points, const std::vector<OpenEdge>& boundary,
                                 double widest, std::vector<Triangle>& fills);

// The second, for one loop. `cap` has room for two triangles fewer than the loop has corners.
void cap_loop(Points points, std::span<const uint32_t> loop, std::span<Triangle> cap);

}  // namespace sdfbake
