// walk_caps for some packets of a brick together.
//
// Each branch waits for a node's test, which is a long chain of operations. So both children are
// tested at once, and the errors are summed apart from the walk.
#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "core/cpu/signs/dipole_error.hpp"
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
  // A node that some packets take as a dipole, or a leaf whose caps they take.
  struct Step {
    uint32_t node;
    uint8_t far, near;
  };

  SDFBAKE_SHARED void run(const CapTreeView& tree, Vec3i brick, uint32_t packets, float tolerance) {
    alignas(32) float centres[3][kBrickPackets];
    for (int i = 0; i < kBrickPackets; ++i) {
      for (int axis = 0; axis < 3; ++axis)
        centres[axis][i] = static_cast<float>((brick + packet_offset(i))[axis]) + 1.5F;
    }
    const CapNode* nodes = tree.nodes;
    const auto test = [&](uint32_t node, uint32_t asking, Tested& tested) SDFBAKE_INLINE {
      float* __restrict gaps = tested.gaps;
      tested.node = node;
      tested.asking = asking;
      tested.failing = lanes_where([&](int i) SDFBAKE_INLINE {
        const DipoleFit fit(nodes[node], {centres[0][i], centres[1][i], centres[2][i]},
                            kPacketRadius);
        gaps[i] = fit.gap;
        return fit.fails(tolerance);
      });
    };
    steps_.clear();
    errors_ = {};
    const uint32_t first_leaf = tree.shape.first_leaf();
    Tested waiting[33];
    Tested* top = waiting;
    if (tree.shape.items > 0) test(1, packets, *top++);
    while (top != waiting) {
      Step steps[kTogether];
      alignas(32) float gaps[kTogether][kBrickPackets];
      size_t count = 0;
      while (top != waiting && count < kTogether) {
        --top;
        const uint32_t node = top->node, entering = top->asking & top->failing;
        const uint32_t far = top->asking ^ entering;
        const bool descends = static_cast<bool>((entering != 0) & (node < first_leaf));
        steps[count] = {node, static_cast<uint8_t>(far),
                        static_cast<uint8_t>(descends ? 0 : entering)};
        std::memcpy(gaps[count], top->gaps, sizeof top->gaps);
        count += far != 0 || !descends ? 1 : 0;
        if (!descends) continue;
        test(2 * node, entering, top[1]);
        test(2 * node + 1, entering, top[0]);
        top += 2;
      }
      add_errors(nodes, {steps, count}, gaps);
      steps_.insert(steps_.end(), steps, steps + count);
    }
  }

  SDFBAKE_SHARED std::span<const Step> steps() const { return steps_; }
  // What walk_caps returns for a packet, and a tighter bound on the same error.
  SDFBAKE_SHARED float claimed_error(int packet) const { return errors_.claimed[packet]; }
  SDFBAKE_SHARED float error(int packet) const { return errors_.tight[packet]; }

 private:
  static constexpr size_t kTogether = 64;

  struct Tested {
    alignas(32) float gaps[kBrickPackets];
    uint32_t node, asking, failing;
  };
  struct Errors {
    alignas(32) float claimed[kBrickPackets], tight[kBrickPackets];
  };

  SDFBAKE_SHARED void add_errors(const CapNode* nodes, std::span<const Step> steps,
                                 const float (*gaps)[kBrickPackets]) {
    Errors sums = errors_;
    for (size_t k = 0; k < steps.size(); ++k) {
      const CapNode& node = nodes[steps[k].node];
      const uint32_t far = steps[k].far;
      const auto add = [&](int i) SDFBAKE_INLINE {
        const float claimed = DipoleFit(node, gaps[k][i]).error();
        const float tight = dipole_error(node, gaps[k][i]);
        sums.claimed[i] += (far & kLaneBits[i]) != 0 ? claimed : 0;
        sums.tight[i] += (far & kLaneBits[i]) != 0 ? tight : 0;
      };
#pragma omp simd simdlen(8)
      for (int i = 0; i < kBrickPackets; ++i) add(i);
    }
    errors_ = sums;
  }

  std::vector<Step> steps_;
  Errors errors_ = {};
};

}  // namespace sdfbake
