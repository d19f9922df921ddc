#include "core/repair/edges.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "core/repair/weld.hpp"

namespace sdfbake {
namespace {

using Ends = std::pair<uint32_t, uint32_t>;
using Listing = std::vector<std::pair<Ends, std::vector<uint32_t>>>;

// Corners lie within `spread` of each other, so that edges are shared, or at a hub with many edges.
std::vector<Triangle> random_triangles(std::mt19937& random, uint32_t points, size_t count,
                                       uint32_t spread) {
  const uint32_t hub = random() % points;
  std::vector<Triangle> triangles;
  while (triangles.size() < count) {
    const uint32_t first = random() % points;
    const auto near = [&] { return static_cast<uint32_t>((first + random() % spread) % points); };
    const Triangle t = {random() % 64 == 0 ? hub : near(), near(), near()};
    if (!repeats_a_corner(t)) triangles.push_back(t);
  }
  return triangles;
}

void expect_as_in_a_map(uint32_t points, const std::vector<Triangle>& triangles) {
  std::map<Ends, std::vector<uint32_t>> users;
  std::map<Ends, int> rises;
  std::set<std::set<uint32_t>> corner_sets;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const Triangle t = triangles[i];
    corner_sets.insert({t.a, t.b, t.c});
    for (const auto& [from, to] : {Ends{t.a, t.b}, Ends{t.b, t.c}, Ends{t.c, t.a}}) {
      users[std::minmax(from, to)].push_back(i);
      rises[std::minmax(from, to)] += from < to ? 1 : 0;
    }
  }
  Edges::Summary expected = {.twins = corner_sets.size() < triangles.size()};
  for (const auto& [ends, numbers] : users) {
    expected.open += numbers.size() == 1 ? 1 : 0;
    expected.non_manifold += numbers.size() > 2 ? 1 : 0;
    expected.opposed = expected.opposed || (numbers.size() == 2 && rises[ends] != 1);
  }

  const Edges edges(points, triangles);
  const Listing listed = edges.collect<Listing::value_type>([](const Edge& edge, Listing& list) {
    list.push_back({{edge.low, edge.high}, {}});
    for (const EdgeUse& use : edge.uses) list.back().second.push_back(use.triangle);
  });
  EXPECT_EQ(listed, Listing(users.begin(), users.end()));
  EXPECT_EQ(edges.open_count(), expected.open);
  EXPECT_EQ(edges.non_manifold_count(), expected.non_manifold);
  EXPECT_EQ(edges.has_twins(), expected.twins);
  EXPECT_EQ(edges.had_opposed(), expected.opposed);
}

TEST(Edges, SmallMeshesAreListedAsInAMap) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const uint32_t points = 3 + seed % 7;
    expect_as_in_a_map(points, random_triangles(random, points, seed % 6, points));
  }
}

TEST(Edges, ManyBucketsAndRunsAreListedAsInAMap) {
  for (const uint32_t points : {511, 512, 513, 4096, 300'000, 1 << 21}) {
    SCOPED_TRACE(points);
    std::mt19937 random(points);
    expect_as_in_a_map(points, random_triangles(random, points, 9000, 6));
  }
}

}  // namespace
}  // namespace sdfbake
