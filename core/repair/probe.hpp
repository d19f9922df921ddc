// Asks what is on the two sides of a piece of surface.
#pragma once

#include "core/mesh/oriented_tree.hpp"
#include "core/repair/repair.hpp"

namespace sdfbake {

// Sides are probed this many voxels from the surface, so a narrower gap counts as touching.
constexpr double kProbeDistance = 0.002;

// Winding numbers at any point. It refers to its arguments.
class WindingProbe {
 public:
  // As in Repaired; either pointer may be null.
  WindingProbe(Points points, Triangles closed, const CapTree* caps,
               const Shortcut* shortcut = nullptr);

  // Fine enough to compare with kInsideFrom.
  double at(Vec3d point) const;
  // Only as fine as it takes to be on the same side of kInsideFrom as that, which is far quicker.
  double roughly_at(Vec3d point) const;
  bool holds(Vec3d point) const { return std::abs(roughly_at(point)) > kInsideFrom; }

 private:
  const CapTree *caps_, *quick_caps_;
  OrientedTree tree_, shortcut_tree_;
};

// The caps' winding number within a few tenths, which is quicker still.
float guess_cap_winding(const CapTree& tree, Vec3d point);

inline bool is_inside(double winding) { return std::abs(winding) > kInsideFrom; }

}  // namespace sdfbake
