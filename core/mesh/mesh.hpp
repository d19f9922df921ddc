// A triangle mesh as a reader hands it over.
#pragma once

#include <cstdint>

#include "core/geometry/vector.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

// Corners are numbered in 32 bits, with room left for the caps of holes.
constexpr uint64_t kMaxTriangles = 500'000'000;

// Every index is in range and every point is finite. Points that no triangle uses may hold any
// finite value; they count for nothing.
struct TriangleMesh {
  Buffer<Vec3d> points;
  Buffer<Triangle> triangles;
  // For each triangle, the number of the file's face that it came from. Empty when that is the
  // triangle's own number throughout.
  Buffer<int32_t> faces;
};

// What planning needs to know of a mesh, in its own units. With this, trying other settings costs
// nothing.
struct MeshMeasures {
  Box<double> bounds;  // around the points that triangles use
  uint64_t points;
  uint64_t triangles;
  double area;
  double edge_length;  // summed over triangles
  double volume;       // enclosed, as far as the faces' directions tell
};
MeshMeasures measure(const TriangleMesh& mesh);

}  // namespace sdfbake
