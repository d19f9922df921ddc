#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <random>

#include "tests/core/mesh/polygons.hpp"

namespace sdfbake {
namespace {

using Polygon = std::vector<Vec3d>;

Vec3d polar(double radius, double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {radius * std::cos(angle), radius * std::sin(angle), 0};
}

// Tilted, and far from the origin.
Polygon moved(Polygon polygon) {
  for (Vec3d& p : polygon) {
    p = Vec3d{0.36, 0.48, -0.8} * p.x + Vec3d{-0.8, 0.6, 0} * p.y + Vec3d{900, -300, 2000};
  }
  return polygon;
}

// With the right outline, the triangles cover exactly the area if none of them is reversed.
testing::AssertionResult is_covered_exactly(const Polygon& polygon) {
  const std::vector<Triangle> triangles = triangles_of(polygon);
  if (!has_outline(triangles, polygon.size())) return testing::AssertionFailure() << "outline";
  Vec3d area{0, 0, 0};
  double covered = 0;
  for (const Triangle t : triangles) {
    const Vec3d own = cross(polygon[t.b] - polygon[t.a], polygon[t.c] - polygon[t.a]);
    area = area + own;
    covered += length(own);
  }
  return testing::AssertionResult(covered < length(area) * (1 + 1e-7))
         << covered << " for " << length(area);
}

void expect_covered_from_every_start(Polygon polygon) {
  for (int way = 0; way < 2; ++way) {
    for (size_t start = 0; start < polygon.size(); ++start) {
      EXPECT_TRUE(is_covered_exactly(polygon)) << start;
      EXPECT_TRUE(is_covered_exactly(moved(polygon))) << start;
      std::rotate(polygon.begin(), polygon.begin() + 1, polygon.end());
    }
    std::reverse(polygon.begin(), polygon.end());
  }
}

Polygon star(size_t count, std::mt19937& random) {
  std::uniform_real_distribution<double> radius(0.1, 1);
  Polygon polygon;
  for (size_t i = 0; i < count; ++i) polygon.push_back(polar(radius(random), 1.0 * i / count));
  return polygon;
}

Polygon comb(int teeth) {
  Polygon polygon = {{0, -1, 0}, {2.0 * teeth, -1, 0}};
  for (int i = teeth; i > 0; --i) {
    const double x = 2.0 * i;
    polygon.insert(polygon.end(),
                   {{x, 1.0 * teeth, 0}, {x - 1, 1.0 * teeth, 0}, {x - 1, 0, 0}, {x - 2, 0, 0}});
  }
  return polygon;
}

Polygon spiral(size_t count, double turns) {
  Polygon polygon(count);
  for (size_t i = 0; i < count / 2; ++i) {
    const double along = 2 * turns * i / count;
    polygon[i] = polar(1.5 + along, along);
    polygon[count - 1 - i] = polar(1 + along, along);
  }
  return polygon;
}

// The outline of squares grown at random from one, cut open to each hole: full of straight runs,
// slits and corners that touch. It is the walk around a tree of cells.
Polygon grown_squares(int count, std::mt19937& random) {
  Polygon polygon = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
  Polygon centres = {{0.5, 0.5, 0}};
  for (int i = 0; i < count; ++i) {
    const size_t edge = random() % polygon.size();
    const Vec3d from = polygon[edge];
    const Vec3d to = polygon[(edge + 1) % polygon.size()];
    const Vec3d out{to.y - from.y, from.x - to.x, 0};
    const Vec3d centre = (from + to + out) * 0.5;
    if (std::find(centres.begin(), centres.end(), centre) != centres.end()) continue;
    centres.push_back(centre);
    polygon.insert(polygon.begin() + edge + 1, {from + out, to + out});
  }
  return polygon;
}

TEST(Triangulate, ConvexPolygonIsAFanFromItsFirstCorner) {
  const std::vector<Triangle> fan = {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}};
  const Polygon with_straight_corner = {{0, 0, 0}, {1, 0, 0}, {9, 0, 0}, {9, 1, 0}, {0, 1, 0}};
  EXPECT_EQ(triangles_of(with_straight_corner), fan);
  EXPECT_EQ(triangles_of({{0, 0, 0}, {9, 0, 0.3}, {10, 1, 0}, {9, 2, 0.2}, {0, 2, -0.1}}), fan);
}

TEST(Triangulate, ConcavePolygonsAreCoveredExactly) {
  expect_covered_from_every_start({{0, 0, 0}, {9, 1, 0}, {0, 2, 0}, {8, 1, 0}});
  expect_covered_from_every_start(comb(5));
  expect_covered_from_every_start(spiral(80, 3));
  std::mt19937 random(1);
  for (size_t count = 4; count < 40; ++count) expect_covered_from_every_start(star(count, random));
}

TEST(Triangulate, BridgedHolesStayOpen) {
  expect_covered_from_every_start({{0, 0, 0},
                                   {9, 0, 0},
                                   {9, 9, 0},
                                   {0, 9, 0},
                                   {0, 0, 0},
                                   {3, 3, 0},
                                   {3, 6, 0},
                                   {6, 6, 0},
                                   {6, 3, 0},
                                   {3, 3, 0}});
  std::mt19937 random(2);
  for (size_t count = 5; count < 30; ++count) {
    Polygon ring = star(count, random);
    ring.push_back(ring[0]);
    for (size_t i = count + 1; i-- > 0;) ring.push_back(ring[i] * 0.6);
    expect_covered_from_every_start(ring);
  }
}

TEST(Triangulate, OutlinesThatTouchThemselvesAreCoveredExactly) {
  expect_covered_from_every_start(
      {{0, 0, 0}, {4, 0, 0}, {4, 1, 0}, {0, 0, 0}, {4, 2, 0}, {4, 3, 0}, {3, 3, 0}});
  std::mt19937 random(3);
  for (int count = 1; count < 400; ++count) {
    const Polygon polygon = grown_squares(count, random);
    EXPECT_TRUE(is_covered_exactly(polygon)) << count;
    EXPECT_TRUE(is_covered_exactly(moved(polygon))) << count;
  }
}

TEST(Triangulate, RepeatedCornersChangeNoArea) {
  Polygon doubled;
  for (const Vec3d corner : comb(3)) doubled.insert(doubled.end(), 2, corner);
  expect_covered_from_every_start(doubled);
}

TEST(Triangulate, WarpedConcavePolygonIsCutAsTheFlatOneIs) {
  const Polygon flat = comb(4);
  Polygon warped = flat;
  for (size_t i = 0; i < warped.size(); ++i) warped[i].z = 0.01 * static_cast<double>(i % 3);
  for (const Triangle t : triangles_of(warped)) {
    EXPECT_GE(cross(flat[t.b] - flat[t.a], flat[t.c] - flat[t.a]).z, 0);
  }
}

TEST(Triangulate, AnyPolygonKeepsItsOutline) {
  std::mt19937 random(4);
  for (const double scale : {0.0, 1e-300, 1.0, 1e300, HUGE_VAL}) {
    for (size_t count = 3; count < 200; ++count) {
      Polygon polygon(count);
      for (Vec3d& p : polygon)
        p = Vec3<uint64_t>{random() % 5, random() % 5, random() % 2}.as<double>() * scale;
      EXPECT_TRUE(has_outline(triangles_of(polygon), count)) << scale << ' ' << count;
    }
  }
}

TEST(Triangulate, HugePolygonsAreCoveredExactly) {
  constexpr size_t kCorners = 100'000;
  std::mt19937 random(5);
  EXPECT_TRUE(is_covered_exactly(moved(star(kCorners, random))));
  EXPECT_TRUE(is_covered_exactly(moved(comb(kCorners / 4))));
  EXPECT_TRUE(is_covered_exactly(moved(spiral(kCorners, 100))));
}

}  // namespace
}  // namespace sdfbake
