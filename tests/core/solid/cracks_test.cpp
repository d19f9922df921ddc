// --solid on meshes whose triangles miss each other.
#include <algorithm>

#include "core/solid/parts.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class Cracked : public OnBackend {
 protected:
  SparseField field_of(const Soup& soup) const {
    BakeOptions options = unit_voxels();
    options.solid = true;
    Baked result = baked(soup, options);
    EXPECT_LE(largest_step(result.field), 1.02);
    EXPECT_TRUE(result.warnings.all().empty());
    return std::move(result.field);
  }
};
SDFBAKE_ON_EACH_BACKEND(Cracked);

// Each corner of each face moves by itself, up to `reach` along each axis.
Soup shaken(Soup soup, double reach) {
  Random random(1);
  for (Face& face : soup) {
    for (Point& corner : face) {
      for (double& coordinate : corner) coordinate += random.between(-reach, reach);
    }
  }
  return soup;
}

std::vector<Part> parts_of(const Soup& soup) {
  TriangleMesh mesh = mesh_of(soup);
  return find_parts(mesh.points, mesh.triangles, {}, false);
}

TEST_P(Cracked, BallCloses) {
  const Soup ball = blob(14, 5, 3);
  for (const double share : {1e-6, 1e-3, 0.03}) {
    EXPECT_TRUE(agrees(field_of(cracked(ball, share)), {ball, ball, 0, 0.01 + 4 * share})) << share;
  }
}

TEST_P(Cracked, BoxGetsItsEdgesBack) {
  const Soup whole = box({-12, -11, -10}, {12, 11, 10}, 8);
  EXPECT_TRUE(agrees(field_of(cracked(whole, 0.02)), {whole, whole}));
}

TEST_P(Cracked, SoupIsASolidHoweverItsFacesAreTurnedOrDoubled) {
  const Soup ball = blob(14, 8, 3);
  Soup mixed = ball;
  for (size_t i = 0; i < mixed.size(); i += 3) std::swap(mixed[i][0], mixed[i][1]);
  for (const Soup& soup : {ball, mixed, joined(ball, ball), joined(ball, reversed(ball))})
    EXPECT_TRUE(agrees(field_of(shaken(soup, 0.01)), {ball, ball, 0, 0.02}, 1000));
}

TEST_P(Cracked, SliversThatTangleAtTheirHubMakeASolid) {
  const Soup coin = tilted(cylinder(4, 1.5, 240));
  // Half of it is buried.
  const Soup block = box({0, -9, -9}, {9, 9, 9});
  EXPECT_TRUE(agrees(field_of(shaken(coin, 0.004)), {coin, coin, 0, 0.03}));
  EXPECT_FLOAT_EQ(value_at(field_of(joined(shaken(coin, 0.004), block)), {4, 0, 0}), -3);
}

TEST_P(Cracked, SliversNarrowerThanTheirCracksAreNotLost) {
  const Soup coin = tilted(cylinder(2, 1.5, 800));
  const SparseField field = field_of(shaken(coin, 0.03));
  for (const Index3 index : some_samples(field, 300)) {
    const double distance = oracle::distance(
        coin,
        {static_cast<double>(index.x), static_cast<double>(index.y), static_cast<double>(index.z)});
    EXPECT_LT(value_at(field, index), distance + 0.25);
  }
}

TEST_P(Cracked, GapsBetweenKeysWithoutUndersidesStay) {
  Soup keys, whole;
  for (int n = 0; n < 16; ++n) {
    const Vec3d low = lane_offset(n).as<double>() * 8.3;
    Soup key = box({low.y, low.z, 0}, {low.y + 8, low.z + 8, 4});
    for (Face& face : key) {
      for (Point& corner : face) {
        if (corner[2] > 0) continue;
        corner[0] += corner[0] > low.y ? -1 : 1;
        corner[1] += corner[1] > low.z ? -1 : 1;
      }
    }
    whole = joined(whole, key);
    key.resize(10);
    keys = joined(keys, key);
  }
  EXPECT_TRUE(agrees(field_of(keys), {whole, whole}));
}

TEST_P(Cracked, TilesKeepTheirGapsAndSteps) {
  for (const double step : {0.0, 0.7}) {
    Soup tiles;
    for (int n = 0; n < 36; ++n) {
      const int row = n / 6, column = n % 6;
      const Point middle = {row * 10.6, column * 10.6, (row + column) % 2 * step};
      tiles = joined(std::move(tiles), moved(sheet(5, 5), middle));
    }
    EXPECT_TRUE(agrees(field_of(tiles), {tiles, {}, 0.875})) << step;
  }
}

TEST(Parts, OfASoupAreOneClosedPartWithoutSlivers) {
  const Soup ball = blob(14, 8, 3);
  const Soup tidy = moved(blob(14, 24, 3), {40, 0, 0});
  // By the smaller reach, some corners are welded as equal, and others are not.
  for (const double reach : {0.0005, 0.1}) {
    const std::vector<Part> parts = parts_of(shaken(ball, reach));
    ASSERT_EQ(parts.size(), 1U) << reach;
    EXPECT_EQ(parts[0].triangles.size(), ball.size());
    EXPECT_TRUE(parts[0].rim.empty());
  }
  EXPECT_EQ(parts_of(joined(shaken(ball, 0.1), tidy)).size(), 2U);
}

TEST(Parts, KeepALeafOffTheEdgeOfABoxThatItNearlyMeets) {
  const Soup leaf = moved(sheet(4, 4), {8.3, 0, 4});
  const std::vector<Part> parts =
      parts_of(shaken(joined(box({-4, -4, -4}, {4, 4, 4}), leaf), 0.01));
  ASSERT_EQ(parts.size(), 2U);
  for (const RimEdge& edge : parts[1].rim) {
    for (const Triangle t : parts[0].triangles)
      EXPECT_TRUE(t.a != edge.from && t.b != edge.from && t.c != edge.from);
  }
}

TEST(Parts, KeepLeavesThatLieOnEachOtherApart) {
  Soup pairs;
  for (int n = 0; n < 200; ++n) {
    for (const double z : {0.0, 0.05})
      pairs = joined(pairs, moved(sheet(2, 2), {n % 10 * 6.0, (n - n % 10) * 0.6, z}));
  }
  EXPECT_EQ(parts_of(pairs).size(), 400U);
}

TEST(Parts, OfCopiesWithOtherDiagonalsAreOneSurface) {
  const Soup whole = box({-9, -8, -7}, {9, 8, 7});
  Soup copy = whole;
  for (size_t i = 0; i < copy.size(); i += 2) {
    copy[i] = {whole[i][0], whole[i][1], whole[i + 1][2]};
    copy[i + 1] = {whole[i][1], whole[i][2], whole[i + 1][2]};
  }
  const std::vector<Part> parts = parts_of(joined(whole, copy));
  ASSERT_EQ(parts.size(), 1U);
  EXPECT_EQ(parts[0].triangles.size(), whole.size());
}

}  // namespace
}  // namespace sdfbake
