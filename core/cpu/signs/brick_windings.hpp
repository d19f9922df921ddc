// What is known so far of an open mesh's winding number at each sample of one brick.
#pragma once

#include <algorithm>

#include "core/cpu/signs/stack_signs.hpp"

namespace sdfbake {

struct BrickWindings {
  // Beyond this from the threshold, every sum agrees.
  static constexpr float kClear = kSlack + 0.004F;
  static constexpr uint32_t kAllSlices = 0xFF;

  // The crossing counts that go with the job's caps, and with those of the quick sum.
  alignas(64) int counts[kBrickSamples], quick_counts[kBrickSamples];
  // A margin is how far the winding number surely is from the threshold.
  alignas(64) float windings[kBrickSamples], margins[kBrickSamples], errors[kBrickSamples];
  BrickMask unclear;
  Vec3i first;
  bool is_whole;  // in the box

  SDFBAKE_SHARED void start(const OpenStage& stage, Vec3i brick_first) {
    first = brick_first;
    is_whole = stage.job.box.holds(cell_at(first, kBrickSide));
    std::fill_n(counts, kBrickSamples, 0);
    add_counts(stage.columns, first, counts);
    std::copy_n(counts, kBrickSamples, quick_counts);
    if (stage.shortcut.slots != nullptr) add_counts(stage.shortcut, first, quick_counts);
  }

  SDFBAKE_SHARED void judge(int n, float cap_winding, float error) {
    windings[n] = static_cast<float>(quick_counts[n]) - cap_winding;
    margins[n] = std::abs(std::abs(windings[n]) - kInsideFrom) - error;
    errors[n] = error;
  }

  // Gives a sample a winding number that is plainly on the side that a shared sum found.
  SDFBAKE_SHARED void decide(int n, OutsideCounts outside) {
    windings[n] = outside.inside(counts[n]) ? greater(1.0F, std::abs(windings[n])) : 0;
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

  // Calls visit(n) for the first sample of each of a packet's rows.
  template <class Visit>
  SDFBAKE_SHARED static void for_each_row(int packet, Visit visit) {
    const int corner = sample_number(packet_offset(packet));
    for (int x = 0; x < kPacketSide; ++x) {
      SDFBAKE_UNROLL
      for (int y = 0; y < kPacketSide; ++y) visit(corner + 64 * x + 8 * y);
    }
  }

  SDFBAKE_SHARED float least_margin(int packet) const {
    alignas(16) float least[] = {kFar, kFar, kFar, kFar};
    for_each_row(packet, [&](int row) SDFBAKE_INLINE {
#pragma omp simd
      for (int z = 0; z < kPacketSide; ++z) least[z] = lesser(margins[row + z], least[z]);
    });
    return lesser(lesser(least[0], least[1]), lesser(least[2], least[3]));
  }

  // Lists a packet's samples that have at most this margin, and returns how many those are.
  SDFBAKE_SHARED size_t list_within(int packet, float margin, int* __restrict listed) const {
    size_t count = 0;
    for_each_row(packet, [&](int row) SDFBAKE_INLINE {
      SDFBAKE_UNROLL
      for (int n = row; n < row + kPacketSide; ++n) {
        listed[count] = n;
        count += margins[n] > margin ? 0 : 1;
      }
    });
    return count;
  }

  // Returns whether some sample is inside twice over.
  SDFBAKE_SHARED bool find_inside(InsideIs rule, BrickMask& inside) const {
    const float lowest = rule == InsideIs::kPositive ? -kFar : -kInsideFrom;
    for (int x = 0; x < kBrickSide; ++x) {
      inside.words[x] = bits_where([&](int n) SDFBAKE_INLINE {
        return (windings[64 * x + n] > kInsideFrom) | (windings[64 * x + n] < lowest);
      });
    }
    int twice = 0;
    for (const float winding : windings)
      twice |= static_cast<int>((winding > 1 + kInsideFrom) | (winding < lowest - 1));
    return twice != 0;
  }
};

}  // namespace sdfbake
