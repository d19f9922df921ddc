// The CPU's shortcuts to an open mesh's signs rest on bounds. One that is too low changes hashes.
#include "core/cpu/signs/cap_sum.hpp"

#include <gtest/gtest.h>

#include "core/cpu/signs/settle_lanes.hpp"
#include "tests/core/cpu/caps.hpp"

namespace sdfbake {
namespace {

// The worst error in the first brick as a share of the bound, if the cube of this side is the one
// that takes the cap into its polynomial. 0 if it does not.
double share_of_the_bound(const CapTree& caps, int side) {
  CapSum sums[3];
  for (int level = 0; level < 3; ++level) {
    sums[level].prepare(caps.view(), level > 0 ? &sums[level - 1] : nullptr, {0, 0, 0},
                        kGroupSide >> level == side ? 0.5F : 0, 1);
  }
  if (!sums[2].is_smooth()) return 0;
  float found[kBrickSamples];
  sums[2].smooth().at_samples(found);
  double worst = 0;
  for (int n = 0; n < kBrickSamples; ++n)
    worst =
        greater(worst, std::abs(found[n] - true_winding(caps.caps, sample_offset(n).as<double>())));
  // What any sum allows for rounding would hide a distant cap's error.
  CapSum none;
  none.prepare(CapTree().view(), nullptr, {0, 0, 0}, 0, 0);
  return worst / (sums[2].error() - none.error() + 2e-6);
}

// One triangle. Every second one is a sliver.
shapes::Soup some_cap(double spread, double size, uint64_t seed) {
  if (seed % 2 == 0) return shapes::loose(1, spread, size, seed);
  shapes::Random random(seed);
  const double width = random.between(0.05, 3);
  const shapes::Soup sliver = {
      {{{-size, 0, 0}, {size, 0, 0}, {random.between(-size, size), width, 0}}}};
  return shapes::moved(shapes::turned(sliver, seed), random.point(spread));
}

TEST(CapSum, ErrsByNoMoreThanItSays) {
  for (const int side : {8, 16, 32}) {
    double worst = 0;
    for (uint64_t seed = 0; seed < 1800; ++seed) {
      const double size = side * std::array{0.3, 2.0, 20.0}[seed % 3];
      const double middle = half_of(side);
      const shapes::Soup cap = some_cap(4.0 * side, size, seed);
      const CapTree caps = caps_of(shapes::moved(cap, {middle, middle, middle}));
      worst = greater(worst, share_of_the_bound(caps, side));
    }
    EXPECT_LE(worst, 1) << side;
    EXPECT_GE(worst, 0.1) << side;  // or these caps would not notice a wrong bound
  }
}

TEST(CapSum, TakesANarrowCapWithinItsRounding) {
  int narrow = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const CapTree caps = caps_of(some_cap(20, std::array{1.0, 12.0, 200.0}[seed % 3], seed));
    CapLanes lanes = {};
    lanes.put(0, caps.caps[0], Vec3i{7, 7, 7} * (kSnap / 2));
    const CapBounds bounds(lanes, half_of(kBrickSide));
    if (bounds.is_narrow[0] == 0) continue;
    ++narrow;
    float found[kBrickSamples] = {};
    add_cap_to_brick(caps.caps[0], CapIs::kNarrow, {0, 0, 0}, 0xFF, found);
    for (int n = 0; n < kBrickSamples; ++n) {
      ASSERT_NEAR(found[n], true_winding(caps.caps, sample_offset(n).as<double>()),
                  bounds.of_rounding[0])
          << seed;
    }
  }
  EXPECT_GT(narrow, 500);
}

TEST(RootBySeries, IsWithinAMillionth) {
  // Its error repeats with each factor of 4.
  for (int step = 0; step < 3 << 16; ++step) {
    const float x = 1 + static_cast<float>(step) / (1 << 16);
    ASSERT_NEAR(root_by_series(x) / std::sqrt(double{x}), 1, 1e-6) << x;
  }
}

// The root's worst error as a share of its bound, all around it at some times its radius.
double share_of_the_dipoles_bound(const shapes::Soup& soup, float radii) {
  const CapTree caps = caps_of(soup);
  const CapNode& node = caps.nodes[1];
  shapes::Random random(1);
  double worst = 0;
  for (int i = 0; i < 200; ++i) {
    const shapes::Point p = random.point(1);
    const Vec3f to_centre = Vec3d{p[0], p[1], p[2]}.as<float>() *
                            static_cast<float>(node.radius * radii / std::hypot(p[0], p[1], p[2]));
    const double error = dipole_winding(node, to_centre) -
                         true_winding(caps.caps, node.centre.as<double>() - to_centre.as<double>());
    worst = greater(worst, std::abs(error) / dipole_error(node, node.radius * (radii - 1)));
  }
  return worst;
}

TEST(DipoleError, IsABoundAndFromAfarANearOne) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    shapes::Soup soup = shapes::loose(1 + seed % 11, 5, seed % 3 == 0 ? 1 : 8, seed);
    // Flat caps that face one way have no quadrupole to hide their octupole.
    for (size_t i = 0; seed % 2 == 0 && i < soup.size(); ++i) {
      auto& [a, b, c] = soup[i];
      a[2] = b[2] = c[2] = 0;
      if ((b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0])) std::swap(b, c);
    }
    soup = shapes::turned(soup, seed);
    for (const float radii : {1.1F, 2.0F, 6.0F, 30.0F})
      EXPECT_LE(share_of_the_dipoles_bound(soup, radii), 1) << seed << " at " << radii;
    EXPECT_GE(share_of_the_dipoles_bound(soup, 30), 0.6) << seed;
  }
}

TEST(SettleLanes, GiveUpNoCellThatSettles) {
  int settled = 0, given_up = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const CapTree caps = caps_of(shapes::loose(40, 30, seed % 2 == 0 ? 3 : 12, seed));
    const Box<int32_t> cell = cell_at(Vec3i{0, 0, 0}, seed % 4 < 2 ? kPacketSide : kBrickSide);
    SettleLanes lanes;
    lanes.put(0, cell);
    const bool survives =
        std::ranges::all_of(caps.caps, [&](Cap cap) { return lanes.survives(cap); });
    const bool settles = settle_cell(caps.view(), cell).settled();
    EXPECT_EQ(lanes.settle(caps.view())[0].settled(), settles) << seed;
    settled += settles ? 1 : 0;
    given_up += survives ? 0 : 1;
  }
  EXPECT_GT(settled, 30);
  EXPECT_GT(given_up, 30);
}

}  // namespace
}  // namespace sdfbake
