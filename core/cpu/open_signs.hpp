// The CPU's way to the signs of an open mesh.
//
// Which sign a sample gets within the slack is defined by core/geometry's settle_cell and
// wind_packet, and stored hashes rest on it. They are slow. But any sum that proves a sample clear
// of the slack finds their answer, so a quick one goes first, and they get only what is left.
#pragma once

#include <algorithm>
#include <array>

#include "core/cpu/cap_sum.hpp"
#include "core/pipeline/bricks.hpp"

namespace sdfbake {

// Any eight samples of a packet.
struct SomeLanes {
  static constexpr int kEach = 8;
  int lanes[kEach];
  SDFBAKE_SHARED int lane(int i) const { return lanes[i]; }
};

class OpenSigner {
 public:
  SDFBAKE_SHARED explicit OpenSigner(const OpenStage& stage)
      : stage_(stage), job_(stage.job), has_shortcut_(stage.job.shortcut_count > 0) {
    for (int n = 0; n < kBrickSamples; ++n) all_.add(n);
    some_ = all_;
    // Large caps are near to a packet too, so taking packets one by one would gain nothing.
    const CapTreeView& caps = quick_caps();
    if (caps.shape.items > 0 && caps.nodes[1].area > static_cast<float>(caps.shape.items))
      most_near_ *= 8;
  }

  // Call it for each cube of eight bricks, before those.
  SDFBAKE_SHARED void enter(Vec3i first) {
    has_around_ = !cell_at(first, 2 * kBrickSide).within(job_.box).empty() &&
                  around_.prepare(quick_caps(), first, kLooseTolerance / 2, 2 * most_near_);
  }

  // For a brick of a group that did not settle. Fills in the mask if the result is unsettled too.
  SDFBAKE_SHARED OutsideCounts sign(Vec3i first, bool has_pairs, BrickMask& inside) {
    if (cell_at(first, kBrickSide).within(job_.box).empty()) return {0, 0};
    first_ = first;
    is_whole_ = job_.box.holds(cell_at(first, kBrickSide));
    if (has_around_ ? !sum_.prepare(around_, first, kLooseTolerance, most_near_)
                    : !sum_.prepare(quick_caps(), first, kLooseTolerance, most_near_)) {
      return sign_among_many_caps(has_pairs, inside);
    }
    if (sum_.is_smooth() && !(has_pairs && has_shortcut_)) {
      float middle, spread;
      sum_.range(middle, spread);
      if (!in_doubt(middle, sum_.error() + spread + kSlack + kClear) &&
          spread + sum_.error() < 0.4F) {
        const int shift = stage_.shortcut.count(greater(first, job_.box.low));
        return outside_counts(middle - static_cast<float>(shift), job_.caps.rule);
      }
    }
    count_samples();
    judge_all();
    forget_beyond_box();
    if (list_unclear() > kMostForTheSlowSum &&
        sum_.prepare(quick_caps(), first, kTightTolerance, 4 * most_near_)) {
      judge_listed();
      list_unclear();
    }
    if (some_.count > 0) decide_unclear();
    return finish(has_pairs, inside);
  }

 private:
  struct Term {
    uint32_t index;  // of a node, or of a leaf's first cap
    uint32_t caps;   // 0 for a node
  };

  // What one cap or node may add to the error: at first, and where that is not enough.
  static constexpr float kLooseTolerance = 0.012F;
  static constexpr float kTightTolerance = 4e-4F;
  static constexpr int kMostForTheSlowSum = 24;
  // Beyond this from the threshold, every sum agrees. The slow sum's rounding is within the second.
  static constexpr float kClear = kSlack + 0.004F;
  static constexpr float kRounding = 7e-4F;

  SDFBAKE_SHARED const CapTreeView& quick_caps() const {
    return has_shortcut_ ? job_.shortcut_caps : job_.caps;
  }

  // Among cracks, most caps are near the brick but far from any one packet.
  SDFBAKE_SHARED OutsideCounts sign_among_many_caps(bool has_pairs, BrickMask& inside) {
    const OutsideCounts of_brick =
        settle_cell(job_.caps, cell_at(first_, kBrickSide).within(job_.box));
    if (of_brick.settled()) return of_brick;
    count_samples();
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      const Vec3i first = first_ + packet_offset(packet);
      const OutsideCounts outside =
          settle_cell(job_.caps, cell_at(first, kPacketSide).within(job_.box));
      alignas(64) float sums[kPacketSamples] = {};
      const float error =
          outside.settled() ? 0
                            : sum_caps(quick_caps(), first, 4 * kFirstTolerance, HostLanes(), sums);
      for (int lane = 0; lane < kPacketSamples; ++lane) {
        const int n = sample_number(first + lane_offset(lane));
        judge(n, sums[lane], error + kRounding);
        if (!outside.settled()) continue;
        windings_[n] = outside.inside_twice(counts_[n]) ? 2 : 0;
        margins_[n] = kFar;
        decide(n, outside);
      }
    }
    forget_beyond_box();
    list_unclear();
    const std::array<uint64_t, kBrickPackets> unclear = unclear_lanes();
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      if (unclear[packet] != 0) wind(first_ + packet_offset(packet), unclear[packet]);
    }
    return finish(has_pairs, inside);
  }

  SDFBAKE_SHARED void add_counts(const Columns& columns, int* __restrict counts) const {
    for (int x = 0; x < kBrickSide; ++x) {
      const uint32_t* heads = columns.head_at(first_.x + x, first_.y);
      for (int y = 0; y < kBrickSide && heads != nullptr; ++y) {
        int* row = counts + 64 * x + 8 * y;
        int above = 0;
        for (uint32_t at = heads[y]; at != 0; at = columns.links[at].next) {
          const int top = columns.links[at].top() - first_.z;
          const int direction = columns.links[at].direction();
          above += top >= 7 ? direction : 0;
          if (static_cast<unsigned>(top) >= 7) continue;
#pragma omp simd
          for (int z = 0; z < kBrickSide; ++z) row[z] += z <= top ? direction : 0;
        }
#pragma omp simd
        for (int z = 0; z < kBrickSide; ++z) row[z] += above;
      }
    }
  }

  SDFBAKE_SHARED void count_samples() {
    std::fill_n(counts_, kBrickSamples, 0);
    add_counts(stage_.columns, counts_);
    std::copy_n(counts_, kBrickSamples, quick_counts_);
    add_counts(stage_.shortcut, quick_counts_);
  }

  // Keeps the mesh's winding number at a sample, and how far it surely is from the threshold.
  SDFBAKE_SHARED void judge(int n, float cap_winding, float error) {
    windings_[n] = static_cast<float>(quick_counts_[n]) - cap_winding;
    margins_[n] = std::abs(std::abs(windings_[n]) - kInsideFrom) - error;
    errors_[n] = error;
  }

  SDFBAKE_SHARED void judge_all() {
    alignas(64) float sums[kBrickSamples];
    sum_.interpolate(sums);
    sum_.add_near(all_, sums);
    const float error = sum_.error();
#pragma omp simd
    for (int n = 0; n < kBrickSamples; ++n) judge(n, sums[n], error);
  }

  SDFBAKE_SHARED void forget_beyond_box() {
    for (int n = 0; n < kBrickSamples && !is_whole_; ++n) {
      if (job_.box.holds(first_ + sample_offset(n))) continue;
      windings_[n] = 0;
      margins_[n] = kFar;
    }
  }

  SDFBAKE_SHARED void judge_listed() {
    alignas(64) float smooth[kBrickSamples];
    alignas(64) float sums[kBrickSamples] = {};
    sum_.interpolate(smooth);
    sum_.add_near(some_, sums);
    for (int i = 0; i < some_.count; ++i)
      judge(some_.numbers[i], sums[i] + smooth[some_.numbers[i]], sum_.error());
  }

  SDFBAKE_SHARED int list_unclear() {
    int any = 0;
#pragma omp simd reduction(| : any)
    for (int n = 0; n < kBrickSamples; ++n) any |= margins_[n] > kClear ? 0 : 1;
    some_.count = 0;
    for (int n = 0; n < kBrickSamples && any != 0; ++n) {
      if (!(margins_[n] > kClear)) some_.add(n);
    }
    return some_.count;
  }

  // Gives a sample a winding number that is plainly on the side that the slow sum found.
  SDFBAKE_SHARED void decide(int n, OutsideCounts outside) {
    windings_[n] = outside.inside(counts_[n]) ? greater(1.0F, std::abs(windings_[n])) : 0;
  }

  // settle_cell, unless its bound on the gradient is sure to be too large. Sample `n` is 0.87 from
  // the centre: a third of a packet's radius.
  SDFBAKE_SHARED OutsideCounts settle(Vec3i first, int side, float least_variation) const {
    const int n = sample_number(first + side / 2);
    if (is_whole_ && least_variation > 1.5F * (margins_[n] + 2 * errors_[n] + kClear)) {
      return OutsideCounts::unsettled();
    }
    return settle_cell(job_.caps, cell_at(first, side).within(job_.box));
  }

  // The listed samples, as a bit for each lane of each packet.
  SDFBAKE_SHARED std::array<uint64_t, kBrickPackets> unclear_lanes() const {
    std::array<uint64_t, kBrickPackets> unclear = {};
    for (int i = 0; i < some_.count; ++i) {
      const Vec3i at = sample_offset(some_.numbers[i]);
      unclear[(at.x & 4) | (at.y & 4) >> 1 | at.z >> 2] |=
          uint64_t{1} << ((at.x & 3) << 4 | (at.y & 3) << 2 | (at.z & 3));
    }
    return unclear;
  }

  SDFBAKE_SHARED void decide_unclear() {
    const float gradient = least_gradient(job_.caps, first_);
    const OutsideCounts of_brick = settle(first_, kBrickSide, 6 * gradient);
    const std::array<uint64_t, kBrickPackets> unclear = unclear_lanes();
    for (int packet = 0; packet < kBrickPackets; ++packet) {
      if (unclear[packet] == 0) continue;
      const Vec3i first = first_ + packet_offset(packet);
      const OutsideCounts outside =
          of_brick.settled() ? of_brick : settle(first, kPacketSide, 2.59F * gradient);
      if (!outside.settled()) {
        wind(first, unclear[packet]);
        continue;
      }
      for (uint64_t rest = unclear[packet]; rest != 0; rest &= rest - 1) {
        decide(sample_number(first + lane_offset(__builtin_ctzll(rest))), outside);
      }
    }
  }

  // These two are sum_caps, with one walk of the tree for any number of sums.
  SDFBAKE_SHARED float list_terms(Vec3i first, float tolerance) {
    const CapTreeView& tree = job_.caps;
    terms_.clear();
    return walk_caps(
        tree, first.as<float>() + 1.5F, kPacketRadius, tolerance,
        [&](const CapNode& node, float /*gap*/)
            SDFBAKE_INLINE { terms_.push_back({static_cast<uint32_t>(&node - tree.nodes), 0}); },
        [&](const Cap* caps, uint32_t count)
            SDFBAKE_INLINE { terms_.push_back({static_cast<uint32_t>(caps - tree.caps), count}); },
        [] { return false; });
  }

  SDFBAKE_SHARED void sum_terms(Vec3i first, const SomeLanes& lanes, float* __restrict sums) const {
    const LaneOffsets<SomeLanes> offsets({0, 0, 0}, lanes);
    std::fill_n(sums, SomeLanes::kEach, 0.0F);
    for (const Term term : terms_) {
      for (uint32_t i = 0; i < term.caps; ++i)
        add_cap(job_.caps.caps[term.index + i], first, lanes, offsets, sums);
      if (term.caps > 0) continue;
      const CapNode node = job_.caps.nodes[term.index];
      const Vec3f centre = node.centre - first.as<float>();
      for (int i = 0; i < SomeLanes::kEach; ++i)
        sums[i] += dipole_winding(node, centre - offsets[i]);
    }
  }

  // wind_packet, for only the samples whose side or whose doubt the quick sum cannot foretell.
  SDFBAKE_SHARED void wind(Vec3i first, uint64_t unclear) {
    for (float tolerance = kFirstTolerance;; tolerance *= kRefinement) {
      const float error = list_terms(first, tolerance);
      const float doubtful = error > kSlack ? 2 * error - kSlack + kRounding : -kFar;
      int lanes[kPacketSamples + SomeLanes::kEach] = {};
      int count = 0;
      for (int lane = 0; lane < kPacketSamples; ++lane) {
        const float margin = margins_[sample_number(first + lane_offset(lane))];
        const bool is_open = (unclear >> lane & 1) != 0 && !(margin > error + kRounding);
        if (is_open || margin <= doubtful) lanes[count++] = lane;
      }
      // Those nearest the threshold come first: one doubt is enough to go on to a finer sum.
      const auto number_of = [&](int lane) { return sample_number(first + lane_offset(lane)); };
      if (error > kSlack)
        std::ranges::sort(lanes, lanes + count, {},
                          [&](int lane) { return margins_[number_of(lane)]; });
      alignas(32) float sums[kPacketSamples];
      bool doubt = false;
      for (int begin = 0; begin < count; begin += SomeLanes::kEach) {
        if (doubt && errors_[number_of(lanes[begin])] < 1.5F * error) {
          count = begin;
          break;
        }
        SomeLanes some;
        for (int i = 0; i < SomeLanes::kEach; ++i)
          some.lanes[i] = lanes[lesser(begin + i, count - 1)];
        sum_terms(first, some, sums + begin);
        for (int i = begin; i < lesser(count, begin + SomeLanes::kEach); ++i) {
          doubt = doubt || in_doubt(sums[i], counts_[number_of(lanes[i])], error);
        }
      }
      if (doubt) {
        for (int i = 0; i < count; ++i) {
          const int n = number_of(lanes[i]);
          const float winding = static_cast<float>(counts_[n]) - sums[i];
          const float margin = std::abs(std::abs(winding) - kInsideFrom) - error - kRounding;
          if (!(margin > margins_[n])) continue;
          windings_[n] = winding;
          margins_[n] = margin;
          errors_[n] = error + kRounding;
        }
        continue;
      }
      for (int i = 0; i < count; ++i) {
        decide(number_of(lanes[i]), outside_counts(sums[i], job_.caps.rule));
      }
      return;
    }
  }

  SDFBAKE_SHARED OutsideCounts finish(bool has_pairs, BrickMask& inside) const {
    const float lowest = job_.caps.rule == InsideIs::kPositive ? -kFar : -kInsideFrom;
    int twice = 0;
    for (int word = 0; word < 2 * BrickMask::kWords; ++word) {
      uint32_t bits = 0;
      for (int i = 0; i < 32; ++i) {
        const float winding = windings_[32 * word + i];
        bits |= static_cast<uint32_t>((winding > kInsideFrom) | (winding < lowest)) << i;
        twice |= static_cast<int>((winding > 1 + kInsideFrom) | (winding < lowest - 1));
      }
      inside.words[word / 2] = word % 2 == 0 ? bits : inside.words[word / 2] | uint64_t{bits} << 32;
    }
    if (twice != 0) raise_flag(stage_.overlap);
    constexpr int32_t kAny = 1 << 29;
    if (inside.none()) return {-kAny, kAny};
    // No sample of it will be looked at again, so it does not matter how deep inside they seem.
    if (inside.all() && !has_pairs && job_.inside_reach != kFar) return {kAny, kAny};
    return OutsideCounts::unsettled();
  }

  const OpenStage& stage_;
  const BakeJob& job_;
  bool has_shortcut_;
  size_t most_near_ = 48;  // caps that are worth taking sample by sample throughout a brick
  Vec3i first_ = {};
  bool is_whole_ = false;
  CapSum<2 * kBrickSide> around_;
  bool has_around_ = false;
  CapSum<kBrickSide> sum_;
  SampleList all_, some_;
  std::vector<Term> terms_;
  alignas(64) int counts_[kBrickSamples], quick_counts_[kBrickSamples];
  alignas(64) float windings_[kBrickSamples], margins_[kBrickSamples], errors_[kBrickSamples];
};

// Settles or signs each brick of one group.
SDFBAKE_SHARED void sign_group(const OpenStage& stage, size_t group) {
  OpenSigner signer(stage);
  for (int turn = 0; turn < kGroupBricks; ++turn) {
    const Vec3i first = stage.blocks.first_of_group(group) + packet_offset(turn / 8) * 4 +
                        packet_offset(turn % 8) * 2;
    if (turn % 8 == 0) signer.enter(first);
    const size_t cell = group / kBlockGroups * kBlockBricks + brick_number(first);
    stage.cells[cell] = signer.sign(
        first, stage.pairs.starts[cell] != stage.pairs.starts[cell + 1],
        stage.masks[size_t{stage.slots[group]} * kGroupBricks + number_in_group(first)]);
  }
}

}  // namespace sdfbake
