// walk_caps for some packets of a brick together, and for two of wind_packet's rounds: the finer
// tests all the nodes that the other does.
//
// It goes down a layer of twigs at a time, and puts each twig's steps in place of the step that
// entered it. So they end in walk_caps's order, and no branch waits for a node's test.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "core/cpu/signs/dipole_errors.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

// The number in its brick of a packet's sample.
SDFBAKE_SHARED constexpr int sample_of(int packet, int lane) {
  return sample_number(packet_offset(packet) + lane_offset(lane));
}
// The packet that holds a brick's sample.
SDFBAKE_SHARED constexpr int packet_of(int sample) {
  return (sample >> 6 & 4) | (sample >> 4 & 2) | (sample >> 2 & 1);
}

class PacketWalk {
 public:
  static constexpr int kRounds = DipoleErrors::kRounds;

  // A node that some packets take as a dipole, or a leaf whose caps they take. There is a byte of
  // packets for each round.
  struct Step {
    uint32_t node;
    uint16_t far, near;
  };
  using Errors = DipoleErrors::Total;

  // `tolerance` is the first round's.
  SDFBAKE_SHARED void run(const CapTwigs& tree, Vec3i brick, uint32_t packets, float tolerance,
                          int rounds) {
    tolerance_ = tolerance;
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      centres_[packet] = (brick + packet_offset(packet)).as<float>() + 1.5F;
      sums_[packet] = {};
    }
    steps_[0] = {1, 0, static_cast<uint16_t>(rounds > 1 ? packets * kInBothRounds : packets)};
    count_ = tree.layers().empty() ? 0 : 1;
    for (const CapTwigs::Layer& layer : tree.layers()) {
      above_.swap(steps_);
      const std::span<const Step> all(above_.data(), std::exchange(count_, 0));
      for (size_t first = 0; first < all.size(); first += kTogether)
        go_down(layer, all.subspan(first, lesser(all.size() - first, kTogether)));
    }
    for (; packets != 0; packets &= packets - 1) {
      for (int round = 0; round < rounds; ++round)
        errors_[round][lowest_bit(packets)] = sums_[lowest_bit(packets)].total(round, count_);
    }
  }

  SDFBAKE_SHARED std::span<const Step> steps() const { return {steps_.data(), count_}; }
  SDFBAKE_SHARED const Errors& errors(int round, int packet) const {
    return errors_[round][packet];
  }

 private:
  static constexpr int kLanes = CapTwig::kLanes;
  static constexpr size_t kTogether = 16;
  static constexpr uint32_t kInBothRounds = 0x101;

  // For each lane of a twig.
  struct Packets {
    alignas(64) uint32_t of[kLanes];
  };

  // Pairs of a step and a packet, as eight times the step's place plus the packet.
  class Tests {
   public:
    SDFBAKE_SHARED void add(size_t step, uint32_t packets) {
      count_ += list_bits((packets | packets >> 8) & 0xFF, static_cast<uint32_t>(8 * step),
                          numbers_ + count_);
    }
    SDFBAKE_SHARED std::span<const uint32_t> all() const { return {numbers_, count_}; }

   private:
    uint32_t numbers_[kTogether * kBrickPackets];
    size_t count_ = 0;
  };

  SDFBAKE_SHARED void go_down(const CapTwigs::Layer& layer, std::span<const Step> some) {
    const auto twig_of = [&](uint32_t test) SDFBAKE_INLINE -> const CapTwig& {
      return layer.twigs[some[test / 8].node - layer.first_node];
    };
    Packets failing[kTogether], far[kTogether];
    alignas(64) float gaps[kTogether * kBrickPackets][kLanes];
    Tests entering, ending;
    for (size_t i = 0; i < some.size(); ++i) {
      failing[i] = {};
      entering.add(i, some[i].near);
    }
    for (const uint32_t test : entering.all()) measure(twig_of(test), test % 8, gaps[test]);
    for (const uint32_t test : entering.all())
      judge(twig_of(test), test % 8, gaps[test], failing[test / 8]);

    if (const size_t most = count_ + kTogether * kLanes; steps_.size() < most)
      steps_.resize(2 * most);
    Step* next = steps_.data() + count_;
    for (size_t i = 0; i < some.size(); ++i) {
      *next = {some[i].node, some[i].far, 0};
      next += some[i].far != 0 ? 1 : 0;
      if (some[i].near == 0) continue;
      far[i].of[0] = 0;
      const auto add_twig = [&](int first_tip) SDFBAKE_INLINE {
        ending.add(i,
                   add_steps<1>(some[i].node, some[i].near, first_tip, failing[i], far[i], next));
      };
      // Two calls, so that the usual one has its tips as constants.
      layer.levels == CapTwig::kLevels ? add_twig(kLanes / 2) : add_twig(1 << layer.levels);
    }
    count_ = next - steps_.data();
    for (const uint32_t test : ending.all())
      sums_[test % 8].add(twig_of(test), centres_[test % 8], gaps[test], far[test / 8].of,
                          1U << test % 8);
  }

  SDFBAKE_SHARED void measure(const CapTwig& twig, uint32_t packet, float* __restrict gaps) const {
    const Vec3f centre = centres_[packet];
    const auto one = [&](int lane) SDFBAKE_INLINE {
      gaps[lane] = DipoleFit(twig[lane], centre, kPacketRadius).gap;
    };
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) one(lane);
  }

  SDFBAKE_SHARED void judge(const CapTwig& twig, uint32_t packet, const float* gaps,
                            Packets& __restrict failing) const {
    const float coarse = tolerance_, fine = coarse * kRefinement;
    const auto one = [&](int lane) SDFBAKE_INLINE {
      const DipoleFit fit(twig[lane], gaps[lane]);
      const uint32_t of_fine = fit.fails(fine) ? 0x100U << packet : 0;
      failing.of[lane] |= fit.fails(coarse) ? kInBothRounds << packet : of_fine;
    };
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) one(lane);
  }

  // Of a lane that some packets reach, and of those below it. Each is written down, and counted if
  // any packet ends there. Returns those that take any as a dipole.
  template <int Lane>
  SDFBAKE_SHARED static uint32_t add_steps(uint32_t first, uint32_t packets, int first_tip,
                                           const Packets& failing, Packets& far, Step*& next) {
    const uint32_t entering = packets & failing.of[Lane];
    const uint32_t near = Lane >= first_tip ? entering : 0;
    uint32_t ending = far.of[Lane] = packets ^ entering;
    *next = {CapTwig::node_of(first, Lane), static_cast<uint16_t>(ending),
             static_cast<uint16_t>(near)};
    next += (ending | near) != 0 ? 1 : 0;
    if constexpr (2 * Lane < kLanes) {
      ending |= add_steps<2 * Lane>(first, entering ^ near, first_tip, failing, far, next);
      ending |= add_steps<2 * Lane + 1>(first, entering ^ near, first_tip, failing, far, next);
    }
    return ending;
  }

  float tolerance_ = 0;
  Vec3f centres_[kBrickPackets] = {};
  // Until the last layer, a step's `near` are the packets that go on below its node.
  std::vector<Step> steps_ = std::vector<Step>(1), above_ = steps_;
  size_t count_ = 0;
  DipoleErrors sums_[kBrickPackets];
  Errors errors_[kRounds][kBrickPackets] = {};
};

}  // namespace sdfbake
