// Proves that a part lies wholly inside the rest of a mesh, where the parts around it are convex.
// In a deep pile of them that is far quicker than cutting the part's faces.
#pragma once

#include <vector>

#include "core/repair/repair.hpp"

namespace sdfbake {

// The points x with dot(normal, x) <= offset.
struct HalfSpace {
  Vec3d normal;  // of unit length
  double offset;
};

// Those whose common part a closed patch encloses once, or none if it is not small and convex.
std::vector<HalfSpace> sides_of_convex(Points points, Triangles patch, bool faces_inward);

class ConvexPile {
 public:
  ConvexPile(Points points, Triangles part);

  // `winding` is +1 or -1. At its sides, a part that was turned may count either way.
  void add(std::span<const HalfSpace> sides, int winding, bool is_turned);

  // Whether the added parts surely wind positively around every point of the part.
  bool covers_part() const;

 private:
  struct Neighbour {
    uint32_t first_side, sides;
    int winding;
    bool is_turned;
  };
  bool covers(const Box<double>& cell, std::span<const Neighbour> near, int winding,
              int& effort) const;

  std::vector<Vec3d> corners_;  // of the part
  Box<double> box_ = Box<double>::none();
  std::vector<HalfSpace> sides_;  // only those that cut the part
  std::vector<Neighbour> neighbours_;
  std::vector<Vec3d> flush_, rounded_;  // the normals of the sides that touch it, or all but
};

}  // namespace sdfbake
