#include <gtest/gtest.h>

#include <algorithm>

#include "core/repair/repair.hpp"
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

}  // namespace
}  // namespace sdfbake
