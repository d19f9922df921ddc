#include "core/cpu/signs/packet_terms.hpp"

#include <gtest/gtest.h>

#include "tests/core/cpu/caps.hpp"

namespace sdfbake {
namespace {

void expect_the_shared_sums(const CapTreeView& tree, Vec3i brick, uint32_t packets, float tolerance,
                            PacketTerms& terms) {
  terms.walk(brick, packets, tolerance);
  float wanted[kBrickSamples];
  std::vector<int> samples;
  for (; packets != 0; packets &= packets - 1) {
    const int packet = lowest_bit(packets);
    float sums[kPacketSamples];
    EXPECT_EQ(terms.claimed_error(packet),
              sum_caps(tree, brick + packet_offset(packet), tolerance, HostLanes(), sums));
    for (int lane = 0; lane < kPacketSamples; ++lane) {
      wanted[sample_of(packet, lane)] = sums[lane];
      samples.push_back(sample_of(packet, lane * 11 % kPacketSamples));
    }
  }
  // From all of each packet, down to one sample.
  for (const size_t stride : {1, 7, 23, 64}) {
    std::vector<int> some;
    for (size_t i = 0; i < samples.size(); i += stride) some.push_back(samples[i]);
    float sums[kBrickSamples];
    terms.sum(some, sums);
    for (size_t i = 0; i < some.size(); ++i) EXPECT_EQ(sums[i], wanted[some[i]]);
  }
}

// A last bit seldom changes a sign, so comparing fields would miss most slips.
TEST(PacketTerms, GiveTheBitsOfTheSharedSum) {
  using namespace shapes;
  // Samples lie on the sheet. The far cap's corners are beyond what floats hold exactly.
  const Soup few = joined(sheet(9, 9), moved(loose(1, 1, 3000, 1), {5000, 0, 0}));
  for (const Soup& soup : {few, joined(few, loose(700, 30, 2, 2)),
                           joined(sheet(9, 9), loose(700, 30, 2, 2)), cracked(blob(12, 7, 3))}) {
    const CapTree caps = caps_of(soup);
    const CapTreeView tree = caps.view();
    PacketTerms terms(tree);
    for (const float tolerance : {kFirstTolerance, kFirstTolerance * kRefinement}) {
      expect_the_shared_sums(tree, {0, 0, 0}, 0xFF, tolerance, terms);
      expect_the_shared_sums(tree, {-16, 8, -8}, 0x92, tolerance, terms);
      expect_the_shared_sums(tree, {200, 0, 64}, 0x01, tolerance, terms);
    }
  }
}

}  // namespace
}  // namespace sdfbake
