#include "core/mesh/cap_series.hpp"

#include <numbers>

namespace sdfbake {
namespace {

constexpr double kShare = 0.25 / std::numbers::pi;

SDFBAKE_SHARED Homogeneous<1> linear(Vec3d a) { return Homogeneous<0>{{1}}.times(a); }

// What is left of a quadratic or a cubic when its Laplacian is taken out.
template <int Degree>
SDFBAKE_SHARED Homogeneous<Degree> traceless(Homogeneous<Degree> moment) {
  const Homogeneous<Degree - 2> trace = moment.laplacian();
  trace.for_each_term([&](int /*x*/, int y, int z) SDFBAKE_INLINE {
    const double share = trace(y, z) * (1.0 / (4 * Degree - 2));
    moment(y, z) -= share;
    moment(y + 2, z) -= share;
    moment(y, z + 2) -= share;
  });
  return moment;
}

// Of that part of a quartic, with room for rounding.
double traceless_squared_norm(const Homogeneous<4>& moment) {
  const Homogeneous<2> trace = moment.laplacian();
  return moment.squared_norm() * (1 + 1e-9) - trace.squared_norm() / 168 +
         trace.laplacian().squared_norm() / 6720;
}

}  // namespace

// Over a triangle, the mean of a linear function's power follows from its values at the corners.
SeriesMoments::SeriesMoments(std::span<const Cap> caps, Vec3d centre) : centre_(centre) {
  for (const Cap& cap : caps) {
    const Corners t = cap.corners.voxels();
    const Vec3d normal = t.normal() * 0.5, centroid = t.centre();
    const Vec3d a = t.a - centroid, b = t.b - centroid, c = t.c - centroid;
    const Vec3d shift = centroid - centre;
    const Homogeneous<2> ab = linear(a).times(b), moved = linear(shift).times(shift);
    const Homogeneous<2> squares = linear(c).times(c).plus(-1, ab);
    plain_ = plain_.plus(1, linear(normal));
    first_ = first_.plus(1, linear(shift).times(normal));
    squares_ = squares_.plus(1, moved.plus(1.0 / 6, squares).times(normal));
    cubes_ =
        cubes_.plus(1, moved.plus(0.5, squares).times(shift).plus(0.1, ab.times(c)).times(normal));
    // Along any line, a triangle's kurtosis is 2.4.
    const double variance = (dot(a, a) + dot(b, b) + dot(c, c)) / 12;
    add_spread(cap.area, cap.area * variance, 2.4 * cap.area * variance * variance, centroid);
  }
}

SeriesMoments::SeriesMoments(const SeriesMoments& a, const SeriesMoments& b, Vec3d centre)
    : centre_(centre) {
  for (const SeriesMoments* part : {&a, &b}) add(*part);
}

// The odd power is bounded by the even ones.
void SeriesMoments::add_spread(double area, double second, double fourth, Vec3d centroid) {
  const double apart = dot(centroid - centre_, centroid - centre_);
  area_ += area;
  second_ += second + area * apart;
  fourth_ += fourth + 4 * std::sqrt(apart * second * fourth) + (6 * second + area * apart) * apart;
}

// Its centre has to be its centroid.
void SeriesMoments::add(const SeriesMoments& other) {
  const Vec3d shift = other.centre_ - centre_;
  const Homogeneous<2> moved = other.plain_.times(shift);
  plain_ = plain_.plus(1, other.plain_);
  first_ = first_.plus(1, moved.plus(1, other.first_));
  squares_ = squares_.plus(1, moved.plus(2, other.first_).times(shift).plus(1, other.squares_));
  cubes_ = cubes_.plus(1, moved.plus(3, other.first_)
                              .times(shift)
                              .plus(3, other.squares_)
                              .times(shift)
                              .plus(1, other.cubes_));
  add_spread(other.area_, other.second_, other.fourth_, other.centre_);
}

// The derivatives of 1/r have no trace, so only that part of a moment counts. Their norms bound the
// terms: the root of (2n)! / 2^n over r^(n + 1), for the n-th.
CapSeries SeriesMoments::series(double radius) const {
  const Homogeneous<2> quadrupole = traceless(first_);
  const Homogeneous<3> octupole = traceless(squares_);
  const auto share = [](double value) { return static_cast<float>(value * kShare); };
  const auto q = [&](int y, int z) { return share(-3 * quadrupole(y, z)); };
  const auto o = [&](int y, int z) { return share(7.5 * octupole(y, z)); };
  return {
      {q(0, 0), q(1, 0), q(0, 1), q(2, 0), q(1, 1), q(0, 2)},
      {o(0, 0), o(1, 0), o(0, 1), o(2, 0), o(1, 1), o(0, 2), o(3, 0), o(2, 1), o(1, 2), o(0, 3)},
      share(std::sqrt(6 * quadrupole.squared_norm())),
      share(std::sqrt(90 * octupole.squared_norm()) / 2),
      share(std::sqrt(2520 * traceless_squared_norm(cubes_)) / 6),
      share(lesser(fourth_, second_ * radius * radius))};
}

}  // namespace sdfbake
