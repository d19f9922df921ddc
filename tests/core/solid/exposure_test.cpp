#include "core/solid/exposure.hpp"

#include <gtest/gtest.h>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

// The open area of a triangle in the plane y = 0 that looks along -y, among some boxes.
double open_area(const Corners& triangle, const std::vector<Soup>& boxes) {
  Soup all;
  for (const Soup& each : boxes) all = joined(std::move(all), each);
  const TriangleMesh mesh = mesh_of(all);
  Groups groups = {mesh.triangles, {}};
  for (uint32_t end = 12; end <= all.size(); end += 12) groups.starts.push_back(end);
  const Bodies bodies(mesh.points, groups, InsideIs::kPositive);
  const Section section(triangle, 1);
  double area = 0;
  for (const Polygon& piece : subtract_bodies(bodies, section, {{section.outline()}}, kNoBody).open)
    area += area_of(piece);
  return area;
}

TEST(Exposure, StripAlongAnEdgeGoesWithWhatIsBesideIt) {
  const Corners wall = {{0, 0, 0}, {10, 0, 0}, {5, 0, 4}};
  EXPECT_EQ(open_area(wall, {box({-1, -1, 0.001}, {11, 1, 5})}), 0);
  EXPECT_NEAR(open_area(wall, {box({-1, -1, -5}, {11, 1, 0.001})}), 20, 1e-9);
  EXPECT_NEAR(open_area(wall, {box({-1, -1, 0.003}, {11, 1, 5})}), 0.03, 1e-4);
}

// Beside the box's corner, its underside leaves a trace that is too short to count as along the
// edge.
TEST(Exposure, StripThatIsCutOffAnywayGoesWithItToo) {
  const Corners wall = {{0, 0, 0}, {10, 0, 0}, {5, 0, 4}};
  EXPECT_NEAR(open_area(wall, {box({2, -0.004, 0.001}, {8, 1, 5})}), 3.2, 1e-9);
}

TEST(Exposure, CrumbInACornerDoesNotSpeakForTheFace) {
  const TriangleMesh mesh = mesh_of(box({-1, -1, 0.0019}, {11, 1, 5}));
  const Groups groups = one_group(mesh.triangles);
  const Bodies bodies(mesh.points, groups, InsideIs::kPositive);
  const Section section({{0, 0, 0}, {10, 0, 0}, {5, 0, 4}}, 1);
  const Polygon crumb = part_between(section.outline(), 0, 0.001);
  const Polygon rest = part_between(section.outline(), 0.001, 10);
  EXPECT_TRUE(subtract_bodies(bodies, section, {{crumb, rest}}, kNoBody).open.empty());
}

TEST(Exposure, NarrowFaceIsNoStrip) {
  const Corners sliver = {{0, 0, 0}, {10, 0, 0}, {5, 0, 0.002}};
  EXPECT_NEAR(open_area(sliver, {box({-1, -1, -5}, {11, 1, 0.001})}), 0.0025, 1e-9);
}

TEST(Exposure, EachOfManyBodiesTakesItsShareOfALongFace) {
  const Corners rail = {{0, 0, 0}, {100, 0, 0}, {50, 0, 2}};
  // Each post takes the area over one voxel, which is (x + 0.5) / 25 on the rising half.
  std::vector<Soup> posts;
  double area = 100;
  for (int n = 1; n < 12; ++n) {
    const double x = 4.0 * n;
    posts.push_back(box({x, -1, -1}, {x + 1, 1, 3}));
    area -= (x + 0.5) / 25;
  }
  EXPECT_NEAR(open_area(rail, posts), area, 1e-9);
  posts.push_back(box({60, -1, -1}, {120, 1, 3}));
  EXPECT_NEAR(open_area(rail, posts), area - 32, 1e-9);
}

}  // namespace
}  // namespace sdfbake
