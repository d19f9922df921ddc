// The signs that settle_cell and wind_packet give to the samples that a quick sum left unclear.
// It finds their bits with less work, by leaving out all that the quick sum foretells.
#pragma once

#include <algorithm>

#include "core/cpu/signs/brick_windings.hpp"
#include "core/cpu/signs/packet_terms.hpp"
#include "core/cpu/signs/settle_lanes.hpp"

namespace sdfbake {

class ExactSigner {
 public:
  // What the shared sum may be off by, beyond its bound.
  static constexpr float kRounding = 7e-4F;

  SDFBAKE_SHARED ExactSigner(const BakeJob& job, BrickWindings& brick)
      : job_(job), brick_(brick), terms_(job.caps) {}

  // `may_settle` is false if the unclear samples' packets are known not to.
  SDFBAKE_SHARED void decide_unclear(bool may_settle) {
    uint64_t unclear_lanes[kBrickPackets];
    uint32_t wanted = 0;
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      unclear_lanes[packet] = brick_.unclear_lanes(packet);
      wanted |= unclear_lanes[packet] != 0 ? 1U << packet : 0;
    }
    const SettleLanes::Results settled = may_settle ? settle(wanted) : SettleLanes::all_unsettled();
    for (uint32_t rest = wanted; rest != 0; rest &= rest - 1) {
      const int packet = lowest_bit(rest);
      if (!settled[packet].settled()) continue;
      wanted ^= 1U << packet;
      const Vec3i first = brick_.first + packet_offset(packet);
      for (uint64_t lanes = unclear_lanes[packet]; lanes != 0; lanes &= lanes - 1)
        brick_.decide(sample_number(first + lane_offset(__builtin_ctzll(lanes))), settled[packet]);
    }
    for (float tolerance = kFirstTolerance; wanted != 0; tolerance *= kRefinement) {
      terms_.walk(brick_.first, wanted, tolerance);
      for (uint32_t rest = wanted; rest != 0; rest &= rest - 1) {
        const int packet = lowest_bit(rest);
        if (wind(packet, unclear_lanes[packet])) wanted ^= 1U << packet;
      }
    }
  }

 private:
  // What the brick settles on, or else each of some packets.
  SDFBAKE_SHARED SettleLanes::Results settle(uint32_t packets) const {
    for (int side = kBrickSide;; side = kPacketSide) {
      SettleLanes cells;
      for (uint32_t rest = side == kBrickSide ? 1 : packets; rest != 0; rest &= rest - 1) {
        const Vec3i first = brick_.first + packet_offset(lowest_bit(rest));
        const Box<int32_t> cell = cell_at(first, side).within(job_.box);
        const float most = most_variation(first, side);
        if (least_variation(cell) <= most) cells.put(lowest_bit(rest), cell, most);
      }
      SettleLanes::Results results = cells.settle(job_.caps);
      if (side == kPacketSide) return results;
      if (!results[0].settled()) continue;
      results.fill(results[0]);
      return results;
    }
  }

  // A cell settles only if its centre is further from the threshold than the bound on its
  // variation. Sample `n` is 0.87 from the centre: a third of a packet's radius.
  SDFBAKE_SHARED float most_variation(Vec3i first, int side) const {
    if (!job_.box.holds(cell_at(first, side))) return kMostVariation;
    const int n = sample_number(first + side / 2);
    return lesser(kMostVariation,
                  1.52F * (brick_.margins[n] + 2 * brick_.errors[n] + BrickWindings::kClear));
  }

  // W varies at least as much as between the cell's corners.
  SDFBAKE_SHARED float least_variation(const Box<int32_t>& cell) const {
    float low = kFar, high = -kFar;
    for (int k = 0; k < 8; ++k) {
      const int n = sample_number(Vec3i{(k & 4) != 0 ? cell.high.x : cell.low.x,
                                        (k & 2) != 0 ? cell.high.y : cell.low.y,
                                        (k & 1) != 0 ? cell.high.z : cell.low.z});
      const float winding = static_cast<float>(brick_.counts[n]) - brick_.windings[n];
      low = lesser(low, winding + brick_.errors[n]);
      high = greater(high, winding - brick_.errors[n]);
    }
    return (high - low) / 2 - kRounding;
  }

  // One round of wind_packet, for only the samples whose side or whose doubt the quick sum cannot
  // foretell. Returns false if it takes a finer round.
  SDFBAKE_SHARED bool wind(int packet, uint64_t unclear) {
    const Vec3i first = brick_.first + packet_offset(packet);
    const float error = terms_.choose(packet);
    const float doubtful = error > kSlack ? 2 * error - kSlack + kRounding : -kFar;
    int lanes[kPacketSamples] = {};
    int count = 0;
    for (int lane = 0; lane < kPacketSamples; ++lane) {
      const float margin = brick_.margins[sample_number(first + lane_offset(lane))];
      const bool is_open = (unclear >> lane & 1) != 0 && !(margin > error + kRounding);
      lanes[count] = lane;
      count += static_cast<int>(is_open) | static_cast<int>(margin <= doubtful);
    }
    // Those nearest the threshold come first: one doubt is enough to go on to a finer sum.
    const auto number_of = [&](int lane) { return sample_number(first + lane_offset(lane)); };
    if (error > kSlack)
      std::ranges::sort(lanes, lanes + count, {},
                        [&](int lane) { return brick_.margins[number_of(lane)]; });
    alignas(32) float sums[kPacketSamples];
    bool doubt = false;
    for (int begin = 0, end = 0; begin < count; begin = end) {
      if (doubt && brick_.errors[number_of(lanes[begin])] < 1.5F * error) {
        count = begin;
        break;
      }
      const bool may_be_last = begin == 0 && error > kSlack;
      end = lesser(count, begin + PacketTerms::kMostLanes / (may_be_last ? 2 : 1));
      terms_.sum({lanes + begin, lanes + end}, sums + begin);
      for (int i = begin; i < end; ++i) {
        doubt = doubt || in_doubt(sums[i], brick_.counts[number_of(lanes[i])], error);
      }
    }
    if (doubt) {
      for (int i = 0; i < count; ++i) {
        const int n = number_of(lanes[i]);
        const float winding = static_cast<float>(brick_.counts[n]) - sums[i];
        const float margin = std::abs(std::abs(winding) - kInsideFrom) - error - kRounding;
        if (!(margin > brick_.margins[n])) continue;
        brick_.windings[n] = winding;
        brick_.margins[n] = margin;
        brick_.errors[n] = error + kRounding;
      }
      return false;
    }
    for (int i = 0; i < count; ++i) {
      brick_.decide(number_of(lanes[i]), outside_counts(sums[i], job_.caps.rule));
    }
    return true;
  }

  const BakeJob& job_;
  BrickWindings& brick_;
  PacketTerms terms_;
};

}  // namespace sdfbake
