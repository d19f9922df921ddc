// Cuts polygons into triangles, the same way on every machine.
#pragma once

#include <cstdint>
#include <span>

#include "core/geometry/vector.hpp"

namespace sdfbake {

// Writes corners.size() - 2 triangles that run the polygon's way round and together have exactly
// its outline, whatever the polygon. A convex one is cut as a fan from its first corner; any other
// that is simple, or has holes bridged to its outline, so that exactly its area is covered.
// `corners` are at least three indices into `points`.
void triangulate(std::span<const Vec3d> points, std::span<const uint32_t> corners,
                 std::span<Triangle> triangles);

}  // namespace sdfbake
