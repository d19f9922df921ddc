// The CPU's way to the signs of an open mesh.
//
// Which sign a sample gets within the slack is defined by core/geometry's settle_cell and
// wind_packet, and stored hashes rest on it. They are slow. But any sum that proves a sample clear
// of the slack finds their answer, so a loose one goes first, then a tight one, and they get only
// what is left.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>

#include "core/cpu/signs/cap_sum.hpp"
#include "core/cpu/signs/exact/exact_signs.hpp"

namespace sdfbake {

class OpenSigner {
 public:
  SDFBAKE_SHARED OpenSigner(const OpenStage& stage, PrepareSum prepare)
      : stage_(stage),
        job_(stage.job),
        caps_(job_.shortcut_count > 0 ? job_.shortcut_caps : job_.caps),
        loose_(prepare, caps_, kLooseTolerance * fineness(are_tiny() ? 0.1F : 0.02F), most_near()),
        tight_(prepare, caps_, kTightTolerance * fineness(0.2F), 4 * most_near()),
        terms_(caps_),
        own_counts_(stage.columns),
        shortcut_counts_(stage.shortcut),
        exact_(stage, brick_) {}

  // Call it for each cube of eight bricks, before those.
  SDFBAKE_SHARED void enter(Vec3i first) {
    const bool is_wanted = !cell_at(first, 2 * kBrickSide).within(job_.box).empty();
    around_ = is_wanted ? settle(*loose_.around(first, 2 * kBrickSide)) : std::nullopt;
  }

  // For a brick of a group that did not settle. Fills in its cell, and if that is unsettled too,
  // its mask. Those are final only once the signer has caught up.
  SDFBAKE_SHARED void sign(Vec3i first, bool has_pairs, OutsideCounts& outside, BrickMask& inside) {
    CapSum* loose = nullptr;
    outside = settle_brick(first, has_pairs, loose);
    if (outside.settled()) return;
    brick_.start(first, job_.box, own_counts_, shortcut_counts_);
    std::span<const CapSum::NearCap> near;
    if (loose != nullptr) {
      near = judge_by_sums(*loose);
    } else {
      judge_among_many_caps();
    }
    const SignedBrick signs = {&inside, &outside, !has_pairs && job_.inside_reach != kFar};
    if (!brick_.unclear.none()) exact_.take_unclear(loose != nullptr, near, signs);
    if (brick_.find_inside(job_.caps.rule, inside.words)) raise_flag(stage_.overlap);
    signs.fill_in_cell();
  }

  // Call it after each brick, and wholly after the last.
  SDFBAKE_SHARED void catch_up(bool wholly) {
    exact_.catch_up(wholly ? 0 : ExactSigner::kMostWaiting);
  }

 private:
  // What one cap or node may add to the error: at first, and where that is not enough.
  static constexpr float kLooseTolerance = 0.016F;
  static constexpr float kTightTolerance = 1.2e-4F;
  static constexpr int kMostForTheSlowSum = 24;
  // A sum with a larger error would leave nearly every sample unclear.
  static constexpr float kMostUsefulError = 0.4F;
  static constexpr float kUnknown = 1e9F;  // as an error

  // Many caps' errors add up to more, so each is allowed less.
  SDFBAKE_SHARED float fineness(float least) const {
    constexpr float kFewCaps = 512;
    return clamped(kFewCaps / static_cast<float>(caps_.shape.items + 1), least, 1.0F);
  }

  // Whether the caps have less area than a voxel's side on average, as in a dense, cracked mesh.
  SDFBAKE_SHARED bool are_tiny() const {
    return caps_.shape.items == 0 ||
           caps_.nodes[1].area < kQuarterOverPi * static_cast<float>(caps_.shape.items);
  }

  // How many short caps are worth taking sample by sample throughout a brick.
  SDFBAKE_SHARED size_t most_near() const { return are_tiny() ? 48 : 384; }

  // A winding number of the caps that signs the whole cube, if there is one.
  SDFBAKE_SHARED static std::optional<float> settle(const CapSum& sum) {
    if (!sum.is_smooth()) return std::nullopt;
    float low, high;
    sum.smooth().range(low, high);
    const float middle = (low + high) / 2;
    const float error = sum.error() + (high - low) / 2;
    if (error > 0.4F || in_doubt(middle, error + kSlack + BrickWindings::kClear))
      return std::nullopt;
    return middle;
  }

  // If it does not settle, `loose` is the sum that is to judge its samples, if any will do.
  SDFBAKE_SHARED OutsideCounts settle_brick(Vec3i first, bool has_pairs, CapSum*& loose) {
    const Box<int32_t> cell = cell_at(first, kBrickSide).within(job_.box);
    if (cell.empty()) return {0, 0};
    std::optional<float> winding = around_;
    loose = winding ? nullptr : loose_.around(first, kBrickSide);
    if (loose != nullptr) winding = settle(*loose);
    if (winding) {
      // Where a triangle is near, the shortcut's count may change within the brick.
      const std::optional<int> shift =
          has_pairs ? even_count(stage_.shortcut, cell) : stage_.shortcut.count(cell.low);
      if (shift) return outside_counts(*winding - static_cast<float>(*shift), job_.caps.rule);
      loose = loose_.around(first, kBrickSide);
    }
    if (loose != nullptr && loose->error() > kMostUsefulError &&
        tight_.around(first, kBrickSide) == nullptr)
      loose = nullptr;
    return loose == nullptr ? settle_cell(job_.caps, cell) : OutsideCounts::unsettled();
  }

  // Returns the caps that it took sample by sample.
  SDFBAKE_SHARED std::span<const CapSum::NearCap> judge_by_sums(CapSum& loose) {
    alignas(64) float near[kBrickSamples] = {};
    alignas(64) float smooth[kBrickSamples];
    std::span<const CapSum::NearCap> added;
    uint32_t slices = BrickWindings::kAllSlices;
    for (CapSum* sum = &loose; sum != nullptr; sum = tight_.around(brick_.first, kBrickSide)) {
      // The tight sum's near caps include the loose one's, and only the others are new.
      if (sum != &loose) {
        std::ranges::sort(loose.near());
        std::ranges::sort(sum->near());
        if (!std::ranges::includes(sum->near(), added)) break;
      }
      for (auto old = added.begin(); const CapSum::NearCap cap : sum->near()) {
        if (old != added.end() && *old == cap) {
          ++old;
        } else {
          add_cap_to_brick(caps_.caps[cap.index], cap.lie, brick_.first, slices, near);
        }
      }
      added = sum->near();
      sum->smooth().at_samples(smooth);
      const float error = sum->error();
      for (; slices != 0; slices &= slices - 1) {
        const int x = lowest_bit(slices);
#pragma omp simd
        for (int n = 64 * x; n < 64 * x + 64; ++n) brick_.judge(n, near[n] + smooth[n], error);
        brick_.end_slice(x, job_.box);
      }
      if (sum != &loose || brick_.unclear.count() <= kMostForTheSlowSum) break;
      slices = brick_.unclear_slices();
    }
    return added;
  }

  // Among cracks, most caps are near the brick but far from any one packet.
  SDFBAKE_SHARED void judge_among_many_caps() {
    SettleLanes packets;
    for (int packet = 0; packet < kBrickPackets; ++packet)
      packets.put(packet,
                  cell_at(brick_.first + packet_offset(packet), kPacketSide).within(job_.box));
    const SettleLanes::Results settled = packets.settle(job_.caps);
    uint32_t unsettled = 0;
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      unsettled |= settled[packet].settled() ? 0 : 1U << packet;
      terms_.put(packet, brick_.first + packet_offset(packet));
    }
    terms_.walk(unsettled, 12 * kFirstTolerance, 1);
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      const OutsideCounts outside = settled[packet];
      const bool is_summed = !outside.settled() && terms_.errors(packet).tight < kMostUsefulError;
      const float error = is_summed ? terms_.errors(packet).tight : kUnknown;
      int samples[kPacketSamples];
      float sums[kPacketSamples] = {};
      for (int lane = 0; lane < kPacketSamples; ++lane)
        samples[lane] = PacketTerms::number_of(packet, lane);
      if (is_summed) terms_.sum(samples, sums);
      for (int lane = 0; lane < kPacketSamples; ++lane) {
        const int n = sample_of(packet, lane);
        brick_.judge(n, sums[lane], error + PacketRounds::kRounding);
        if (!outside.settled()) continue;
        brick_.windings[n] = outside.inside_twice(brick_.counts[n]) ? 2 : 0;
        brick_.margins[n] = kFar;
        brick_.decide(n, outside);
      }
    }
    for (int x = 0; x < kBrickSide; ++x) brick_.end_slice(x, job_.box);
  }

  const OpenStage& stage_;
  const BakeJob& job_;
  const CapTreeView& caps_;  // of the quick sums
  NestedSums loose_, tight_;
  std::optional<float> around_;  // what the cube of eight bricks settled on
  PacketTerms terms_;
  BrickCounts own_counts_, shortcut_counts_;
  BrickWindings brick_;
  ExactSigner exact_;
};

// Settles or signs each brick in the eighths of a group that no other thread takes first.
SDFBAKE_SHARED void sign_group(const OpenStage& stage, size_t group, std::atomic<int>& taken,
                               PrepareSum prepare) {
  int eighth = taken++;
  if (eighth >= 8) return;
  OpenSigner signer(stage, prepare);
  while (eighth < 8) {
    const Vec3i corner = stage.blocks.first_of_group(group) + packet_offset(eighth) * 4;
    signer.enter(corner);
    for (int brick = 0; brick < 8; ++brick) {
      const Vec3i first = corner + packet_offset(brick) * 2;
      const size_t cell = group / kBlockGroups * kBlockBricks + brick_number(first);
      signer.sign(first, stage.pairs.starts[cell] != stage.pairs.starts[cell + 1],
                  stage.cells[cell],
                  stage.masks[size_t{stage.slots[group]} * kGroupBricks + number_in_group(first)]);
      // One call for both, so that the sums are compiled once.
      if (brick == 7) eighth = taken++;
      signer.catch_up(eighth >= 8);
    }
  }
}

}  // namespace sdfbake
