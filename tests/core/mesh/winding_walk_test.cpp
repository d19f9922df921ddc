#include "core/mesh/winding_walk.hpp"

#include <gtest/gtest.h>

#include "core/repair/probe.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

// Returns how many of the steps it could tell.
int expect_the_rays_counts(const Soup& soup, const Soup& places) {
  const TriangleMesh mesh = mesh_of(soup);
  const WindingProbe probe(mesh.points, mesh.triangles, nullptr);
  std::vector<Corners> faces;
  faces.reserve(mesh.triangles.size());
  for (const Triangle t : mesh.triangles) faces.push_back(corners_of(mesh.points.data(), t));
  const Vec3d start = {0.3137, 0.7291, 0.5419};
  WindingWalk walk(faces, start);
  int told = 0;
  for (const Face& place : places) {
    const Vec3d point = {place[0][0], place[0][1], place[0][2]};
    const std::optional<int> change = walk.step_to(point);
    if (!change) continue;
    ++told;
    EXPECT_EQ(*change, probe.at(point) - probe.at(start));
  }
  return told;
}

TEST(WindingWalk, CountsAsRaysDoAmongFacesThatWereRoundedApart) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    Soup pile, places;
    for (int n = 0; n < 40; ++n) {
      const double x = random.between(-8, 0), y = random.between(-8, 0);
      const Soup crate = box({x, y, 0}, {x + 8, y + 8, 4});
      pile = joined(std::move(pile), n % 3 == 0 ? reversed(crate) : crate);
    }
    for (int n = 0; n < 500; ++n) {
      const Point p = {random.between(-8, 8), random.between(-8, 8), random.between(3.999, 4.001)};
      places.push_back({p, p, p});
    }
    EXPECT_GT(expect_the_rays_counts(rounded(turned(pile, seed), 1e-3), turned(places, seed)), 450);
  }
}

TEST(WindingWalk, GivesNothingOnAFaceOrThroughAnEdge) {
  const Soup pile = joined(box({-2, -2, -2}, {2, 2, 2}, 2), reversed(box({0, -1, -1}, {4, 1, 2})));
  const int told = expect_the_rays_counts(pile, rounded(loose(2000, 3, 1, 1), 0.5));
  EXPECT_GT(told, 500);
  EXPECT_LT(told, 1900);
}

}  // namespace
}  // namespace sdfbake
