#include "core/mesh/parallel_rays.hpp"

#include <gtest/gtest.h>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

// Returns how many of the rays meet a back first.
int expect_the_nearest_sides(const shapes::Soup& soup, Vec3d run) {
  const TriangleMesh mesh = mesh_of(soup);
  const OrientedTree tree(mesh.points, mesh.triangles);
  const ParallelRays rays(tree, run), opposed(tree, run * -1.0);
  shapes::Random random(1);
  int backs = 0;
  std::vector<Vec3d> starts;
  for (int i = 0; i < 1200; ++i) {
    // Some rays are aimed at a triangle, however small that is, or to either side of its edge. Some
    // of those start next to it.
    const shapes::Point p = random.point(25);
    const Corners t = tree.corners(random.below(tree.count()));
    const Vec3d edge = (t.a + t.b) * 0.5;
    const Vec3d aim = i % 3 == 1 ? t.centre() : edge + (t.c - edge) * random.between(-1e-5, 1e-5);
    const double before = i % 2 == 0 ? random.between(0, 0.2) : random.between(-1e-6, 1e-6);
    const Vec3d from = i % 3 == 0 ? Vec3d{p[0], p[1], p[2]} : aim - run * before;
    Hit nearest = {HUGE_VAL, false, 0};
    for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
      const Hit hit = tree.meet({from, run}, triangle);
      if (hit.t < nearest.t) nearest = hit;
    }
    const Hit found = tree.first_hit({from, run});
    EXPECT_EQ(lesser(found.t, 2.0), lesser(nearest.t, 2.0)) << "ray " << i;
    EXPECT_TRUE(nearest.t > 1 || found.triangle == nearest.triangle) << "ray " << i;
    // It goes with those before it, up to a whole bundle.
    if (starts.size() == ParallelRays::kMostRays) starts.clear();
    starts.push_back(from);
    for (const uint32_t bits : {rays.meet_backs(starts)[0], opposed.meet_backs(starts)[1]})
      EXPECT_EQ(bits >> (starts.size() - 1), nearest.from_behind ? 1 : 0) << "ray " << i;
    backs += nearest.from_behind ? 1 : 0;
  }
  return backs;
}

TEST(ParallelRays, MeetTheSideOfTheNearestOfAllTriangles) {
  using namespace shapes;
  const Soup wall = tilted(sheet(20, 20));
  const Soup soups[] = {
      wall,
      joined(joined(wall, blob(15, 4, 1)), reversed(wall)),     // with ties
      tilted(cylinder(10, 20, 300)),                            // slivers
      loose(2000, 5, 15, 2),                                    // too many in each cell
      joined(blob(0.1, 8, 3), loose(20, 20, 5, 4)),             // and in one
      joined(wall, reversed(moved(wall, {1e-4, 1e-4, 1e-4}))),  // closer than floats tell
      loose(150, 10, 15, 5),                                    // crossing each other
  };
  for (const Soup& soup : soups) {
    for (const Vec3d run : {Vec3d{0, 0, 100}, Vec3d{-100, 0, 0}, Vec3d{41, -73, 59}})
      EXPECT_GE(expect_the_nearest_sides(soup, run) + expect_the_nearest_sides(soup, run * -1.0),
                200);
  }
}

}  // namespace
}  // namespace sdfbake
