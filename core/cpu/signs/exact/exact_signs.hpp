// The signs that settle_cell and wind_packet give to the samples that a quick sum left unclear.
// It finds their bits with less work, by leaving out all that the quick sum foretells. Packets wait
// until there are enough, of any bricks, to fill a vector.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/cpu/signs/brick_windings.hpp"
#include "core/cpu/signs/cap_sum.hpp"
#include "core/cpu/signs/exact/least_gradient.hpp"
#include "core/cpu/signs/exact/packet_rounds.hpp"
#include "core/cpu/signs/exact/settle_lanes.hpp"

namespace sdfbake {

// Where a brick's signs go.
struct SignedBrick {
  BrickMask* inside;
  OutsideCounts* cell;
  // If all is inside, no sample will be looked at again, and it does not matter how deep they seem.
  bool may_seem_deep;

  // Call it whenever the mask has changed.
  SDFBAKE_SHARED void fill_in_cell() const {
    constexpr int32_t kAny = 1 << 29;
    *cell = inside->none()                   ? OutsideCounts{-kAny, kAny}
            : inside->all() && may_seem_deep ? OutsideCounts{kAny, kAny}
                                             : OutsideCounts::unsettled();
  }
};

class ExactSigner {
 public:
  // Before a brick.
  static constexpr size_t kMostWaiting = PacketRounds::kPackets - 1;

  SDFBAKE_SHARED ExactSigner(const OpenStage& stage, BrickWindings& brick)
      : job_(stage.job), overlap_(stage.overlap), brick_(brick), rounds_(job_.caps) {}

  // Decides the brick's unclear samples, or else moves their packets out to wait.
  // `may_settle` is false if those are known not to. `near` are any of the quick sum's caps.
  SDFBAKE_SHARED void take_unclear(bool may_settle, std::span<const CapSum::NearCap> near,
                                   SignedBrick signs) {
    uint32_t wanted = 0;
    for (int packet = 0; packet < kBrickPackets; ++packet)
      wanted |= brick_.unclear_lanes(packet) != 0 ? 1U << packet : 0;
    const SettleLanes::Results settled =
        may_settle ? settle(wanted, near) : SettleLanes::all_unsettled();
    for (uint32_t rest = wanted; rest != 0; rest &= rest - 1) {
      const int packet = lowest_bit(rest);
      if (!settled[packet].settled()) continue;
      wanted ^= 1U << packet;
      for (uint64_t lanes = brick_.unclear_lanes(packet); lanes != 0; lanes &= lanes - 1)
        brick_.decide(sample_of(packet, __builtin_ctzll(lanes)), settled[packet]);
    }
    for (; wanted != 0; wanted &= wanted - 1) {
      brick_.move_out(lowest_bit(wanted), waiting_[count_]);
      signs_[count_++] = signs;
    }
  }

  // Adds the waiting packets to their bricks' signs, until at most so many are left. Call it
  // between bricks.
  SDFBAKE_SHARED void catch_up(size_t most_left) {
    while (count_ > most_left) {
      const size_t count = lesser<size_t>(count_, PacketRounds::kPackets);
      rounds_.decide_unclear({waiting_, count});
      for (size_t i = 0; i < count; ++i) {
        if (waiting_[i].add_inside(job_.caps.rule, *signs_[i].inside)) raise_flag(overlap_);
        signs_[i].fill_in_cell();
      }
      count_ -= count;
      std::copy_n(waiting_ + count, count_, waiting_);
      std::copy_n(signs_ + count, count_, signs_);
    }
  }

 private:
  // What the brick settles on, or else each of some packets.
  SDFBAKE_SHARED SettleLanes::Results settle(uint32_t packets,
                                             std::span<const CapSum::NearCap> near) {
    SettleLanes::Results results = SettleLanes::all_unsettled();
    // The brick has a lane that the packets leave free, or else a turn of its own.
    for (bool is_first = true;; is_first = false) {
      SettleLanes cells;
      for (uint32_t rest = is_first ? packets : 0; rest != 0; rest &= rest - 1)
        offer(packet_offset(lowest_bit(rest)), kPacketSide, lowest_bit(rest), cells);
      const int spare = lowest_bit(~cells.live());
      const bool has_brick = spare < SettleLanes::kLanes;
      if (has_brick) offer({0, 0, 0}, kBrickSide, spare, cells);
      const SettleLanes::Results found = settle_lanes(cells, near);
      if (is_first) results = found;
      if (!has_brick) continue;
      if (found[spare].settled()) results.fill(found[spare]);
      return results;
    }
  }

  // A shortcut's near caps are not the job's, so those that weighed most in the last walk stand in.
  SDFBAKE_SHARED SettleLanes::Results settle_lanes(SettleLanes& cells,
                                                   std::span<const CapSum::NearCap> near) {
    constexpr float kLeastShare = 0.02F;
    const bool recalls = job_.shortcut_count > 0;
    for (size_t i = 0; i < (recalls ? weighty_.size() : near.size()); ++i) {
      if (!cells.survives(job_.caps.caps[recalls ? weighty_[i].second : near[i].index])) break;
    }
    if (cells.live() == 0) return SettleLanes::all_unsettled();
    if (!least_gradient_) least_gradient_.emplace(job_.caps);
    // From a brick's centre to a whole packet's ball, or else to any sample.
    const float reach = brick_.is_whole ? 0.87F : 6.07F;
    cells.expect_at_least(
        least_gradient_->around(brick_.first.as<float>() + half_of(kBrickSide), reach));
    if (cells.live() == 0) return SettleLanes::all_unsettled();
    weighty_.clear();
    const SettleLanes::Results results =
        cells.settle(job_.caps, [&](uint32_t cap, float share) SDFBAKE_INLINE {
          if (recalls && share > kLeastShare) weighty_.emplace_back(share, cap);
        });
    std::ranges::sort(weighty_, std::greater());
    return results;
  }

  // Puts a cell of the brick in a lane, unless it plainly cannot settle.
  SDFBAKE_SHARED void offer(Vec3i offset, int side, int lane, SettleLanes& cells) const {
    const Box<int32_t> cell = cell_at(brick_.first + offset, side).within(job_.box);
    const float most = most_variation(brick_.first + offset, side);
    if (least_variation(cell) <= most) cells.put(lane, cell, most);
  }

  // A cell settles only if its centre is further from the threshold than the bound on its
  // variation. Sample `n` is 0.87 from the centre: a third of a packet's radius, and a seventh of a
  // brick's.
  SDFBAKE_SHARED float most_variation(Vec3i first, int side) const {
    if (!job_.box.holds(cell_at(first, side))) return kMostVariation;
    const int n = sample_number(first + side / 2);
    const float apart = brick_.margins[n] + 2 * brick_.errors[n] + BrickWindings::kClear;
    return lesser(kMostVariation, (side == kPacketSide ? 1.52F : 1.18F) * apart);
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
    return (high - low) / 2 - PacketRounds::kRounding;
  }

  const BakeJob& job_;
  uint32_t* overlap_;
  BrickWindings& brick_;
  PacketRounds rounds_;
  PacketWindings waiting_[kMostWaiting + kBrickPackets];
  SignedBrick signs_[kMostWaiting + kBrickPackets];
  size_t count_ = 0;
  std::optional<LeastGradient> least_gradient_;
  std::vector<std::pair<float, uint32_t>> weighty_;  // shares and caps
};

}  // namespace sdfbake
