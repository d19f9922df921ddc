#include "core/cpu/signs/packet_terms.hpp"

#include <gtest/gtest.h>

#include "core/mesh/cap_tree.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

void expect_the_shared_sums(const CapTreeView& tree, Vec3i brick, uint32_t packets, float tolerance,
                            PacketTerms& terms) {
  terms.walk(brick, packets, tolerance);
  for (; packets != 0; packets &= packets - 1) {
    const int packet = lowest_bit(packets);
    float wanted[kPacketSamples];
    EXPECT_EQ(terms.choose(packet),
              sum_caps(tree, brick + packet_offset(packet), tolerance, HostLanes(), wanted));
    int lanes[kPacketSamples];
    for (int i = 0; i < kPacketSamples; ++i) lanes[i] = i * 11 % kPacketSamples;
    float sums[kPacketSamples];
    size_t first = 0;
    for (const size_t count : {1, 8, 9, 16, 7, 15, 8}) {
      terms.sum({lanes + first, count}, sums + first);
      first += count;
    }
    for (int i = 0; i < kPacketSamples; ++i) EXPECT_EQ(sums[i], wanted[lanes[i]]);
  }
}

// A last bit seldom changes a sign, so comparing fields would miss most slips.
TEST(PacketTerms, GiveTheBitsOfTheSharedSum) {
  using namespace shapes;
  // Samples lie on the sheet. The far cap's corners are beyond what floats hold exactly.
  const Soup few = joined(sheet(9, 9), moved(loose(1, 1, 3000, 1), {5000, 0, 0}));
  for (const Soup& soup : {few, joined(few, loose(700, 30, 2, 2)), cracked(blob(12, 7, 3))}) {
    const TriangleMesh mesh = mesh_of(soup);
    const CapTree caps =
        build_cap_tree(mesh.points, mesh.triangles, std::vector<uint8_t>(soup.size(), 7));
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
