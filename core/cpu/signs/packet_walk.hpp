// walk_caps for some packets of a brick together.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/cpu/signs/dipole_error.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

// The number in its brick of a packet's sample.
SDFBAKE_SHARED constexpr int sample_of(int packet, int lane) {
  const Vec3i offset = packet_offset(packet) + lane_offset(lane);
  return 64 * offset.x + 8 * offset.y + offset.z;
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
    alignas(32) float claimed[kBrickPackets] = {}, errors[kBrickPackets] = {};
    for (int i = 0; i < kBrickPackets; ++i) {
      for (int axis = 0; axis < 3; ++axis)
        centres[axis][i] = static_cast<float>((brick + packet_offset(i))[axis]) + 1.5F;
    }
    steps_.clear();
    uint32_t entered[33];  // the packets that go into the node at each level
    entered[0] = packets;
    tree.shape.walk_leaves(
        InOrder(),
        [&](uint32_t index) SDFBAKE_INLINE {
          const int level = 32 - __builtin_clz(index);
          const uint32_t asking = entered[level - 1];
          const CapNode node = tree.nodes[index];
          const uint32_t far = lanes_where([&](int i) SDFBAKE_INLINE {
            const DipoleFit fit(node, {centres[0][i], centres[1][i], centres[2][i]}, kPacketRadius);
            const bool fits =
                static_cast<bool>(!fit.fails(tolerance) & ((asking & kLaneBits[i]) != 0));
            const float claim = fit.error(), error = dipole_error(node, fit.gap);
            claimed[i] += fits ? claim : 0;
            errors[i] += fits ? error : 0;
            return fits;
          });
          entered[level] = asking ^ far;
          const uint32_t near = index >= tree.shape.first_leaf() ? entered[level] : 0;
          if ((far | near) != 0)
            steps_.push_back({index, static_cast<uint8_t>(far), static_cast<uint8_t>(near)});
          return entered[level] != 0;
        },
        [](uint32_t /*begin*/, uint32_t /*end*/) {});
    std::copy_n(claimed, kBrickPackets, claimed_);
    std::copy_n(errors, kBrickPackets, errors_);
  }

  SDFBAKE_SHARED std::span<const Step> steps() const { return steps_; }
  // What walk_caps returns for a packet, and a tighter bound on the same error.
  SDFBAKE_SHARED float claimed_error(int packet) const { return claimed_[packet]; }
  SDFBAKE_SHARED float error(int packet) const { return errors_[packet]; }

 private:
  std::vector<Step> steps_;
  float claimed_[kBrickPackets] = {}, errors_[kBrickPackets] = {};
};

}  // namespace sdfbake
