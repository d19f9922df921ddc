// Follows a closed surface's winding number from point to point, by the faces between them. In a
// pile, a short step crosses far fewer than a ray does. Positions are snapped, as for rays.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry/crossing.hpp"

namespace sdfbake {

class WindingWalk {
 public:
  // `faces` has all that the steps may meet.
  WindingWalk(std::span<const Corners> faces, Vec3d start);

  // How much higher it is than at the start. If a face is too close to tell, it gives nothing, and
  // stays where it was.
  std::optional<int> step_to(Vec3d point);

 private:
  // Its edges as lines, in Plücker's coordinates.
  struct Face {
    std::array<Vec3d, 3> runs, moments;
    double reach;  // from the start
  };

  Vec3d place_of(Vec3d point) const { return (snap(point) - start_).as<double>(); }
  std::span<const uint32_t> planes_before(Vec3d place);

  Vec3i start_;
  std::vector<Face> faces_;
  std::array<std::vector<double>, 4> planes_;  // the factors of x, y, z and 1
  // Of the last point.
  Vec3d place_ = {0, 0, 0};
  int winding_ = 0;
  std::vector<double> heights_, next_heights_;
  std::vector<uint32_t> listed_;
};

}  // namespace sdfbake
