// TricubicError's factors are fitted. This search is what shows them to be bounds.
#include "core/cpu/signs/tricubic_error.hpp"

#include <gtest/gtest.h>

#include <array>
#include <numbers>
#include <valarray>
#include <vector>

#include "core/cpu/signs/tricubic.hpp"

namespace sdfbake {
namespace {

// Each source's field at a point, with a number for each of the ways that the source can be turned.
// The norm of those is the most that one of unit strength gives.
using Turned = std::valarray<double>;
using Field = Turned (*)(Vec3d source, Vec3d point);

Turned current(Vec3d source, Vec3d point) {
  const double way = length(source), r = length(source - point);
  const Vec3d field =
      cross(source, point) * ((way + r) / (way * r * (way * r + way * way - dot(source, point))));
  return {field.x, field.y, field.z};
}

Turned dipole(Vec3d source, Vec3d point) {
  const Vec3d to = source - point;
  return Turned{to.x, to.y, to.z} / std::pow(length(to), 3);
}

Turned quadrupole(Vec3d source, Vec3d point) {
  const double r = length(source - point);
  const Vec3d u = (source - point) * (1 / r);
  Turned field(9);
  for (int n = 0; n < 9; ++n) field[n] = 3 * u[n / 3] * u[n % 3] - (n / 3 == n % 3 ? 1 : 0);
  return field / (std::sqrt(6) * r * r * r);
}

Turned octupole(Vec3d source, Vec3d point) {
  const double r = length(source - point);
  const Vec3d u = (source - point) * (1 / r);
  Turned field(27);
  for (int n = 0; n < 27; ++n) {
    const int i = n / 9, j = n / 3 % 3, k = n % 3;
    field[n] = 15 * u[i] * u[j] * u[k] -
               3 * ((j == k ? u[i] : 0) + (i == k ? u[j] : 0) + (i == j ? u[k] : 0));
  }
  return field / (std::sqrt(90) * r * r * r * r);
}

// Along each axis of a cube from -1 to 1. Errors peak between the nodes, and toward a near source.
constexpr std::array kPlaces = {-1.0, -0.77, 0.0, 0.12, 0.77, 0.82, 0.88, 0.93, 1.0};

// From values at the nodes of the first axis to values at its places, which then become the last.
std::vector<Turned> interpolated(const std::vector<Turned>& values) {
  const size_t rest = values.size() / 4;
  std::vector<Turned> found(rest * kPlaces.size(), Turned(values[0].size()));
  for (size_t place = 0; place < kPlaces.size(); ++place) {
    for (size_t node = 0; node < 4; ++node) {
      double weight = 1;
      for (const double other : kCubicNodes) {
        if (other != kCubicNodes[node])
          weight *= (kPlaces[place] - other) / (kCubicNodes[node] - other);
      }
      for (size_t i = 0; i < rest; ++i)
        found[i * kPlaces.size() + place] += weight * values[node * rest + i];
    }
  }
  return found;
}

double worst_in_the_cube(Field field, Vec3d source) {
  std::vector<Turned> values(Tricubic::kNodes);
  for (int n = 0; n < Tricubic::kNodes; ++n)
    values[n] = field(source, {kCubicNodes[n / 16], kCubicNodes[n / 4 % 4], kCubicNodes[n % 4]});
  values = interpolated(interpolated(interpolated(values)));
  double worst = 0;
  for (size_t n = 0, side = kPlaces.size(); n < values.size(); ++n) {
    values[n] -=
        field(source, {kPlaces[n / side / side], kPlaces[n / side % side], kPlaces[n % side]});
    worst = greater(worst, (values[n] * values[n]).sum());
  }
  return std::sqrt(worst);
}

// By the cube's symmetry, the directions with x >= y >= z >= 0 stand for all.
double worst_at(Field field, double way) {
  constexpr int kSteps = 6;
  double worst = 0;
  for (int y = 0; y <= kSteps; ++y) {
    for (int z = 0; z <= y; ++z) {
      const Vec3d direction = Vec3i{kSteps, y, z}.as<double>();
      worst = greater(worst, worst_in_the_cube(field, direction * (way / length(direction))));
    }
  }
  return worst;
}

void expect_a_close_bound(Field field, float (TricubicError::*bound)() const, int power) {
  constexpr float kHalf = 7.5F;
  for (const double way :
       {2.0, 2.1, 2.3, 2.5, 2.75, 3.0, 3.5, 4.0, 5.0, 6.0, 9.0, 14.0, 40.0, 150.0}) {
    const double share = worst_at(field, way) / std::pow(kHalf, power) /
                         (TricubicError(kHalf, static_cast<float>(kHalf * way)).*bound)();
    EXPECT_LT(share, 0.98) << way;
    EXPECT_GT(share, 0.6) << way;
  }
}

TEST(TricubicError, BoundsACurrents) {
  expect_a_close_bound(current, &TricubicError::of_current, 1);
}
TEST(TricubicError, BoundsADipoles) { expect_a_close_bound(dipole, &TricubicError::of_dipole, 2); }
TEST(TricubicError, BoundsAQuadrupoles) {
  expect_a_close_bound(quadrupole, &TricubicError::of_quadrupole, 3);
}
TEST(TricubicError, BoundsAnOctupoles) {
  expect_a_close_bound(octupole, &TricubicError::of_octupole, 4);
}

TEST(TricubicError, GivesUpOnASourceAtTheCubesCorner) {
  for (const float way : {0.0F, 3.5F, 3.5F * std::numbers::sqrt3_v<float>, 6.99F})
    EXPECT_GT(TricubicError(3.5F, way).of_dipole(), 1e9F) << way;
}

}  // namespace
}  // namespace sdfbake
