// A node's winding number beyond its dipole, for the CPU's quick sums. No bit of it reaches a
// field.
#pragma once

#include <span>

#include "core/geometry/caps.hpp"
#include "core/support/homogeneous.hpp"

namespace sdfbake {

// The next two terms. They are polynomials in the way (x, y, z) to the node's centre, over the
// fifth and the seventh power of that way's length d.
struct CapSeries {
  struct {
    float xx, xy, xz, yy, yz, zz;
  } quadrupole;
  struct {
    float xxx, xxy, xxz, xyy, xyz, xzz, yyy, yyz, yzz, zzz;
  } octupole;
  // Those terms and the one after them are at most these over d^3, d^4 and d^5.
  float most_quadrupole, most_octupole, most_next;
  // At least the area over 4 pi, times its mean fourth power of the distance from the centre.
  float spread;
};

// Integrals over some caps, of powers of the offset from a centre.
class SeriesMoments {
 public:
  SeriesMoments() = default;
  SeriesMoments(std::span<const Cap> caps, Vec3d centre);
  SeriesMoments(const SeriesMoments& a, const SeriesMoments& b, Vec3d centre);

  // The caps lie within `radius` of the centre.
  CapSeries series(double radius) const;

 private:
  void add_spread(double area, double second, double fourth, Vec3d centroid);
  void add(const SeriesMoments& other);

  Vec3d centre_ = {};
  // With t for (x, y, z): of (normal . t) times each power of (offset . t).
  Homogeneous<1> plain_;
  Homogeneous<2> first_;
  Homogeneous<3> squares_;
  Homogeneous<4> cubes_;
  // Of powers of the offset's length. The fourth is a bound.
  double area_ = 0, second_ = 0, fourth_ = 0;
};

}  // namespace sdfbake
