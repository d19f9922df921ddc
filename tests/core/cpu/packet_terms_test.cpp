#include "core/cpu/signs/exact/packet_terms.hpp"

#include <gtest/gtest.h>

#include "tests/core/cpu/caps.hpp"

namespace sdfbake {
namespace {

// The least sum above the threshold that wind_packet does not doubt, for a count of zero.
float first_beyond_doubt(float claimed) {
  float sum = kInsideFrom + (claimed - kSlack) - 1e-5F;
  while (in_doubt(sum, 0, claimed)) sum = std::nextafter(sum, kFar);
  return sum;
}

void expect_the_shared_doubts(const PacketTerms& terms, int packet, float claimed) {
  EXPECT_LE(terms.errors(packet).least_claimed, claimed);
  EXPECT_GE(terms.errors(packet).most_claimed, claimed);
  EXPECT_EQ(terms.doubts(packet, kInsideFrom, 0), claimed > kSlack);
  if (claimed < kSlack + 1e-4F) return;
  EXPECT_FALSE(terms.doubts(packet, first_beyond_doubt(claimed), 0));
  EXPECT_TRUE(terms.doubts(packet, std::nextafter(first_beyond_doubt(claimed), 0.0F), 0));
}

// The packets of one brick, and then of another.
struct TwoBricks {
  Vec3i first, second;
  uint32_t packets;

  Vec3i first_of(int packet) const {
    return (packet < kBrickPackets ? first : second) + packet_offset(packet % kBrickPackets);
  }
};

void expect_the_shared_sums(const CapTreeView& tree, TwoBricks bricks, float tolerance,
                            PacketTerms& terms) {
  constexpr int kSamples = PacketTerms::kPackets * kPacketSamples;
  float wanted[kSamples];
  std::vector<int> samples;
  for (uint32_t rest = bricks.packets; rest != 0; rest &= rest - 1) {
    const int packet = lowest_bit(rest);
    float* sums = wanted + PacketTerms::number_of(packet, 0);
    expect_the_shared_doubts(terms, packet,
                             sum_caps(tree, bricks.first_of(packet), tolerance, HostLanes(), sums));
    for (int lane = 0; lane < kPacketSamples; ++lane)
      samples.push_back(PacketTerms::number_of(packet, lane * 11 % kPacketSamples));
  }
  // From all of each packet, down to one sample.
  for (const size_t stride : {1, 7, 23, 64}) {
    std::vector<int> some;
    for (size_t i = 0; i < samples.size(); i += stride) some.push_back(samples[i]);
    float sums[kSamples];
    terms.sum(some, sums);
    for (size_t i = 0; i < some.size(); ++i) EXPECT_EQ(sums[i], wanted[some[i]]);
  }
}

void expect_the_shared_rounds(const shapes::Soup& soup) {
  const CapTree caps = caps_of(soup);
  PacketTerms terms(caps.view());
  for (const TwoBricks bricks :
       {TwoBricks{{0, 0, 0}, {0, 0, 8}, 0xFFFF}, TwoBricks{{-16, 8, -8}, {8, -16, 0}, 0x4192},
        TwoBricks{{200, 0, 64}, {}, 0x0001}, TwoBricks{{0, 0, 0}, {4400, 8, 0}, 0x8101}}) {
    for (int packet = 0; packet < PacketTerms::kPackets; ++packet)
      terms.put(packet, bricks.first_of(packet));
    terms.walk(bricks.packets, kFirstTolerance, PacketWalk::kRounds);
    expect_the_shared_sums(caps.view(), bricks, kFirstTolerance, terms);
    terms.refine();
    expect_the_shared_sums(caps.view(), bricks, kFirstTolerance * kRefinement, terms);
    terms.walk(bricks.packets, 12 * kFirstTolerance, 1);
    expect_the_shared_sums(caps.view(), bricks, 12 * kFirstTolerance, terms);
  }
}

// A last bit seldom changes a sign, so comparing fields would miss most slips.
TEST(PacketTerms, GiveTheBitsOfTheSharedSum) {
  using namespace shapes;
  // Samples lie on the sheet. The far cap's corners are beyond what floats hold exactly.
  const Soup few = joined(sheet(9, 9), moved(loose(1, 1, 3000, 1), {5000, 0, 0}));
  for (const Soup& soup : {few, joined(few, loose(700, 30, 2, 2)),
                           joined(sheet(9, 9), loose(700, 30, 2, 2)), cracked(blob(12, 7, 3))})
    expect_the_shared_rounds(soup);
}

TEST(PacketTerms, WalkATreeOfAnyDepth) {
  for (int depth = 0; depth <= 10; ++depth) {
    SCOPED_TRACE(depth);
    expect_the_shared_rounds(shapes::loose(size_t{3} << depth, 40, 1.5, depth));
  }
}

// The worst error of a packet's sum as a share of the tight bound, at one place around the caps.
double share_of_the_tight_bound(const shapes::Soup& soup, Vec3i brick) {
  const CapTree caps = caps_of(soup);
  PacketTerms terms(caps.view());
  terms.put(0, brick);
  terms.walk(1, 1, 1);
  const CapNode& root = caps.nodes[1];
  if (DipoleFit(root, brick.as<float>() + 1.5F, kPacketRadius).fails(1)) return 0;
  double worst = 0;
  for (int lane = 0; lane < kPacketSamples; ++lane) {
    const Vec3i sample = brick + lane_offset(lane);
    worst = greater(worst, std::abs(dipole_winding(root, root.centre - sample.as<float>()) -
                                    true_winding(caps.caps, sample.as<double>())));
  }
  return worst / terms.errors(0).tight;
}

TEST(PacketTerms, ErrByNoMoreThanTheySay) {
  for (const double reach : {20.0, 60.0, 300.0}) {
    double worst = 0;
    for (uint64_t seed = 0; seed < 400; ++seed) {
      const shapes::Point p = shapes::Random(seed).point(reach);
      worst = greater(
          worst, share_of_the_tight_bound(some_caps(seed), Vec3d{p[0], p[1], p[2]}.as<int32_t>()));
    }
    EXPECT_LE(worst, 1) << reach;
    EXPECT_GE(worst, 0.7) << reach;
  }
}

}  // namespace
}  // namespace sdfbake
