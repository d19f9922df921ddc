// Cuts a triangle wherever others cross or touch it.
#pragma once

#include "core/mesh/box_tree.hpp"
#include "core/repair/probe.hpp"

namespace sdfbake {

// A convex polygon that runs its triangle's way round. No surface meets its interior, so each of
// its sides is wholly inside or wholly outside.
struct Facet {
  std::vector<Vec3d> corners;
  Vec3d normal;  // of unit length

  // Just off its middle: side +1 is the one that it faces.
  Vec3d probe(int side) const;
};

class Cutter {
 public:
  // Refers to its arguments.
  Cutter(Points points, Triangles blades);

  std::vector<Facet> cut(const Corners& triangle) const;

 private:
  Points points_;
  Triangles blades_;
  BoxTree tree_;
};

}  // namespace sdfbake
