// Affine maps of space, as a scene's nodes have them.
#pragma once

#include <array>

#include "core/geometry/vector.hpp"

namespace sdfbake::mesh_io {

struct Affine {
  Vec3d x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};  // where the axes go
  Vec3d shift{0, 0, 0};

  // Scales, then rotates by the quaternion (x, y, z, w), then shifts. The quaternion may have any
  // length, since a stored one is only roughly a unit; a zero one does not rotate.
  static Affine from_parts(Vec3d shift, const std::array<double, 4>& quaternion, Vec3d scale) {
    const Vec3d axis{quaternion[0], quaternion[1], quaternion[2]};
    const double w = quaternion[3];
    const double norm = dot(axis, axis) + w * w;
    const auto rotated = [&](Vec3d v) {
      return norm == 0 ? v : v + cross(axis, cross(axis, v) + v * w) * (2 / norm);
    };
    return {rotated({scale.x, 0, 0}), rotated({0, scale.y, 0}), rotated({0, 0, scale.z}), shift};
  }

  Vec3d direction(Vec3d v) const { return x * v.x + y * v.y + z * v.z; }
  Vec3d operator()(Vec3d point) const { return direction(point) + shift; }
  bool mirrors() const { return dot(cross(x, y), z) < 0; }

  // Applies `inner` first.
  Affine after(const Affine& inner) const {
    return {direction(inner.x), direction(inner.y), direction(inner.z), (*this)(inner.shift)};
  }
};

}  // namespace sdfbake::mesh_io
