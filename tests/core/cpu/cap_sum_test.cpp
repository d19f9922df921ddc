// The CPU's shortcuts to an open mesh's signs rest on bounds. One that is too low changes hashes.
#include "core/cpu/signs/cap_sum.hpp"

#include <gtest/gtest.h>

#include "core/cpu/signs/exact/least_gradient.hpp"
#include "core/cpu/signs/exact/settle_lanes.hpp"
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
    EXPECT_GE(worst, 0.3) << side;  // or these caps would not notice a wrong bound
  }
}

TEST(CapSum, TakesANarrowCapWithinItsRounding) {
  int narrow = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const CapTree caps = caps_of(some_cap(20, std::array{1.0, 12.0, 200.0}[seed % 3], seed));
    CapLanes lanes = {};
    lanes.put(0, caps.caps[0]);
    lanes.see_from(Vec3i{7, 7, 7} * (kSnap / 2));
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

TEST(CapSum, TakesAnyCapSampleBySample) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    const CapTree caps = caps_of(some_cap(8, std::array{1.0, 12.0, 200.0}[seed % 3], seed));
    float found[kBrickSamples] = {};
    add_cap_to_brick(caps.caps[0], CapIs::kTouching, {0, 0, 0}, 0xFF, found);
    for (int n = 0; n < kBrickSamples; ++n)
      ASSERT_NEAR(found[n], true_winding(caps.caps, sample_offset(n).as<double>()), 2e-4) << seed;
  }
}

TEST(RootBySeries, IsWithinAMillionth) {
  // Its error repeats with each factor of 4.
  for (int step = 0; step < 3 << 16; ++step) {
    const float x = 1 + static_cast<float>(step) / (1 << 16);
    ASSERT_NEAR(root_by_series(x) / std::sqrt(double{x}), 1, 1e-6) << x;
    ASSERT_NEAR(inverse_root_by_series(x) * std::sqrt(double{x}), 1, 1e-6) << x;
    ASSERT_NEAR(closer_root(x) / std::sqrt(double{x}), 1, 1e-7) << x;
  }
}

// The worst error of the root's series as a share of its bound, all around it at some times its
// radius.
double share_of_the_series_bound(const shapes::Soup& soup, float radii) {
  const CapTree caps = caps_of(soup);
  const CapNode& node = caps.nodes[1];
  const float apart = node.radius * radii;
  constexpr Lattice<4> kOnePoint(kCubicNodes, 0);
  shapes::Random random(1);
  double worst = 0;
  for (int i = 0; i < 200; ++i) {
    const shapes::Point p = random.point(1);
    const Vec3f to_centre = Vec3d{p[0], p[1], p[2]}.as<float>() *
                            static_cast<float>(apart / std::hypot(p[0], p[1], p[2]));
    float found[Tricubic::kNodes] = {};
    add_series(node.dipole, caps.series[1], to_centre, kOnePoint, found);
    worst =
        greater(worst, std::abs(found[0] - true_winding(caps.caps, node.centre.as<double>() -
                                                                       to_centre.as<double>())));
  }
  // NodeBounds allows for the dipole's rounding apart from this bound.
  const double rounding = 4e-6 * length(node.dipole) / (apart * apart);
  const CapSeries& series = caps.series[1];
  return (worst - rounding) * std::pow(apart, 5) /
         after_octupole(node.radius, series.most_next, series.spread, 1 / (apart - node.radius));
}

TEST(NodeSeries, ErrsByNoMoreThanItsBound) {
  for (const float radii : {1.1F, 2.0F, 6.0F, 30.0F}) {
    double worst = 0;
    for (uint64_t seed = 0; seed < 120; ++seed)
      worst = greater(worst, share_of_the_series_bound(some_caps(seed), radii));
    EXPECT_LE(worst, 1) << radii;
    EXPECT_GE(worst, radii > 10 ? 0.8 : 0.1) << radii;
  }
}

// Against a sum over points of each cap, with the weights of a rule that is right up to quintics.
TEST(NodeSeries, HasAtLeastItsCapsSpread) {
  constexpr std::pair<double, double> kRule[] = {
      {1.0 / 3, 0.075}, {0.4701420641, 0.1323941528}, {0.1012865073, 0.1259391805}};
  for (uint64_t seed = 0; seed < 60; ++seed) {
    const CapTree caps =
        caps_of(shapes::loose(size_t{1} << seed % 8, 9, seed % 3 == 0 ? 1 : 12, seed));
    double spread = 0;
    for (const Cap& cap : caps.caps) {
      const Corners t = cap.corners.voxels();
      for (const auto& [share, weight] : kRule) {
        for (const Vec3d corner : {t.a, t.b, t.c}) {
          const Vec3d point = (t.a + t.b + t.c) * share + corner * (1 - 3 * share);
          spread += weight * cap.area * kQuarterOverPi *
                    std::pow(length(point - caps.nodes[1].centre.as<double>()), 4);
        }
      }
    }
    EXPECT_GT(caps.series[1].spread / spread, 0.9999) << seed;
    EXPECT_LT(caps.series[1].spread / spread, 5) << seed;
  }
}

// Each has only the one term, and is so small that the polynomial's error is all there is.
TEST(NodeBounds, CoverThePolynomialsErrorForEachTerm) {
  const float half = half_of(kBrickSide);
  for (const bool is_octupole : {false, true}) {
    double worst = 0;
    for (uint64_t seed = 0; seed < 600; ++seed) {
      CapSeries series = caps_of(some_caps(2 * seed + 1)).series[1];
      series = is_octupole ? CapSeries{{}, series.octupole, 0, series.most_octupole, 0, 0}
                           : CapSeries{series.quadrupole, {}, series.most_quadrupole, 0, 0, 0};
      const shapes::Point p = shapes::Random(seed).point(30);
      CapNode node = {};
      node.centre = Vec3d{p[0], p[1], p[2]}.as<float>();
      NodeBounds bounds;
      bounds.put(0, node, series);
      bounds.find_errors({0, 0, 0}, half);
      Tricubic polynomial = {};
      add_series({0, 0, 0}, series, node.centre, Lattice<4>(kCubicNodes, half), polynomial.values);
      float found[kBrickSamples], wanted[Tricubic::kNodes] = {};
      polynomial.at_samples(found);
      const Lattice<4> between({-2.5, -0.5, 0.5, 2.5}, 1);
      add_series({0, 0, 0}, series, node.centre, between, wanted);
      for (int n = 0; n < Tricubic::kNodes; ++n) {
        const Vec3f sample = Vec3f{between.x[n / 16], between.y[n % 16], between.z[n % 16]} + half;
        worst = greater<double>(worst,
                                std::abs(found[sample_number(sample.as<int32_t>())] - wanted[n]) /
                                    (bounds.errors[0] + 1e-12));
      }
    }
    EXPECT_LE(worst, 1) << is_octupole;
    EXPECT_GE(worst, 0.3) << is_octupole;
  }
}

// The shared sum's terms depend on its last bit.
TEST(CapTree, ANodesRadiusIsThatOfItsFurthestCorner) {
  for (const shapes::Soup& soup : {shapes::loose(900, 30, 9, 1), shapes::blob(12, 7, 3)}) {
    const CapTree caps = caps_of(soup);
    for (uint32_t node = 1; node < caps.shape.nodes(); ++node) {
      const int level = static_cast<int>(std::bit_width(node)) - 1;
      double furthest = 0;
      for (uint32_t i = caps.shape.start(node, level); i < caps.shape.start(node + 1, level); ++i) {
        const Corners t = caps.caps[i].corners.voxels();
        for (const Vec3d corner : {t.a, t.b, t.c})
          furthest = greater(furthest, length(corner - caps.nodes[node].centre.as<double>()));
      }
      ASSERT_EQ(caps.nodes[node].radius, static_cast<float>(furthest)) << node;
    }
  }
}

// What settle_cell's bounds come to, if it never stops early.
BallSum whole_sum(const CapTreeView& tree, const Ball& ball) {
  BallSum sum;
  walk_caps(
      tree, ball.centre, ball.radius, kFirstTolerance,
      [&](const CapNode& node, float gap) { sum = sum + ball_sum(node, ball.centre, gap); },
      [&](const Cap* caps, uint32_t count) {
        for (const Cap& cap : std::span(caps, count))
          sum = sum + ball_sum(cap, ball.snapped_centre, ball.radius);
      },
      [] { return false; });
  return sum;
}

TEST(LeastGradient, IsNoMoreThanTheSharedBounds) {
  float of_area = 0, of_rim = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const CapTree caps =
        caps_of(shapes::loose(size_t{1} << seed % 12, 150, seed % 5 < 2 ? 30 : 0.5, seed));
    const Vec3f centre = Vec3f{0, 0, 0} + half_of(kBrickSide);
    const BallSum least = LeastGradient(caps.view()).around(centre, 0.87F);
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      const BallSum sum =
          whole_sum(caps.view(), ball_around(cell_at(packet_offset(packet), kPacketSide)));
      of_area = greater(of_area, least.by_area / sum.by_area);
      of_rim = greater(of_rim, least.by_rim / sum.by_rim);
    }
  }
  EXPECT_LE(greater(of_area, of_rim), 1);
  EXPECT_GE(lesser(of_area, of_rim), 0.9);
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
