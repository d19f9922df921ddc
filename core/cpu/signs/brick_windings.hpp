// What is known so far of an open mesh's winding number at each sample of a brick or a packet.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/cpu/signs/brick_counts.hpp"

namespace sdfbake {

// The number in its brick of a packet's sample.
SDFBAKE_SHARED constexpr int sample_of(int packet, int lane) {
  return sample_number(packet_offset(packet) + lane_offset(lane));
}

template <int Samples>
struct Windings {
  alignas(64) int counts[Samples];  // the crossing counts that go with the job's caps
  // A margin is how far the winding number surely is from the threshold.
  alignas(64) float windings[Samples], margins[Samples], errors[Samples];

  // Gives a sample a winding number that is plainly on the side that a shared sum found.
  SDFBAKE_SHARED void decide(int n, OutsideCounts outside) {
    windings[n] = outside.inside(counts[n]) ? greater(1.0F, std::abs(windings[n])) : 0;
  }

  // Fills in a word for each 64 samples. Returns whether some sample is inside twice over.
  SDFBAKE_SHARED bool find_inside(InsideIs rule, uint64_t* words) const {
    const float lowest = rule == InsideIs::kPositive ? -kFar : -kInsideFrom;
    for (int word = 0; word < Samples / 64; ++word) {
      words[word] = bits_where([&](int n) SDFBAKE_INLINE {
        return (windings[64 * word + n] > kInsideFrom) | (windings[64 * word + n] < lowest);
      });
    }
    int twice = 0;
    for (const float winding : windings)
      twice |= static_cast<int>((winding > 1 + kInsideFrom) | (winding < lowest - 1));
    return twice != 0;
  }
};

// By lanes.
struct PacketWindings : Windings<kPacketSamples> {
  Vec3i first;

  SDFBAKE_SHARED float least_margin() const {
    float least = kFar;
#pragma omp simd reduction(min : least)
    for (int lane = 0; lane < kPacketSamples; ++lane) least = lesser(margins[lane], least);
    return least;
  }

  // The lanes that have at most this margin.
  SDFBAKE_SHARED uint64_t within(float margin) const {
    return bits_where([&](int lane) SDFBAKE_INLINE { return !(margins[lane] > margin); });
  }

  // Adds the samples that are inside to its brick's. Returns whether any is inside twice over.
  SDFBAKE_SHARED bool add_inside(InsideIs rule, BrickMask& inside) const {
    uint64_t lanes = 0;
    const bool twice = find_inside(rule, &lanes);
    const int corner = sample_number(first);
    for (int x = 0; x < kPacketSide; ++x) {
      uint64_t bits = lanes >> 16 * x & 0xFFFF;
      bits = (bits | bits << 8) & 0x00FF00FF;
      inside.words[corner / 64 + x] |= ((bits | bits << 4) & 0x0F0F0F0F) << corner % 64;
    }
    return twice;
  }
};

struct BrickWindings : Windings<kBrickSamples> {
  // Beyond this from the threshold, every sum agrees.
  static constexpr float kClear = kSlack + 0.004F;
  static constexpr uint32_t kAllSlices = 0xFF;

  alignas(64) int quick_counts[kBrickSamples];  // those that go with the quick sum's caps
  BrickMask unclear;
  Vec3i first;
  bool is_whole;  // in the box

  SDFBAKE_SHARED void start(Vec3i brick_first, const Box<int32_t>& box, BrickCounts& own,
                            BrickCounts& shortcut) {
    first = brick_first;
    is_whole = box.holds(cell_at(first, kBrickSide));
    std::fill_n(counts, kBrickSamples, 0);
    own.add(first, counts);
    std::copy_n(counts, kBrickSamples, quick_counts);
    shortcut.add(first, quick_counts);
  }

  SDFBAKE_SHARED void judge(int n, float cap_winding, float error) {
    windings[n] = static_cast<float>(quick_counts[n]) - cap_winding;
    margins[n] = std::abs(std::abs(windings[n]) - kInsideFrom) - error;
    errors[n] = error;
  }

  // Call it once a slice has been judged. Samples beyond the box are outside.
  SDFBAKE_SHARED void end_slice(int x, const Box<int32_t>& box) {
    float* slice_windings = windings + 64 * x;
    float* slice_margins = margins + 64 * x;
    if (is_whole) {
      unclear.words[x] =
          bits_where([&](int n) SDFBAKE_INLINE { return !(slice_margins[n] > kClear); });
      return;
    }
    unclear.words[x] =
        bits_where(slice_in_box(first, x, box), [&](int n, bool in_box) SDFBAKE_INLINE {
          slice_windings[n] = in_box ? slice_windings[n] : 0;
          slice_margins[n] = in_box ? slice_margins[n] : kFar;
          return !(slice_margins[n] > kClear);
        });
  }

  SDFBAKE_SHARED uint32_t unclear_slices() const {
    uint32_t slices = 0;
    for (int x = 0; x < kBrickSide; ++x) slices |= unclear.words[x] != 0 ? 1U << x : 0;
    return slices;
  }

  // A bit for each lane of a packet.
  SDFBAKE_SHARED uint64_t unclear_lanes(int packet) const {
    const Vec3i offset = packet_offset(packet);
    uint64_t lanes = 0;
    for (int x = 0; x < kPacketSide; ++x) {
      uint64_t bits = unclear.words[offset.x + x] >> (8 * offset.y + offset.z) & 0x0F0F0F0F;
      bits = (bits | bits >> 4) & 0x00FF00FF;
      lanes |= ((bits | bits >> 8) & 0xFFFF) << 16 * x;
    }
    return lanes;
  }

  // Leaves the packet's samples outside here.
  SDFBAKE_SHARED void move_out(int packet, PacketWindings& to) {
    to.first = first + packet_offset(packet);
    for (int lane = 0; lane < kPacketSamples; lane += kPacketSide) {
      const int row = sample_of(packet, lane);
      std::memcpy(to.counts + lane, counts + row, kPacketSide * sizeof(int));
      std::memcpy(to.windings + lane, windings + row, kPacketSide * sizeof(float));
      std::memcpy(to.margins + lane, margins + row, kPacketSide * sizeof(float));
      std::memcpy(to.errors + lane, errors + row, kPacketSide * sizeof(float));
      std::fill_n(windings + row, kPacketSide, 0.0F);
    }
  }
};

}  // namespace sdfbake
