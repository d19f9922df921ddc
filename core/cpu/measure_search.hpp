// Measures a brick by a walk through the search tree for each packet.
#pragma once

#include <algorithm>
#include <cstring>

#include "core/cpu/measure_windows.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

template <class Search>
SDFBAKE_SHARED void walk_tree(const SearchTreeView& tree, uint32_t hint, Search& search) {
  if (hint != kNoHint) search.measure(tree, hint);
  search.tighten();
  uint32_t waiting[SearchShape::kMostWaiting];
  waiting[0] = 0;
  for (int count = tree.shape.bottom.items > 0 ? 1 : 0; count > 0;) {
    const uint32_t node = waiting[--count];
    const SearchShape::Children children = tree.shape.children_of(node);
    alignas(32) float ranks[kFan];
    uint32_t wanted = lanes_where([&](int i) SDFBAKE_INLINE {
      ranks[i] = search.remoteness(tree.nodes[node].box(i));
      return ranks[i] < kFar;
    });
    wanted &= (1U << children.count) - 1;
    for (uint32_t rest = search.is_loose() ? wanted : 0; rest != 0; rest &= rest - 1) {
      if (!search.may_win(tree.nodes[node].box(lowest_bit(rest)))) wanted ^= 1U << lowest_bit(rest);
    }
    if (wanted == 0) continue;
    if (children.are_items) {
      bool won = false;
      for (; wanted != 0; wanted &= wanted - 1) {
        const uint32_t item = children.first + lowest_bit(wanted);
        won |= item != hint && search.measure(tree, item);
      }
      if (won) search.tighten();
      continue;
    }
    int nearest = lowest_bit(wanted);
    while ((wanted &= wanted - 1) != 0) {
      const int next = lowest_bit(wanted);
      const bool is_nearer = ranks[next] < ranks[nearest];
      waiting[count++] = children.first + (is_nearer ? nearest : next);
      nearest = is_nearer ? next : nearest;
    }
    waiting[count++] = children.first + nearest;
  }
}

// search_start for each sample of a brick.
SDFBAKE_SHARED void start_brick(const BakeJob& job, Vec3i first, const BrickMask& inside,
                                float* __restrict starts) {
  const float within = job.reach(true) * job.reach(true);
  const float without = job.reach(false) * job.reach(false);
  for (int half = 0; half < 2 * kBrickSide; ++half) {
    const int x = half / 2, shift = half % 2 * 32;
    const auto in_box = static_cast<uint32_t>(slice_in_box(first, x, job.box) >> shift);
    const auto is_inside = static_cast<uint32_t>(inside.words[x] >> shift);
    for (int n = 0; n < 32; ++n) {
      const float start = (is_inside >> n & 1) != 0 ? within : without;
      starts[32 * half + n] = (in_box >> n & 1) != 0 ? start : -1;
    }
  }
}

// Calls visit(lane, sample) for the first of each row of a packet's samples along z.
template <class Visit>
SDFBAKE_SHARED void for_each_row(int packet, Visit visit) {
  const int first = sample_number(packet_offset(packet));
  for (int x = 0; x < kPacketSide; ++x) {
    SDFBAKE_UNROLL
    for (int y = 0; y < kPacketSide; ++y) visit(16 * x + 4 * y, first + 64 * x + 8 * y);
  }
}

// Measures throughout the brick each triangle that may be nearest anywhere in it.
template <int Width, bool WithFaces>
SDFBAKE_SHARED void sift_brick(const SearchTreeView& tree, Vec3i first, Nearest& nearest) {
  const std::span items(tree.items, tree.shape.bottom.items);
  float distances[kMostSifted];
  float least = kFar;
  for (size_t i = 0; i < items.size(); ++i) {
    distances[i] = items[i].measured ? distance_to_centre(rebase(items[i].frame, first)) : kFar;
    least = lesser(least, distances[i]);
  }
  for (size_t i = 0; i < items.size(); ++i) {
    if (distances[i] >= furthest_from_centre(least)) continue;
    measure_window<greater(Width, kBrickSide), WithFaces>(
        rebase(items[i].frame, first), cell_at(Vec3i{0, 0, 0}, kBrickSide), items[i].face, nearest);
  }
}

template <bool WithFaces>
SDFBAKE_SHARED void search_brick(const BakeJob& job, Vec3i first, const BrickMask& inside,
                                 Nearest& nearest) {
  constexpr size_t kRowBytes = kPacketSide * sizeof(float);
  start_brick(job, first, inside, nearest.squared);
  uint32_t hint = kNoHint;
  for (int turn = 0; turn < kBrickPackets; ++turn) {
    const int packet = turn ^ turn >> 1;  // each is next to the last
    PacketSearch<HostLanes, WithFaces> search(first, packet);
    for_each_row(packet, [&](int lane, int n) SDFBAKE_INLINE {
      std::memcpy(search.best + lane, nearest.squared + n, kRowBytes);
    });
    if constexpr (WithFaces) std::fill_n(search.faces, kPacketSamples, UINT32_MAX);
    walk_tree(job.search_tree, hint, search);
    hint = search.last_winner;
    for_each_row(packet, [&](int lane, int n) SDFBAKE_INLINE {
      std::memcpy(nearest.squared + n, search.best + lane, kRowBytes);
      if constexpr (WithFaces) std::memcpy(nearest.faces + n, search.faces + lane, kRowBytes);
    });
  }
  for (float& squared : nearest.squared) squared = greater(squared, 0.0F);
}

}  // namespace sdfbake
