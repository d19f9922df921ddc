// The share of the sphere that a triangle covers, seen from a point: its winding number there.
#pragma once

#include "core/geometry/crossing.hpp"

namespace sdfbake {

// The three steps of `turns`.
template <class T>
SDFBAKE_SHARED T octant_tangent(T y, T x) {
  const T run = std::abs(x);
  const T rise = std::abs(y);
  return lesser(run, rise) / greater(greater(run, rise), std::numeric_limits<T>::min());
}

// The coefficients are those of Abramowitz and Stegun, 4.4.47.
template <class T>
SDFBAKE_SHARED T octant_turns(T t) {
  const T s = t * t;
  const T series = T(0.9998660) + s * (T(-0.3302995) +
                                       s * (T(0.1801410) + s * (T(-0.0851330) + s * T(0.0208351))));
  return t * series * T(0.15915494309189535);
}

template <class T>
SDFBAKE_SHARED T unfolded_turns(T octant, T y, T x) {
  const T quadrant = std::abs(y) > std::abs(x) ? T(0.25) - octant : octant;
  const T half = x < 0 ? T(0.5) - quadrant : quadrant;
  return y < 0 ? -half : half;
}

// atan2(y, x) / 2 pi within 2e-6, from operations that round the same way everywhere.
template <class T>
SDFBAKE_SHARED T turns(T y, T x) {
  return unfolded_turns(octant_turns(octant_tangent(y, x)), y, x);
}

template <class T>
struct SolidAngle {
  T winding;
  // The point is so nearly on the triangle that rounding may have chosen its side.
  int delicate;  // 0 or 1; a bool here stops GCC from vectorising
};

// Van Oosterom and Strackee's formula: half the solid angle is atan2(volume, spread).
template <class T>
struct HalfAngle {
  T volume, spread, scale;

  SDFBAKE_SHARED int delicate() const {
    return greater(std::abs(volume), spread) <= scale * T(2e-4) ? 1 : 0;
  }
};

// The corners are relative to the point.
template <class T>
SDFBAKE_SHARED HalfAngle<T> half_angle(Vec3<T> a, Vec3<T> b, Vec3<T> c) {
  const T la = length(a);
  const T lb = length(b);
  const T lc = length(c);
  const T scale = la * lb * lc;
  return {dot(a, cross(b, c)), scale + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb, scale};
}

template <class T>
SDFBAKE_SHARED SolidAngle<T> solid_angle(Vec3<T> a, Vec3<T> b, Vec3<T> c) {
  const HalfAngle<T> angle = half_angle(a, b, c);
  return {turns(angle.volume, angle.spread), angle.delicate()};
}

// An edge's end relative to the point. Right above or below it, the ray's tiny shift is made real.
SDFBAKE_SHARED Vec3d off_the_ray(Vec3i end) {
  return end.x == 0 && end.y == 0 ? Vec3d{-1e-20, -1e-40, static_cast<double>(end.z)}
                                  : end.as<double>();
}

// |end| - end.z, without cancellation.
SDFBAKE_SHARED double short_of_zenith(Vec3d end) {
  return end.z > 0 ? (end.x * end.x + end.y * end.y) / (length(end) + end.z) : length(end) - end.z;
}

// The winding number of the curtain that hangs from an edge, away from the ray's direction.
SDFBAKE_SHARED double edge_winding(Vec3i from, Vec3i to) {
  const Vec3d a = off_the_ray(from);
  const Vec3d b = off_the_ray(to);
  const auto exact = static_cast<double>(swept_area(from, to));
  const bool shifted = (from.x == 0 && from.y == 0) || (to.x == 0 && to.y == 0);
  const double area = shifted ? a.x * b.y - a.y * b.x : exact;
  const double spread = short_of_zenith(a) * short_of_zenith(b) + a.x * b.x + a.y * b.y;
  return side_of_edge(from, to) * turns(std::abs(area), spread);
}

// The winding number as the crossing count less a term for each edge. It is slower, but takes the
// same side of the triangle as the count does, and neighbours' terms cancel even on their edge.
SDFBAKE_SHARED double careful_winding(const SnappedTriangle& t, Vec3i point) {
  const Vec3i a = t.a - point;
  const Vec3i b = t.b - point;
  const Vec3i c = t.c - point;
  return crossing_above(t, point) - (edge_winding(a, b) + edge_winding(b, c) + edge_winding(c, a));
}

}  // namespace sdfbake
