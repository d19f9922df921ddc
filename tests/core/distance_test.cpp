// Distances, against the oracle.
#include <cmath>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class Distance : public OnBackend {
 protected:
  static BakeOptions without_sign() {
    BakeOptions options = unit_voxels();
    options.is_unsigned = true;
    return options;
  }
};
SDFBAKE_ON_EACH_BACKEND(Distance);

TEST_P(Distance, IsExactForCountsThatFillNoWarp) {
  for (const size_t count : {1, 31, 33, 257}) {
    const Soup soup = loose(count, 20, 9, count);
    EXPECT_TRUE(agrees(baked(soup, without_sign()).field, {soup, {}})) << count;
  }
}

TEST_P(Distance, IsExactOnSliversAndFacesWithoutArea) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Point a = random.point(40);
    const Point b = random.point(40);
    const double t = seed % 3 == 0 ? 1 : random.between(0, 1);
    const Point off =
        random.point(seed % 4 == 0 ? 0 : std::pow(10.0, -static_cast<double>(seed % 13)));
    Point c;
    for (int k = 0; k < 3; ++k) c[k] = a[k] + (b[k] - a[k]) * t + off[k];
    const Point dot = random.point(40);
    const Soup soup = {{a, b, c}, {dot, dot, dot}};
    EXPECT_TRUE(agrees(baked(soup, without_sign()).field, {soup, {}}, 8000)) << seed;
  }
}

TEST_P(Distance, IsExactOnTrianglesThousandsOfVoxelsLong) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    // A long, thin closed box, seen at an end, in the middle and at the other end.
    const double half_length = seed < 3 ? 2000 : 8000;
    const double width = seed % 2 == 0 ? 5.3 : 0.01;
    const Soup soup = tilted(box({-half_length, -0.3, -2.6}, {half_length, width, 3.1}));
    const double along = (static_cast<double>(seed % 3) - 1) * half_length / 7;
    const Vec3d centre = {2 * along, 3 * along, 6 * along};
    BakeOptions options = unit_voxels();
    options.grid.bounds_world = Bounds{triple_of(centre - 30.0), triple_of(centre + 30.0)};
    EXPECT_TRUE(agrees(baked(soup, options).field, {soup, soup}, 8000)) << seed;
  }
}

TEST_P(Distance, IsExactInTheMiddleOfHugeFaces) {
  const Soup soup = tilted(box({-2000, -2000, -4000}, {2000, 2000, 0.4}));
  BakeOptions options = unit_voxels();
  options.grid.bounds_world = Bounds{{-40, -40, -40}, {40, 40, 40}};
  EXPECT_TRUE(agrees(baked(soup, options).field, {soup, soup}));
}

TEST_P(Distance, IsExactFarFromTheOrigin) {
  const Soup soup = moved(blob(12, 4, 1), {5e9, -7e10, 3e7});
  EXPECT_TRUE(agrees(baked(soup).field, {soup, soup}));
}

TEST_P(Distance, IsExactWhereThousandsOfTrianglesShareABrick) {
  const Soup soup = blob(3, 24, 2);
  EXPECT_TRUE(agrees(baked(soup).field, {soup, soup}, 400));
}

TEST_P(Distance, ZeroIsPositiveAndTheBandsEdgeIsInactive) {
  const SparseField field = baked(box({-8, -8, -8}, {8, 8, 8})).field;
  for (const Index3 index :
       {Index3{8, 1, 2}, Index3{-8, 1, 2}, Index3{1, 2, 8}, Index3{1, 2, -8}}) {
    EXPECT_EQ(value_at(field, index), 0);
    EXPECT_FALSE(std::signbit(value_at(field, index)));
  }
  EXPECT_FALSE(brick_at(field, {11, 1, 2}).brick->active[sample_number(Index3{11, 1, 2})]);
  EXPECT_TRUE(brick_at(field, {10, 1, 2}).brick->active[sample_number(Index3{10, 1, 2})]);
}

}  // namespace
}  // namespace sdfbake
