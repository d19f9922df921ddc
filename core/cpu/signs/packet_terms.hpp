// sum_caps for any 8 or 16 samples of a packet, with one walk of the tree for all such sums in a
// brick. It adds the same terms in the same order as that does, and so gets its bits.
//
// A term is one long chain of dependent operations, of which a core can overlap only a few. So
// each part of the chain is a loop of its own over many terms.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "core/geometry/caps.hpp"

namespace sdfbake {

template <int Count>
struct SomeLanes {
  static constexpr int kEach = Count;
  int lanes[kEach];
  SDFBAKE_SHARED int lane(int i) const { return lanes[i]; }
};

class PacketTerms {
 public:
  static constexpr int kMostLanes = 16;

  SDFBAKE_SHARED explicit PacketTerms(const CapTreeView& tree) : tree_(tree) {}

  // Walks the tree for some of a brick's packets together.
  SDFBAKE_SHARED void walk(Vec3i brick, uint32_t packets, float tolerance) {
    static constexpr uint32_t kBits[kBrickPackets] = {1, 2, 4, 8, 16, 32, 64, 128};
    alignas(32) float centres[3][kBrickPackets];
    alignas(32) float errors[kBrickPackets] = {};
    for (int i = 0; i < kBrickPackets; ++i) {
      for (int axis = 0; axis < 3; ++axis)
        centres[axis][i] = static_cast<float>((brick + packet_offset(i))[axis]) + 1.5F;
    }
    brick_ = brick;
    steps_.clear();
    uint32_t entered[33];  // the packets that go into the node at each level
    entered[0] = packets;
    tree_.shape.walk_leaves(
        InOrder(),
        [&](uint32_t index) SDFBAKE_INLINE {
          const int level = 32 - __builtin_clz(index);
          const uint32_t asking = entered[level - 1];
          const CapNode node = tree_.nodes[index];
          const auto takes = [&](int i) SDFBAKE_INLINE {
            const DipoleFit fit(node, {centres[0][i], centres[1][i], centres[2][i]}, kPacketRadius);
            const bool fits = static_cast<bool>(!fit.fails(tolerance) & ((asking & kBits[i]) != 0));
            const float error = fit.error();
            errors[i] += fits ? error : 0;
            return kBits[i] & -static_cast<uint32_t>(fits);
          };
          uint32_t far = 0;
#pragma omp simd reduction(| : far) simdlen(8)
          for (int i = 0; i < kBrickPackets; ++i) far |= takes(i);
          entered[level] = asking ^ far;
          const uint32_t near = index >= tree_.shape.first_leaf() ? entered[level] : 0;
          if ((far | near) != 0)
            steps_.push_back({index, static_cast<uint8_t>(far), static_cast<uint8_t>(near)});
          return entered[level] != 0;
        },
        [](uint32_t /*begin*/, uint32_t /*end*/) {});
    std::copy_n(errors, kBrickPackets, errors_);
  }

  // Chooses the packet of the next sums from those, and returns the bound on their error.
  SDFBAKE_SHARED float choose(int packet) {
    packet_ = packet;
    first_ = brick_ + packet_offset(packet);
    used_ = 0;
    return errors_[packet];
  }

  // For up to kMostLanes lanes, of which half as many cost about half.
  SDFBAKE_SHARED void sum(std::span<const int> lanes, float* __restrict sums) {
    if (used_ == 0) fill_batches();
    lanes.size() > kMostLanes / 2 ? sum_lanes<kMostLanes>(lanes, sums)
                                  : sum_lanes<kMostLanes / 2>(lanes, sums);
  }

 private:
  static constexpr size_t kBatch = 64;

  // A node that some packets take as a dipole, or a leaf whose caps they take.
  struct Step {
    uint32_t node;
    uint8_t far, near;
  };

  // A stretch of one packet's terms.
  struct Batch {
    size_t cap_count, node_count;
    uint32_t caps[kBatch], nodes[kBatch];
    float corners[kBatch][9];    // as Cap::seen_from gives them
    uint16_t order[2 * kBatch];  // a cap's place, or kBatch and a node's
  };

  // Each step is written down as both kinds, and counted as what it is: a branch would be a guess.
  SDFBAKE_SHARED void fill_batches() {
    const TreeShape shape = tree_.shape;
    for (auto step = steps_.begin(); step != steps_.end();) {
      if (used_ == batches_.size()) batches_.emplace_back();
      Batch& batch = batches_[used_++];
      size_t caps = 0, nodes = 0;
      for (; step != steps_.end() && caps + kLeafItems <= kBatch && nodes < kBatch; ++step) {
        const uint32_t begin = shape.start(step->node, shape.depth);
        const uint32_t count = shape.start(step->node + 1, shape.depth) - begin;
        const uint32_t is_far = step->far >> packet_ & 1;
        const size_t place = caps + (kBatch + nodes - caps) * is_far;
        batch.nodes[nodes] = step->node;
        SDFBAKE_UNROLL
        for (uint32_t i = 0; i < kLeafItems; ++i) {
          batch.caps[caps + i] = begin + i;
          batch.order[caps + nodes + i] = static_cast<uint16_t>(place + i);
        }
        nodes += is_far;
        caps += size_t{count} * (step->near >> packet_ & 1);
      }
      batch.cap_count = caps;
      batch.node_count = nodes;
      place_corners(batch);
    }
  }

  SDFBAKE_SHARED void place_corners(Batch& batch) const {
    const Vec3i p = first_ * kSnap;
    const int32_t from[] = {p.x, p.y, p.z, p.x, p.y, p.z, p.x, p.y, p.z};
    static_assert(sizeof(SnappedTriangle) == sizeof from);
    for (size_t k = 0; k < batch.cap_count; ++k) {
      const auto* bytes = reinterpret_cast<const char*>(&tree_.caps[batch.caps[k]].corners);
      const auto one = [&](size_t i) SDFBAKE_INLINE {
        int32_t to;
        std::memcpy(&to, bytes + i * sizeof to, sizeof to);
        batch.corners[k][i] = static_cast<float>(to - from[i]) * (1.0F / kSnap);
      };
#pragma omp simd
      for (size_t i = 0; i < 8; ++i) one(i);
      one(8);
    }
  }

  template <int Lanes>
  SDFBAKE_SHARED void sum_lanes(std::span<const int> wanted, float* __restrict sums) const {
    SomeLanes<Lanes> lanes;
    for (size_t i = 0; i < Lanes; ++i) lanes.lanes[i] = wanted[lesser(i, wanted.size() - 1)];
    const LaneOffsets<SomeLanes<Lanes>> offsets({0, 0, 0}, lanes);
    alignas(64) float total[Lanes] = {};
    for (const Batch& batch : std::span(batches_).first(used_)) {
      alignas(64) float terms[2 * kBatch * Lanes];
      cap_terms(batch, lanes, offsets, terms);
      node_terms(batch, offsets, terms + kBatch * Lanes);
      for (size_t k = 0; k < batch.cap_count + batch.node_count; ++k) {
        const float* term = terms + size_t{batch.order[k]} * Lanes;
#pragma omp simd
        for (int i = 0; i < Lanes; ++i) total[i] += term[i];
      }
    }
    std::copy_n(total, wanted.size(), sums);
  }

  template <int Lanes>
  SDFBAKE_SHARED void cap_terms(const Batch& batch, const SomeLanes<Lanes>& lanes,
                                const LaneOffsets<SomeLanes<Lanes>>& offsets,
                                float* __restrict terms) const {
    alignas(64) float volumes[kBatch * Lanes], spreads[kBatch * Lanes];
    alignas(64) int delicate[kBatch * Lanes];
    for (size_t k = 0; k < batch.cap_count; ++k) {
      const float* c = batch.corners[k];
      const auto one = [&](int i) SDFBAKE_INLINE {
        const HalfAngle<float> angle =
            half_angle(Vec3f{c[0], c[1], c[2]} - offsets[i], Vec3f{c[3], c[4], c[5]} - offsets[i],
                       Vec3f{c[6], c[7], c[8]} - offsets[i]);
        volumes[k * Lanes + i] = angle.volume;
        spreads[k * Lanes + i] = angle.spread;
        delicate[k * Lanes + i] = angle.delicate();
      };
#pragma omp simd
      for (int i = 0; i < Lanes; ++i) one(i);
    }
    const size_t count = batch.cap_count * Lanes;
    int any = 0;
#pragma omp simd reduction(| : any)
    for (size_t n = 0; n < count; ++n) {
      terms[n] = octant_tangent(volumes[n], spreads[n]);
      any |= delicate[n];
    }
#pragma omp simd
    for (size_t n = 0; n < count; ++n) terms[n] = octant_turns(terms[n]);
#pragma omp simd
    for (size_t n = 0; n < count; ++n) terms[n] = unfolded_turns(terms[n], volumes[n], spreads[n]);
    for (size_t k = 0; any != 0 && k < batch.cap_count; ++k) {
      const int* flags = delicate + k * Lanes;
      int some = 0;
#pragma omp simd reduction(| : some)
      for (int i = 0; i < Lanes; ++i) some |= flags[i];
      for (int i = 0; some != 0 && i < Lanes; ++i) {
        if (flags[i] == 0) continue;
        const Vec3i sample = first_ + lane_offset(lanes.lane(i));
        terms[k * Lanes + i] =
            static_cast<float>(careful_winding(tree_.caps[batch.caps[k]].corners, sample * kSnap));
      }
    }
  }

  template <int Lanes>
  SDFBAKE_SHARED void node_terms(const Batch& batch, const LaneOffsets<SomeLanes<Lanes>>& offsets,
                                 float* __restrict terms) const {
    const Vec3f first = first_.as<float>();
    for (size_t k = 0; k < batch.node_count; ++k) {
      const CapNode node = tree_.nodes[batch.nodes[k]];
      const Vec3f centre = node.centre - first;
      const auto one = [&](int i) SDFBAKE_INLINE {
        terms[k * Lanes + i] = dipole_winding(node, centre - offsets[i]);
      };
#pragma omp simd
      for (int i = 0; i < Lanes; ++i) one(i);
    }
  }

  const CapTreeView& tree_;
  // Of the last walk.
  Vec3i brick_ = {};
  std::vector<Step> steps_;
  float errors_[kBrickPackets] = {};
  // Of the chosen packet.
  int packet_ = 0;
  Vec3i first_ = {};
  std::vector<Batch> batches_;
  size_t used_ = 0;  // none until the first sum
};

}  // namespace sdfbake
