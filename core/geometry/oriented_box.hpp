// A box with axes of its own. Around a curved patch or a bundle of slivers it is far tighter than
// an axis-aligned one.
#pragma once

#include <cmath>

#include "core/geometry/vector.hpp"

namespace sdfbake {

// For tests against boxes, whose last bits reach no field.
SDFBAKE_SHARED float fused_dot(Vec3f a, Vec3f b) {
  return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

template <class T>
struct OrientedBox {
  Vec3<T> centre;
  Vec3<T> u, v, w;  // orthonormal
  Vec3<T> half;     // of the sides along u, v and w

  SDFBAKE_SHARED Vec3<T> along_axes(Vec3<T> vector) const {
    return {dot(vector, u), dot(vector, v), dot(vector, w)};
  }
  // How far the box reaches from its centre in a direction.
  SDFBAKE_SHARED T reach_along(Vec3<T> direction) const {
    const Vec3<T> local = along_axes(direction);
    return half.x * std::abs(local.x) + half.y * std::abs(local.y) + half.z * std::abs(local.z);
  }
};

}  // namespace sdfbake
