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

// For both of these, the triangles have to face as they did when their edges were listed.
//
// Turns each patch the way that most of its area faces. On a tie its first triangle decides; a
// patch that cannot be oriented stays as it is.
Patches orient_patches(Points points, std::span<Triangle> triangles, const Edges& edges);

// Turns nothing.
Patches find_patches(Triangles triangles, const Edges& edges);

struct PatchMeasures {
  Box<double> box = Box<double>::none();
  Vec3d anchor = {};  // one of its points
  double volume = 0;  // six times it, about the anchor
  bool closed = true;
  uint32_t size = 0;

  // A flat patch's volume is rounding noise, of either sign.
  bool has_volume() const {
    const double side = largest(box.high - box.low);
    return closed && std::abs(volume) > 1e-12 * side * side * side;
  }
  bool faces_inward() const { return has_volume() && volume < 0; }
};
std::vector<PatchMeasures> measure_patches(Points points, Triangles triangles, const Edges& edges,
                                           const Patches& patches);

// An edge that a patch runs along more often this way than the other.
struct RimEdge {
  uint32_t from, to;
  uint32_t patch;
};
std::vector<RimEdge> rims_of(Triangles triangles, const Edges& edges, const Patches& patches);

}  // namespace sdfbake
