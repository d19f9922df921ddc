// Finds the move that takes a point to given depths behind the planes around it.
#pragma once

#include "core/geometry/vector.hpp"

namespace sdfbake {

class PlaneFit {
 public:
  void add(Vec3d normal, double depth) {
    for (int axis = 0; axis < 3; ++axis) rows_[axis] = rows_[axis] + normal * normal[axis];
    wanted_ = wanted_ - normal * depth;
  }

  // Least squares. The damping holds it still along the planes; a second round takes its bias out.
  Vec3d move(double longest) const {
    const double damping = 0.005 * (rows_[0].x + rows_[1].y + rows_[2].z) + 1e-9;
    const Vec3d a = rows_[0] + Vec3d{damping, 0, 0};
    const Vec3d b = rows_[1] + Vec3d{0, damping, 0};
    const Vec3d c = rows_[2] + Vec3d{0, 0, damping};
    const auto solve = [&](Vec3d right) {
      return (cross(b, c) * right.x + cross(c, a) * right.y + cross(a, b) * right.z) *
             (1 / dot(a, cross(b, c)));
    };
    const Vec3d found = solve(wanted_ + solve(wanted_) * damping);
    return found * lesser(1.0, longest / (length(found) + 1e-300));
  }

 private:
  Vec3d rows_[3] = {};
  Vec3d wanted_ = {};
};

}  // namespace sdfbake
