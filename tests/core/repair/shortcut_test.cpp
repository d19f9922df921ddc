#include <gtest/gtest.h>

#include <algorithm>

#include "core/repair/probe.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

TEST(Shortcut, ClosesAChannelWithTwoLongCaps) {
  for (int sides = 4; sides < 15; ++sides) {
    const TriangleMesh mesh = mesh_of(shapes::turned(shapes::channel(100, 2, sides), sides));
    const Repaired repaired = repair(mesh.points, mesh.triangles, {}, {});
    const auto is_long = [](const Cap& cap) {
      return largest(cap.corners.voxels().box().high - cap.corners.voxels().box().low) > 50;
    };
    EXPECT_EQ(std::ranges::count_if(repaired.caps.caps, is_long), 2 * sides);
    EXPECT_EQ(std::ranges::count_if(repaired.shortcut.caps.caps, is_long), 2) << sides;
  }
}

TEST(Shortcut, LeavesARoughProbeOnTheSideOfAFineOne) {
  using namespace shapes;
  Soup bars;
  for (uint64_t seed = 0; seed < 12; ++seed)
    bars = joined(std::move(bars), turned(channel(12, 2, 6), seed));
  const TriangleMesh mesh = mesh_of(joined(bars, loose(300, 8, 2, 1)));
  const Repaired repaired = repair(mesh.points, mesh.triangles, {}, {});
  ASSERT_FALSE(repaired.shortcut.closed.empty());
  const WindingProbe probe(mesh.points, repaired.closed, &repaired.caps, &repaired.shortcut);
  Random random(1);
  int inside = 0;
  for (int n = 0; n < 3000; ++n) {
    const Corners t = corners_of(mesh.points.data(), mesh.triangles[random.below(bars.size())]);
    const Point p = random.point(n % 4 == 0 ? 1e-3 : 4);
    const Vec3d point = t.centre() + Vec3d{p[0], p[1], p[2]};
    EXPECT_EQ(probe.holds(point), is_inside(probe.at(point))) << n;
    inside += probe.holds(point) ? 1 : 0;
  }
  EXPECT_GT(inside, 500);
  EXPECT_LT(inside, 2500);
}

}  // namespace
}  // namespace sdfbake
