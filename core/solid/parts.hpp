// Splits a mesh into the parts that a person would name, and offers caps for their openings.
#pragma once

#include <vector>

#include "core/mesh/oriented_tree.hpp"
#include "core/repair/patches.hpp"

namespace sdfbake {

// Connected surface that faces one way. With its caps, it is closed.
struct Part {
  Buffer<Triangle> triangles;  // the file's, and then the caps
  Buffer<int32_t> faces;       // for each of the file's
  size_t two_sided = 0;        // how many of those the file has facing both ways
  std::vector<RimEdge> rim;
  // The caps over openings that are far from flat, which nothing says are the right shape.
  Buffer<Triangle> guesses;
  OrientedTree tree;  // of the triangles, once some step has needed it
  // In voxels:
  Box<double> box = Box<double>::none();
  double area = 0, cap_area = 0;
  double volume = 0;  // negative if it faces inward

  Triangles own() const { return Triangles(triangles).first(faces.size()); }
  Triangles caps() const { return Triangles(triangles).subspan(faces.size()); }
};

// `faces` is as in TriangleMesh. What the file itself closes stays apart from all that it touches;
// the rest is welded, which may renumber the points. The parts have no caps yet.
std::vector<Part> find_parts(Buffer<Vec3d>& points, Triangles triangles,
                             std::span<const int32_t> faces, bool trust_normals);

// Joins the parts that cracks of at most `widest` voxels divide, zips those up, and caps and
// measures every part. Earlier caps are thrown away.
std::vector<Part> close_parts(Points points, std::vector<Part> parts, double widest);

}  // namespace sdfbake
