// sum_caps for any samples of some packets, with one walk of the tree for them all. It adds the
// same terms in the same order as that does, and so gets its bits.
//
// A term is one long chain of dependent operations, of which a core can overlap only a few. So
// each part of the chain is a loop of its own over many terms.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "core/cpu/signs/exact/packet_walk.hpp"

namespace sdfbake {

class PacketTerms {
 public:
  static constexpr int kPackets = PacketWalk::kPackets;

  // Samples are numbered through all the packets.
  SDFBAKE_SHARED static constexpr int number_of(int packet, int lane) {
    return packet * kPacketSamples + lane;
  }
  SDFBAKE_SHARED static constexpr int packet_of(int number) { return number >> 6; }
  SDFBAKE_SHARED static constexpr int lane_of(int number) { return number & 63; }

  SDFBAKE_SHARED explicit PacketTerms(const CapTreeView& tree) : tree_(tree) {}

  // Says where a packet is, for the next walk.
  SDFBAKE_SHARED void put(int packet, Vec3i first) { firsts_[packet] = first; }

  // Up to PacketWalk::kRounds - 1 finer rounds may be walked ahead.
  SDFBAKE_SHARED void walk(uint32_t packets, float tolerance, int rounds) {
    tolerance_ = tolerance;
    round_ = 0;
    chosen_ = 0;
    walk_.run(tree_, firsts_, packets, tolerance, rounds);
  }

  // Goes on to a round that was walked ahead.
  SDFBAKE_SHARED void refine() {
    tolerance_ *= kRefinement;
    ++round_;
    chosen_ = 0;
  }

  SDFBAKE_SHARED const PacketWalk::Errors& errors(int packet) const {
    return walk_.errors(round_, packet);
  }

  // Whether wind_packet would doubt a sum of this packet.
  SDFBAKE_SHARED bool doubts(int packet, float sum, int count) const {
    if (in_doubt(sum, count, errors(packet).least_claimed)) return true;
    if (!in_doubt(sum, count, errors(packet).most_claimed)) return false;
    const auto nothing = [](const auto&...) SDFBAKE_INLINE { return false; };
    const Vec3f centre = firsts_[packet].as<float>() + 1.5F;
    return in_doubt(sum, count,
                    walk_caps(tree_, centre, kPacketRadius, tolerance_, nothing, nothing, nothing));
  }

  // For samples of those packets, by their numbers. Each packet's should follow each other.
  SDFBAKE_SHARED void sum(std::span<const int> samples, float* __restrict sums) {
    while (!samples.empty()) {
      const size_t count = choose(samples);
      for (size_t done = 0; done < count; done += kMostLanes) {
        const auto some = samples.subspan(done, lesser(count - done, kMostLanes));
        some.size() > kMostLanes / 2 ? sum_lanes<kMostLanes>(some, sums + done)
                                     : sum_lanes<kMostLanes / 2>(some, sums + done);
      }
      samples = samples.subspan(count);
      sums += count;
    }
  }

 private:
  static constexpr size_t kMostLanes = 16;
  // Samples that are worth a list of their own, without the terms that only other packets need.
  static constexpr size_t kEnough = 4 * kMostLanes;
  static constexpr size_t kBatch = 64;

  // A cap's place, or kBatch and a node's, and above that its packets.
  using Term = uint32_t;
  static constexpr int kPlaceBits = 8;

  // A stretch of the chosen packets' terms.
  struct Batch {
    size_t cap_count, node_count;
    uint32_t caps[kBatch], nodes[kBatch];
    float corners[kBatch][9];  // as Cap::seen_from gives them
    Term terms[2 * kBatch];
  };

  // The samples of one sum, an array for each number.
  template <int Count>
  struct Lanes {
    Vec3i samples[Count];
    alignas(64) uint32_t packets[Count];
    alignas(64) float firsts[3][Count];   // of their packets
    alignas(64) float offsets[3][Count];  // from those
    alignas(64) float places[3][Count];   // from the origin

    SDFBAKE_SHARED static Vec3f at(const float (&axes)[3][Count], int i) {
      return {axes[0][i], axes[1][i], axes[2][i]};
    }
  };

  // Chooses the packets of the first of some samples, and returns how many those are.
  SDFBAKE_SHARED size_t choose(std::span<const int> samples) {
    // Within 4096 voxels, floats hold a corner exactly, whichever packet it is seen from.
    const auto may_mix = [&](int sample) SDFBAKE_INLINE {
      const CapNode& root = tree_.nodes[1];
      return length(root.centre - firsts_[packet_of(sample)].as<float>()) + root.radius < 4000;
    };
    uint32_t packets = 1U << packet_of(samples[0]);
    size_t count = 1;
    for (const bool mixes = may_mix(samples[0]); count < samples.size(); ++count) {
      const uint32_t own = 1U << packet_of(samples[count]);
      if ((own & packets) != 0) continue;
      if (!mixes || !may_mix(samples[count])) break;
      // A vector that it would share goes with the next choice.
      if (count >= kEnough && samples.size() - count >= kEnough) {
        count -= count % kMostLanes;
        break;
      }
      packets |= own;
    }
    if (packets != chosen_) fill_batches(packets);
    return count;
  }

  // Each step is written down as both kinds, and counted as what it is: a branch would be a guess.
  SDFBAKE_SHARED void fill_batches(uint32_t packets) {
    const TreeShape shape = tree_.shape;
    const auto steps = walk_.steps();
    chosen_ = packets;
    origin_ = firsts_[lowest_bit(packets)];
    used_ = 0;
    const int shift = kPackets * round_;
    for (auto step = steps.begin(); step != steps.end();) {
      if (used_ == batches_.size()) batches_.emplace_back();
      Batch& batch = batches_[used_++];
      size_t caps = 0, nodes = 0;
      for (; step != steps.end() && caps + kLeafItems <= kBatch && nodes < kBatch; ++step) {
        const uint32_t node = step->node;
        const uint32_t far = step->far >> shift & packets, near = step->near >> shift & packets;
        const uint32_t begin = shape.start(node, shape.depth);
        const uint32_t count = shape.start(node + 1, shape.depth) - begin;
        batch.nodes[nodes] = node;
        batch.terms[caps + nodes] = static_cast<Term>(kBatch + nodes) | far << kPlaceBits;
        nodes += far != 0 ? 1 : 0;
        const Term first = static_cast<Term>(caps) | near << kPlaceBits;
#pragma omp simd simdlen(4)
        for (uint32_t i = 0; i < kLeafItems; ++i) {
          batch.caps[caps + i] = begin + i;
          batch.terms[caps + nodes + i] = first + i;
        }
        caps += count & -static_cast<uint32_t>(near != 0);
      }
      batch.cap_count = caps;
      batch.node_count = nodes;
      place_corners(batch);
    }
  }

  SDFBAKE_SHARED void place_corners(Batch& batch) const {
    const Vec3i p = origin_ * kSnap;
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

  template <int Count>
  SDFBAKE_SHARED void sum_lanes(std::span<const int> samples, float* __restrict sums) const {
    Lanes<Count> lanes;
    for (size_t i = 0; i < Count; ++i) {
      const int n = samples[lesser(i, samples.size() - 1)];
      const Vec3i first = firsts_[packet_of(n)];
      const Vec3i sample = lanes.samples[i] = first + lane_offset(lane_of(n));
      lanes.packets[i] = 1U << (kPlaceBits + packet_of(n));
      SDFBAKE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        lanes.firsts[axis][i] = static_cast<float>(first[axis]);
        lanes.offsets[axis][i] = static_cast<float>((sample - first)[axis]);
        lanes.places[axis][i] = static_cast<float>((sample - origin_)[axis]);
      }
    }
    alignas(64) float total[Count] = {};
    for (const Batch& batch : std::span(batches_).first(used_)) {
      alignas(64) float terms[2 * kBatch * Count];
      cap_terms(batch, lanes, terms);
      node_terms(batch, lanes, terms + kBatch * Count);
      add_in_order(batch, lanes, terms, total);
    }
    std::copy_n(total, samples.size(), sums);
  }

  // Eight lanes at a time, whose totals stay in a register.
  template <int Count>
  SDFBAKE_SHARED static void add_in_order(const Batch& batch, const Lanes<Count>& lanes,
                                          const float* terms, float* __restrict total) {
    for (const Term term : std::span(batch.terms, batch.cap_count + batch.node_count)) {
      const float* values = terms + size_t{term % (1 << kPlaceBits)} * Count;
      const auto add = [&](int i) SDFBAKE_INLINE {
        const float value = values[i];
        total[i] += (lanes.packets[i] & term) != 0 ? value : 0;
      };
      SDFBAKE_UNROLL
      for (int first = 0; first < Count; first += 8) {
#pragma omp simd simdlen(8)
        for (int i = 0; i < 8; ++i) add(first + i);
      }
    }
  }

  template <int Count>
  SDFBAKE_SHARED void cap_terms(const Batch& batch, const Lanes<Count>& lanes,
                                float* __restrict terms) const {
    alignas(64) float volumes[kBatch * Count], spreads[kBatch * Count];
    alignas(64) int delicate[kBatch * Count];
    for (size_t k = 0; k < batch.cap_count; ++k) {
      const float* c = batch.corners[k];
      const auto one = [&](int i) SDFBAKE_INLINE {
        const Vec3f at = lanes.at(lanes.places, i);
        const HalfAngle<float> angle =
            half_angle(Vec3f{c[0], c[1], c[2]} - at, Vec3f{c[3], c[4], c[5]} - at,
                       Vec3f{c[6], c[7], c[8]} - at);
        volumes[k * Count + i] = angle.volume;
        spreads[k * Count + i] = angle.spread;
        delicate[k * Count + i] = angle.delicate();
      };
#pragma omp simd
      for (int i = 0; i < Count; ++i) one(i);
    }
    const size_t count = batch.cap_count * Count;
    int any = 0;
#pragma omp simd reduction(| : any)
    for (size_t n = 0; n < count; ++n) {
      terms[n] = octant_turns(octant_tangent(volumes[n], spreads[n]));
      any |= delicate[n];
    }
#pragma omp simd
    for (size_t n = 0; n < count; ++n) terms[n] = unfolded_turns(terms[n], volumes[n], spreads[n]);
    for (size_t k = 0; any != 0 && k < batch.cap_count; ++k) {
      const int* flags = delicate + k * Count;
      int some = 0;
#pragma omp simd reduction(| : some)
      for (int i = 0; i < Count; ++i) some |= flags[i];
      for (int i = 0; some != 0 && i < Count; ++i) {
        if (flags[i] == 0) continue;
        terms[k * Count + i] = static_cast<float>(
            careful_winding(tree_.caps[batch.caps[k]].corners, lanes.samples[i] * kSnap));
      }
    }
  }

  template <int Count>
  SDFBAKE_SHARED void node_terms(const Batch& batch, const Lanes<Count>& lanes,
                                 float* __restrict terms) const {
    for (size_t k = 0; k < batch.node_count; ++k) {
      const CapNode node = tree_.nodes[batch.nodes[k]];
      const auto one = [&](int i) SDFBAKE_INLINE {
        terms[k * Count + i] = dipole_winding(
            node, node.centre - lanes.at(lanes.firsts, i) - lanes.at(lanes.offsets, i));
      };
#pragma omp simd
      for (int i = 0; i < Count; ++i) one(i);
    }
  }

  CapTreeView tree_;
  // Of the last walk.
  Vec3i firsts_[kPackets] = {};
  float tolerance_ = 0;
  int round_ = 0;
  PacketWalk walk_;
  // Of the chosen packets.
  uint32_t chosen_ = 0;
  Vec3i origin_ = {};
  std::vector<Batch> batches_;
  size_t used_ = 0;
};

}  // namespace sdfbake
