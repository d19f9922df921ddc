#include "core/cpu/signs/exact/packet_rounds.hpp"

#include <gtest/gtest.h>

#include <memory>

#include "tests/core/cpu/caps.hpp"

namespace sdfbake {
namespace {

// Pairs of squares that face each other along lines through the origin. There each pair's dipole
// errs by `error`, which is most of its bound.
shapes::Soup facing_pairs(int count, double error, double distance) {
  using namespace shapes;
  const double side = std::cbrt(std::abs(error) * std::numbers::pi / 2) * distance;
  const Soup square = error > 0 ? sheet(side, side) : reversed(sheet(side, side));
  const Soup pair =
      joined(moved(square, {0, 0, distance}), reversed(moved(square, {0, 0, distance + side})));
  Soup all;
  for (int i = 0; i < count; ++i) all = joined(std::move(all), turned(pair, i));
  return all;
}

// Adds the distant square that makes up a winding number at the origin.
shapes::Soup with_winding(const shapes::Soup& soup, double wanted) {
  using namespace shapes;
  constexpr double kDistance = 80;
  const double missing = wanted - true_winding(caps_of(soup).caps, {0, 0, 0});
  const double sine = std::sin(std::numbers::pi * std::abs(missing));
  const double side = kDistance * std::sqrt(sine / (1 - sine));
  return joined(soup, moved(sheet(side, side), {0, 0, std::copysign(kDistance, missing)}));
}

// For the first packet. Returns how many samples wind_packet puts on the wrong side.
int expect_the_shared_sides(const CapTree& caps) {
  const CapTreeView tree = caps.view();
  const auto brick = std::make_unique<BrickWindings>();
  const Box<int32_t> box = cell_at(brick->first, kPacketSide);
  float truth[kPacketSamples], sums[kPacketSamples];
  wind_packet<HostLanes>(tree, box, brick->first, brick->counts, sums);
  int wrong = 0;
  for (int lane = 0; lane < kPacketSamples; ++lane) {
    truth[lane] = static_cast<float>(true_winding(caps.caps, lane_offset(lane).as<double>()));
    wrong += (truth[lane] > kInsideFrom) != (sums[lane] > kInsideFrom) ? 1 : 0;
  }
  for (const float known_to : {1e-5F, 3e-3F, 0.1F}) {
    for (int lane = 0; lane < kPacketSamples; ++lane)
      brick->judge(sample_of(0, lane), truth[lane], known_to);
    for (int x = 0; x < kBrickSide; ++x) brick->end_slice(x, box);
    PacketWindings packet;
    brick->move_out(0, packet);
    PacketRounds(tree).decide_unclear({&packet, brick->unclear.none() ? 0U : 1U});
    for (int lane = 0; lane < kPacketSamples; ++lane)
      EXPECT_EQ(std::abs(packet.windings[lane]) > kInsideFrom, sums[lane] > kInsideFrom);
  }
  return wrong;
}

TEST(PacketRounds, GiveTheSharedSidesWhereThoseAreNotTheTrueOnes) {
  using namespace shapes;
  Random random(1);
  int wrong = 0;
  for (int trial = 0; trial < 180; ++trial) {
    SCOPED_TRACE(trial);
    // The first round takes all pairs as dipoles, and the second only the small ones.
    const int large = std::array{0, 16, 64, 160}[trial % 4];
    const Soup pairs = joined(facing_pairs(large, random.between(-2e-4, 2e-4), 200),
                              facing_pairs(512 - large, random.between(-1.3e-5, 1.3e-5), 300));
    // These add much to the first round's claimed error, and little to its true one.
    Soup dust = loose(size_t{700} * (trial % 3), 25, 0.7, trial);
    std::erase_if(dust, [](const auto& t) { return std::hypot(t[0][0], t[0][1], t[0][2]) < 12; });
    const Soup soup = with_winding(joined(joined(pairs, dust), moved(sheet(900, 900), {0, 0, 10})),
                                   kInsideFrom + random.between(-0.012, 0.012));
    wrong += expect_the_shared_sides(caps_of(moved(soup, {1.5, 1.5, 1.5})));
  }
  EXPECT_GT(wrong, 500);
}

// The first round claims an error just above the slack, so it is often the last.
TEST(PacketRounds, GiveTheSharedSidesWhereTwoRoundsErrOppositeWays) {
  using namespace shapes;
  for (const int large : {56, 64, 76, 88, 100, 112}) {
    const Soup pairs =
        joined(facing_pairs(large, -2e-4, 200), facing_pairs(511 - large, 1.3e-5, 300));
    const Soup soup = joined(pairs, moved(sheet(9000, 9000), {0, 0, 100}));
    for (int step = 0; step < 32; ++step) {
      SCOPED_TRACE(testing::Message() << large << " pairs, step " << step);
      CapTree caps =
          caps_of(moved(with_winding(soup, kInsideFrom + 1.5e-4 * step), {1.5, 1.5, 1.5}));
      // No round takes more than a pair as one dipole.
      for (uint32_t node = 1; node < caps.shape.first_leaf(); ++node)
        caps.nodes[node].first_error = 1e20F;
      expect_the_shared_sides(caps);
    }
  }
}

TEST(PacketWindings, GoBackToTheirPlacesInTheBrick) {
  const auto brick = std::make_unique<BrickWindings>();
  brick->first = {-8, 16, 24};
  shapes::Random random(1);
  for (float& winding : brick->windings) winding = static_cast<float>(random.between(-1, 1));
  BrickMask whole, parts;
  brick->find_inside(InsideIs::kNonZero, whole.words);
  PacketWindings packets[kBrickPackets];
  for (int i = 0; i < kBrickPackets; ++i) brick->move_out(i, packets[i]);
  brick->find_inside(InsideIs::kNonZero, parts.words);
  EXPECT_TRUE(parts.none());
  for (const PacketWindings& packet : packets)
    EXPECT_FALSE(packet.add_inside(InsideIs::kNonZero, parts));
  for (int x = 0; x < kBrickSide; ++x) EXPECT_EQ(parts.words[x], whole.words[x]);
}

}  // namespace
}  // namespace sdfbake
