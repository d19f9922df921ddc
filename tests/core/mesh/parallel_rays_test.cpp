#include "core/mesh/parallel_rays.hpp"

#include <gtest/gtest.h>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

// Returns how many of the rays hit something.
int expect_the_nearest_hits(const shapes::Soup& soup, Vec3d run) {
  const TriangleMesh mesh = mesh_of(soup);
  const OrientedTree tree(mesh.points, mesh.triangles);
  const ParallelRays rays(tree, run);
  shapes::Random random(1);
  int hits = 0;
  std::vector<Vec3d> starts;
  for (int i = 0; i < 400; ++i) {
    // Every second ray is aimed at a triangle, however small that is.
    const shapes::Point p = random.point(25);
    const Vec3d from = i % 2 == 0 ? Vec3d{p[0], p[1], p[2]}
                                  : tree.corners(random.below(tree.count())).centre() -
                                        run * random.between(0, 0.2);
    Hit nearest = {HUGE_VAL, false, 0};
    for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
      const Hit hit = tree.meet({from, run}, triangle);
      if (hit.t < nearest.t) nearest = hit;
    }
    // It goes with those before it, up to a whole bundle.
    if (starts.size() == ParallelRays::kMostRays) starts.clear();
    starts.push_back(from);
    Hit bundle[ParallelRays::kMostRays];
    rays.first_hits(starts, bundle);
    for (const Hit found : {bundle[starts.size() - 1], tree.first_hit({from, run})}) {
      EXPECT_EQ(lesser(found.t, 2.0), lesser(nearest.t, 2.0)) << "ray " << i;
      EXPECT_TRUE(nearest.t > 1 || found.triangle == nearest.triangle) << "ray " << i;
    }
    hits += nearest.t <= 1 ? 1 : 0;
  }
  return hits;
}

TEST(ParallelRays, FindTheNearestOfAllTriangles) {
  using namespace shapes;
  const Soup wall = tilted(sheet(20, 20));
  const Soup soups[] = {
      wall,
      joined(joined(wall, blob(15, 4, 1)), reversed(wall)),  // with ties
      tilted(cylinder(10, 20, 300)),                         // slivers
      loose(2000, 5, 15, 2),                                 // too many in each cell
      joined(blob(0.1, 8, 3), loose(20, 20, 5, 4)),          // and in one
  };
  for (const Soup& soup : soups) {
    for (const Vec3d run : {Vec3d{0, 0, 100}, Vec3d{-100, 0, 0}, Vec3d{41, -73, 59}})
      EXPECT_GE(expect_the_nearest_hits(soup, run), 200);
  }
}

}  // namespace
}  // namespace sdfbake
