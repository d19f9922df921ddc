// The tree only chooses triangles, so each answer has to be that of a loop over all of them.
#include "core/mesh/oriented_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "core/geometry/fine_crossing.hpp"
#include "core/mesh/face_planes.hpp"
#include "core/mesh/section.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

// With no node, with each number of lanes in the root, with slivers, and where floats are coarse.
std::vector<TriangleMesh> closed_meshes() {
  using namespace shapes;
  std::vector<TriangleMesh> meshes;
  for (const int cuts : {1, 2, 3, 4, 6, 9, 14})
    meshes.push_back(mesh_of(joined(blob(15, cuts, 1), tilted(box({-20, -3, -3}, {20, 3, 3})))));
  meshes.push_back(mesh_of(tilted(cylinder(10, 20, 300))));
  meshes.push_back(mesh_of(joined(box({0, 0, 0}, {8, 8, 8}, 4), box({4, 4, 4}, {12, 12, 12}, 4))));
  meshes.push_back(mesh_of(joined(blob(0.01, 4, 2), moved(blob(0.01, 4, 3), {1e5, 2e4, 3e3}))));
  return meshes;
}

Vec3d random_vector(shapes::Random& random, double reach) {
  const shapes::Point p = random.point(reach);
  return {p[0], p[1], p[2]};
}

// A corner, or the middle of an edge or of a face.
Vec3d point_on(const OrientedTree& tree, shapes::Random& random) {
  const Corners t = tree.corners(random.below(tree.count()));
  return std::array{t.a, (t.a + t.b) * 0.5, t.centre()}[random.below(3)];
}

TEST(OrientedTree, CastsMeetEveryTriangleOnTheirWay) {
  for (const TriangleMesh& mesh : closed_meshes()) {
    const OrientedTree tree(mesh.points, mesh.triangles);
    shapes::Random random(1);
    int hits = 0;
    for (int i = 0; i < 200; ++i) {
      const Vec3d run = random_vector(random, i % 2 == 0 ? 0.01 : 100);
      const Ray ray = {point_on(tree, random) - run * random.between(0, 1), run};
      std::set<uint32_t> wanted, found;
      Hit nearest = {2, false, 0};
      for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
        const Hit hit = tree.meet(ray, triangle);
        if (hit.t <= 1) wanted.insert(triangle);
        if (hit.t <= 1 && hit.is_before(nearest)) nearest = hit;
      }
      tree.cast(ray, [&](const Hit& hit) { EXPECT_TRUE(found.insert(hit.triangle).second); });
      ASSERT_EQ(found, wanted) << tree.count() << " triangles, ray " << i;
      if (wanted.empty()) continue;
      EXPECT_EQ(tree.first_hit(ray).triangle, nearest.triangle);
      ++hits;
    }
    EXPECT_GT(hits, 100);
  }
}

TEST(OrientedTree, FindsEveryTriangleThatARayAlongAnAxisNearlyMeets) {
  constexpr double kMargin = 0.01;
  for (const TriangleMesh& mesh : closed_meshes()) {
    const OrientedTree tree(mesh.points, mesh.triangles);
    shapes::Random random(4);
    for (int i = 0; i < 200; ++i) {
      const auto triangle = static_cast<uint32_t>(random.below(tree.count()));
      Vec3d run = {0, 0, 0};
      run[i % 3] = random.between(-50, 50);
      const Vec3d near = tree.corners(triangle).b + unit(random_vector(random, 1)) * kMargin;
      bool is_found = false;
      tree.find_beside({near - run * random.between(0, 1), run}, kMargin,
                       [&](uint32_t found) { is_found = is_found || found == triangle; });
      ASSERT_TRUE(is_found) << tree.count() << " triangles, ray " << i;
    }
  }
}

TEST(OrientedTree, CountsWhatAllTrianglesWind) {
  for (const TriangleMesh& mesh : closed_meshes()) {
    const OrientedTree tree(mesh.points, mesh.triangles);
    shapes::Random random(2);
    int inside = 0;
    for (int i = 0; i < 200; ++i) {
      const Vec3d point = point_on(tree, random) + random_vector(random, kLift);
      int wanted = 0;
      for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
        const Corners t = tree.corners(triangle);
        wanted += fine_crossing(t.a - point, t.b - point, t.c - point, 1);
      }
      ASSERT_EQ(tree.count_at(point), wanted) << tree.count() << " triangles, point " << i;
      inside += wanted != 0 ? 1 : 0;
    }
    EXPECT_GT(inside, 40);
  }
}

TEST(OrientedTree, FindsEveryTriangleThatCutsASection) {
  for (const TriangleMesh& mesh : closed_meshes()) {
    const OrientedTree tree(mesh.points, mesh.triangles);
    shapes::Random random(3);
    int cuts = 0;
    for (int i = 0; i < 100; ++i) {
      // Of one of its own triangles, or of one that runs through it.
      const Corners across = {point_on(tree, random), point_on(tree, random),
                              point_on(tree, random)};
      const Section section(i % 4 < 2 ? tree.corners(random.below(tree.count())) : across,
                            i % 2 == 0 ? 1 : -1);
      const auto is_cut_by = [&](uint32_t triangle) {
        const std::optional<Trace> trace = section.trace(tree, triangle);
        const bool cuts_it = trace && part_within(*trace, section.outline());
        EXPECT_FALSE(cuts_it && section.is_missed_by(*trace));
        return cuts_it;
      };
      std::set<uint32_t> wanted, found;
      for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
        if (is_cut_by(triangle)) wanted.insert(triangle);
      }
      tree.any_near(section.layer(kLift, kLift), [&](uint32_t triangle) {
        if (is_cut_by(triangle)) found.insert(triangle);
        return false;
      });
      ASSERT_EQ(found, wanted) << tree.count() << " triangles, section " << i;
      EXPECT_EQ(tree.any_near(section.layer(kLift, kLift), is_cut_by), !wanted.empty());
      cuts += static_cast<int>(wanted.size());
    }
    EXPECT_GT(cuts, 0) << tree.count() << " triangles";
  }
}

TEST(OrientedTree, FindsEveryTriangleThatTouchesASection) {
  for (const TriangleMesh& mesh : closed_meshes()) {
    const OrientedTree tree(mesh.points, mesh.triangles);
    shapes::Random random(4);
    int touches = 0;
    for (int i = 0; i < 100; ++i) {
      // It lies on one of the tree's triangles, and looks at that from either of its own sides.
      const Corners t = tree.corners(random.below(tree.count()));
      const Section section = i % 2 == 0 ? Section(t, -1) : Section({t.a, t.c, t.b}, 1);
      for (uint32_t triangle = 0; triangle < tree.count(); ++triangle) {
        if (!section.is_touched_by(tree.corners(triangle))) continue;
        ++touches;
        ASSERT_TRUE(tree.any_against(section.layer(-kLift / 2, kLift),
                                     [&](uint32_t found) { return found == triangle; }))
            << tree.count() << " triangles, section " << i;
      }
    }
    EXPECT_GT(touches, 50) << tree.count() << " triangles";
  }
}

// Boxes of both senses, some with their corners so far astray that they fold.
TEST(FacePlanes, GiveTheTreesCountOrNone) {
  int inside = 0, outside = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    shapes::Random random(seed);
    const shapes::Soup box = shapes::turned(shapes::box({-9, -5, -2}, {9, 5, 2}), seed);
    TriangleMesh mesh = mesh_of(seed % 2 == 0 ? box : shapes::reversed(box));
    const double astray = std::array{0.0, 1e-4, 6.0}[seed % 3];
    for (Vec3d& p : mesh.points)
      p = p + Vec3d{std::sin(7 * p.y), std::sin(5 * p.z), std::sin(3 * p.x)} * astray + 3000.0;
    const OrientedTree tree(mesh.points, mesh.triangles);
    const FacePlanes planes(tree);
    for (int trial = 0; trial < 200; ++trial) {
      const shapes::Point step = random.point(std::array{6.0, 1e-3, 1e-6}[trial % 3]);
      const Vec3d point = tree.corners(trial % 12).centre() + Vec3d{step[0], step[1], step[2]};
      const std::optional<int> count = planes.count_at(point);
      if (!count) continue;
      ASSERT_EQ(*count, tree.count_at(point)) << seed;
      ++(*count == 0 ? outside : inside);
    }
  }
  EXPECT_GT(lesser(inside, outside), 3000);
}

}  // namespace
}  // namespace sdfbake
