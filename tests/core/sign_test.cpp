// Inside and outside, on clean meshes and dirty ones.
#include <cmath>

#include "core/geometry/settle.hpp"
#include "core/surface/inspect.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class Sign : public OnBackend {};
SDFBAKE_ON_EACH_BACKEND(Sign);

Soup cube(double half, Point at = {0, 0, 0}) {
  return moved(box({-half, -half, -half}, {half, half, half}), at);
}

TEST_P(Sign, CleanMeshIsRightAndDrawsNoWarning) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    const Soup soup = blob(25, 5, seed);
    const Baked result = baked(soup);
    EXPECT_TRUE(agrees(result.field, {soup, soup})) << seed;
    EXPECT_TRUE(result.warnings.all().empty());
  }
}

TEST_P(Sign, WholeBlocksInsideAreSolid) {
  const SparseField field = baked(box({-9.5, -9.5, -9.5}, {137.5, 137.5, 137.5}, 8)).field;
  EXPECT_EQ(field.solid_blocks, std::vector({Index3{0, 0, 0}}));
  EXPECT_EQ(value_at(field, {64, 64, 64}), -3);
}

TEST_P(Sign, SurvivesShufflingDoublingAndReversing) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const Soup clean = joined(blob(20, 4, seed), reversed(blob(8, 3, seed + 50)));
    Random random(seed);
    Soup dirty;
    for (const Face& face : clean) {
      const Face turned = random.below(5) == 0 ? reversed({face})[0] : face;
      dirty.insert(dirty.end(), 1 + random.below(3), turned);
    }
    for (size_t i = 1; i < dirty.size(); ++i) std::swap(dirty[i], dirty[random.below(i + 1)]);
    const Baked result = baked(seed % 2 == 0 ? dirty : reversed(dirty));
    EXPECT_TRUE(agrees(result.field, {clean, clean})) << seed;
    EXPECT_TRUE(result.warnings.has("doubled-faces") && result.warnings.has("reversed-faces"));
    EXPECT_EQ(result.warnings.has("inside-out"), seed % 2 == 1);
  }
}

TEST_P(Sign, DoubleSidedQuadsKeepTheirInside) {
  const Soup front = blob(12, 3, 1);
  Soup both = front;
  for (size_t i = 0; i < front.size(); i += 2) {
    const auto [a, b, c] = front[i];
    const Point d = front[i + 1][2];
    both.insert(both.end(), {{d, c, b}, {d, b, a}});
  }
  TriangleMesh mesh = mesh_of(both);
  for (size_t i = 0; i < both.size(); ++i) mesh.faces.push_back(static_cast<int32_t>(i / 2));
  const Baked result = bake_on(*backend_named(GetParam()), std::move(mesh), unit_voxels());
  EXPECT_TRUE(agrees(result.field, {both, front}));
  EXPECT_TRUE(result.warnings.has("doubled-faces"));
}

TEST_P(Sign, HoleDoesNotDrainTheInside) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Soup soup = cut_off(blob(30, 6, seed), 24 - 7 * static_cast<double>(seed));
    const Baked result = baked(soup);
    EXPECT_TRUE(agrees(result.field, {soup, soup}, 6000)) << seed;
    EXPECT_TRUE(result.warnings.has("holes"));
  }
}

// Samples lie exactly on the hidden caps, on their edges, and above and below their corners.
TEST_P(Sign, IsRightAtEverySampleOfABoxWithASideMissing) {
  for (const ptrdiff_t side : {0, 3, 4, 5}) {
    Soup soup = box({-6, -6, -6}, {6, 6, 6}, 2);
    soup.erase(soup.begin() + 8 * side, soup.begin() + 8 * side + 8);
    soup = joined(soup, cube(1, {0, 0, 9}));
    EXPECT_TRUE(agrees(baked(soup).field, {soup, soup}, 40000)) << side;
  }
}

TEST_P(Sign, TJunctionsLeaveNoSpeckInside) {
  Soup soup = box({-8, -8, -8}, {8, 8, 0}, 4);
  std::erase_if(soup, [](const Face& f) { return f[0][2] + f[1][2] + f[2][2] == 0; });
  Soup top = box({-8, -8, 0}, {8, 8, 8}, 5);
  std::erase_if(top, [](const Face& f) { return f[0][2] + f[1][2] + f[2][2] == 0; });
  soup = joined(soup, top);
  const SparseField field = baked(soup).field;
  for_each_sample({{-7, -7, -7}, {7, 7, 7}},
                  [&](Index3 index) { ASSERT_LT(value_at(field, index), 0); });
}

TEST_P(Sign, CracksDoNotDrainTheInside) {
  const Soup soup = cracked(blob(18, 10, 3));
  EXPECT_TRUE(agrees(baked(soup).field, {soup, soup}));
}

TEST_P(Sign, RandomSoupFollowsItsWindingNumber) {
  const Soup soup = loose(60, 8, 14, 5);
  EXPECT_TRUE(agrees(baked(soup).field, {soup, soup}, 8000));
}

TEST_P(Sign, FlatSheetHasNoInside) {
  for (const int cuts : {1, 7}) {
    Soup sheet = box({0.001, -60, -60}, {1, 60, 60}, cuts);
    sheet.resize(sheet.size() / 6);
    for (const Soup& soup : {sheet, tilted(sheet)}) {
      const Baked result = baked(soup);
      EXPECT_FALSE(has_inside(result.field)) << cuts;
      EXPECT_TRUE(result.warnings.has("no-inside"));
    }
  }
}

TEST_P(Sign, LongOpenTubeFollowsItsWindingNumber) {
  Soup tube = box({-1500.3, -6.2, -5.4}, {1500.3, 6.2, 5.4});
  tube.resize(tube.size() - 2);  // a long side
  EXPECT_TRUE(agrees(baked(tube).field, {tube, tube}, 20000));
}

// Otherwise billions of samples around it would be signed one by one.
TEST(Settling, CellsBesideALongSliverSettleWhole) {
  const std::vector<Vec3d> points = {{0, 0, 0}, {16000, 0, 0}, {16000, 0.2, 0}};
  const std::vector<Triangle> caps = {{0, 1, 2}};
  const CapTree tree = build_cap_tree(points, caps, std::vector<uint8_t>{7});
  for (const int away : {8, 32, 64}) {
    const OutsideCounts outside =
        settle_cell(tree.view(), cell_at(Vec3i{8000, away, 0}, kBrickSide));
    EXPECT_TRUE(outside.low == 0 && outside.high == 0) << away;
  }
}

TEST_P(Sign, CavityStaysOutside) {
  const Soup soup = joined(cube(14.3), reversed(cube(6.2)));
  const Baked result = baked(soup);
  EXPECT_EQ(value_at(result.field, {0, 0, 0}), 3);
  EXPECT_TRUE(result.warnings.all().empty());
}

TEST_P(Sign, MirroredPartIsTurnedWithItsCavity) {
  const Soup body = cube(14.3);
  const Soup part = joined(cube(9.1, {20, 1, 2}), reversed(cube(3.6, {23, 1, 2})));
  const Baked result = baked(joined(body, reversed(part)));
  EXPECT_TRUE(agrees(result.field, {joined(body, part), joined(body, part)}, 20000));
  EXPECT_TRUE(result.warnings.has("mirrored-parts") && result.warnings.has("overlap"));
}

TEST_P(Sign, MirroredBarWithBothEndsBuriedIsTurned) {
  const Soup ends = joined(cube(12.2, {-13, 0, 0}), cube(12.2, {13, 0, 0}));
  const Soup bar = box({-20.5, -4.5, -4.5}, {20.5, 4.5, 4.5});
  EXPECT_EQ(value_at(baked(joined(ends, reversed(bar))).field, {10, 0, 0}), -3);
}

// Sixteen overlapping crates cover the middle of a floor, but for a shaft of the given width.
TEST(Inspection, MirroredCrateInAPileIsTurnedOnlyIfSomeOfItIsBare) {
  const auto mirrored_with_shaft = [](double width, uint64_t seed) {
    Random random(seed);
    Soup pile = reversed(box({-4, -3, 0}, {5, 4, 6}));
    for (int n = 0; n < 16; ++n) {
      const double reach = random.between(8, 12);
      const double edge = n < 4 ? width / 2 : random.between(1, 3);
      const double side = n % 2 == 0 ? 1 : -1;
      Point low = {-reach, -reach, 0}, high = {reach, reach, 6};
      (side > 0 ? low : high)[n / 2 % 2] = side * edge;
      pile = joined(pile, box(low, high));
    }
    return inspect(mesh_of(seed % 2 == 0 ? pile : turned(pile, seed))).defects.mirrored_parts;
  };
  for (uint64_t seed = 0; seed < 6; ++seed) {
    EXPECT_EQ(mirrored_with_shaft(-0.1, seed), 0U) << seed;
    EXPECT_EQ(mirrored_with_shaft(0.02, seed), 1U) << seed;
  }
}

// Crates of one height, of which every third is mirrored, turned and saved with few decimals.
Soup rounded_pile(int crates, uint64_t seed, double step = 4e-5) {
  Random random(seed);
  Soup pile;
  for (int n = 0; n < crates; ++n) {
    const double x = random.between(0, 12), y = random.between(0, 12);
    const Soup crate = box({x, y, 0}, {x + 8, y + 8, 4});
    pile = joined(std::move(pile), n % 3 == 0 ? reversed(crate) : crate);
  }
  return rounded(turned(pile, seed), step);
}

TEST(Inspection, RoundedPileHasTheMirroredPartsThatTheFirstReleaseFound) {
  for (uint64_t seed = 0; const uint64_t count : {12, 13, 14, 14, 13, 15}) {
    EXPECT_EQ(inspect(mesh_of(rounded_pile(45, seed))).defects.mirrored_parts, count) << seed;
    ++seed;
  }
}

// Boxes within a larger one and flush with it, in two layers that meet.
Soup flush_pile(uint64_t seed) {
  Random random(seed);
  Soup pile = box({0, 0, 0}, {10, 10, 5});
  for (int n = 0; n < 50; ++n) {
    const auto x = static_cast<double>(random.below(7));
    const double y = random.between(0, 6), z = 2.5 * static_cast<double>(random.below(2));
    const Soup crate = box({x, y, z}, {x + 4, y + 4, z + 2.5});
    pile = joined(std::move(pile), n % 3 == 0 ? reversed(crate) : crate);
  }
  return rounded(turned(pile, seed), seed % 2 == 0 ? 1e-7 : 1e-6);
}

TEST(Inspection, FlushPileHasTheMirroredPartsThatTheFirstReleaseFound) {
  const std::pair<uint64_t, uint64_t> counts[] = {{0, 6}, {2, 7}, {9, 12}, {34, 7}, {157, 11}};
  for (const auto& [seed, count] : counts)
    EXPECT_EQ(inspect(mesh_of(flush_pile(seed))).defects.mirrored_parts, count) << seed;
}

TEST(Inspection, PileWithHolesHasTheMirroredPartsThatTheFirstReleaseFound) {
  for (const uint64_t seed : {38, 51, 55}) {
    Soup pile = rounded_pile(45, seed, 1e-12);
    Random random(seed);
    std::erase_if(pile, [&](const Face& /*face*/) { return random.below(50) == 0; });
    EXPECT_EQ(inspect(mesh_of(pile)).defects.mirrored_parts, 7U) << seed;
  }
}

TEST(Inspection, CratesFlushWithTheTopOfADeepRoundedPileAreMirrored) {
  EXPECT_EQ(inspect(mesh_of(rounded_pile(300, 1))).defects.mirrored_parts, 100U);
}

TEST(Inspection, FacesThatACavityBaresAreNotBuried) {
  const Soup core = box({-2, -2, -2}, {2, 2, 2});
  const Soup shell = box({-9, -9, -9}, {9, 9, 9});
  EXPECT_EQ(inspect(mesh_of(joined(shell, core))).buried, 12U);
  EXPECT_EQ(
      inspect(mesh_of(joined(joined(shell, core), reversed(box({-5, -5, -5}, {5, 5, 5}))))).buried,
      0U);
}

// The winding number jumps by one at the sheet, but only from a half to minus a half.
TEST(Inspection, ASheetBuriesNothingOfARodThroughIt) {
  const Soup rod = box({0.3, 1, -9}, {1.3, 2, 60});
  for (const Soup& cloth : {sheet(5, 5), reversed(sheet(5, 5))})
    EXPECT_EQ(inspect(mesh_of(joined(rod, cloth))).buried, 0U);
}

// Each face of the rod's sides has its middle above the mouth, and no wall cuts it.
TEST(Inspection, FacesThatReachIntoACupAreBuried) {
  Soup cup = box({-10, -10, -20}, {10, 10, 0});
  cup.resize(cup.size() - 2);
  const Soup rod = box({-1, -1, -1.5}, {1, 1, 3});
  EXPECT_EQ(inspect(mesh_of(joined(cup, rod))).buried, 10U);
}

TEST(Inspection, CountsWhatIsWrong) {
  const Soup open = cut_off(blob(10, 4, 1), 8);
  const Soup touching = joined(cube(5, {40, 0, 0}), cube(5, {50, 0, 0}));
  EXPECT_EQ(inspect(mesh_of(open)).defects.holes, 1U);
  EXPECT_EQ(inspect(mesh_of(open)).buried, 0U);
  EXPECT_EQ(inspect(mesh_of(touching)).defects.shared_walls, 2U);
  EXPECT_EQ(inspect(mesh_of(touching)).buried, 4U);
  EXPECT_EQ(inspect(mesh_of(touching)).defects.vertices, 12U);
}

}  // namespace
}  // namespace sdfbake
