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

// A sheet of quads, row by row or in blocks, so that runs of triangles share few points or many.
std::vector<Triangle> sheet(uint32_t side, uint32_t block) {
  std::vector<Triangle> triangles;
  for (uint32_t left = 0; left < side; left += block) {
    for (uint32_t y = 0; y < side; ++y) {
      for (uint32_t x = left; x < std::min(side, left + block); ++x) {
        const uint32_t low = y * (side + 1) + x, high = low + side + 1;
        triangles.insert(triangles.end(), {{low, low + 1, high}, {high, low + 1, high + 1}});
      }
    }
  }
  return triangles;
}

Listing listing_of(const Edges& edges) {
  return edges.collect<Listing::value_type>([](const Edge& edge, Listing& list) {
    list.push_back({{edge.low, edge.high}, {}});
    for (const EdgeUse& use : edge.uses) list.back().second.push_back(use.triangle);
  });
}

std::set<uint32_t> corners_in(Triangle t) { return {t.a, t.b, t.c}; }

// Returns the share of the edges that is listed by default.
double expect_as_in_a_map(uint32_t points, const std::vector<Triangle>& triangles) {
  std::map<Ends, std::vector<uint32_t>> users;
  std::map<Ends, int> rises;
  std::set<std::set<uint32_t>> corner_sets;
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    const Triangle t = triangles[i];
    corner_sets.insert(corners_in(t));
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

  const Edges all(points, triangles, Edges::Listed::kAll), unusual(points, triangles);
  for (const Edges* edges : {&all, &unusual}) {
    EXPECT_EQ(edges->open_count(), expected.open);
    EXPECT_EQ(edges->non_manifold_count(), expected.non_manifold);
    EXPECT_EQ(edges->has_twins(), expected.twins);
    EXPECT_EQ(edges->had_opposed(), expected.opposed);
  }
  EXPECT_EQ(listing_of(all), Listing(users.begin(), users.end()));

  const Listing listed = listing_of(unusual);
  const double share = static_cast<double>(listed.size()) / static_cast<double>(users.size());
  for (const auto& [ends, numbers] : listed) {
    EXPECT_EQ(numbers, users.at(ends));
    users.erase(ends);
  }
  DisjointSets by_the_rest(triangles.size());
  for (const auto& [ends, numbers] : users) {
    EXPECT_TRUE(numbers.size() == 2 && rises[ends] == 1 &&
                corners_in(triangles[numbers.front()]) != corners_in(triangles[numbers.back()]));
    by_the_rest.join(numbers.front(), numbers.back());
  }
  DisjointSets joined = unusual.joined_so_far();
  for (uint32_t i = 0; i < triangles.size(); ++i)
    EXPECT_EQ(joined.find(i).member, by_the_rest.find(i).member);
  return share;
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

TEST(Edges, FlawsAreListedHoweverFarApartTheirTrianglesAre) {
  constexpr uint32_t kSide = 90, kPoints = (kSide + 1) * (kSide + 1);
  for (uint32_t seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::vector<Triangle> triangles = sheet(kSide, seed % 2 == 0 ? kSide : 16);
    for (int flaw = 0; flaw < 6; ++flaw) {
      const auto at = static_cast<ptrdiff_t>(random() % triangles.size());
      const auto elsewhere = static_cast<ptrdiff_t>(random() % triangles.size());
      const Triangle t = triangles[at];
      const Triangle fin = {t.a, t.b, kPoints}, other_fin = {t.b, t.a, kPoints + 1};
      const std::vector<Triangle> added[] = {{}, {t}, {t.reversed()}, {fin}, {fin, other_fin}};
      if (seed / 2 == 0) triangles[at] = t.reversed();
      triangles.insert(triangles.begin() + (flaw % 2 == 0 ? elsewhere : at),
                       added[seed / 2].begin(), added[seed / 2].end());
    }
    EXPECT_LT(expect_as_in_a_map(kPoints + 2, triangles), 0.1);
  }
}

TEST(Weld, JoinsEqualPointsToTheLowestAndNoOthers) {
  for (const uint32_t count : {1, 3, 4095, 4096, 70'000}) {
    for (const uint32_t places : {count, count / 3 + 1}) {
      std::vector<Vec3d> points;
      std::vector<Triangle> triangles, expected;
      for (uint32_t i = 0; i < count; ++i) {
        points.push_back({1.0 * (i % places % 64), 0.5, 1.0 * (i % places >> 6)});
        triangles.push_back({i, 0, count - 1});
        expected.push_back({i % places, 0, (count - 1) % places});
      }
      EXPECT_TRUE(std::ranges::equal(weld(points, triangles), expected)) << count << " " << places;
    }
  }
}

}  // namespace
}  // namespace sdfbake
