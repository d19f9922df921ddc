// Welds a mesh whose triangles all miss their neighbours a little. Zipping so many cracks would
// take five slivers for each triangle, which all cut each other.
#pragma once

#include "core/repair/edges.hpp"

namespace sdfbake {

// Corners that meet across cracks become one new point, where their triangles' planes meet. If
// cracks are few, it changes nothing and returns false.
bool weld_soup(Buffer<Vec3d>& points, std::span<Triangle> triangles, const Edges& edges);

}  // namespace sdfbake
