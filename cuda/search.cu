// Exact distances for bands so wide that windows would be wasteful; see core/geometry/search.hpp.
#include "cuda/brick_keys.cuh"

namespace sdfbake {
namespace {

__device__ __forceinline__ OrientedBox<float> box_of_thread(const OrientedBox<float>& own,
                                                            int lane) {
  const auto fetch = [lane](Vec3f vector) {
    return Vec3f{__shfl_sync(kWholeWarp, vector.x, lane), __shfl_sync(kWholeWarp, vector.y, lane),
                 __shfl_sync(kWholeWarp, vector.z, lane)};
  };
  return {fetch(own.centre), fetch(own.u), fetch(own.v), fetch(own.w), fetch(own.half)};
}

// Moving a triangle to a brick costs twice what measuring a packet does. So each thread that wants
// an item moves its own, and then all measure each of them. Returns whether any won.
template <class Search>
__device__ __forceinline__ bool measure_items(const SearchTreeView& tree, bool wanted,
                                              uint32_t item, Search& search) {
  constexpr int kSlots = 16;  // more would cost the tree its room in the cache
  struct alignas(16) Slot {
    BrickTriangle triangle;
    uint32_t face, item;
  };
  __shared__ Slot all_slots[kWarpsPerBlock][kSlots];
  Slot* slots = all_slots[threadIdx.x / kWarp];
  const uint32_t owners = __ballot_sync(kWholeWarp, wanted && tree.items[item].measured);
  const bool is_owner = (owners >> threadIdx.x % kWarp & 1) != 0;
  int place = __popc(owners & ((1U << threadIdx.x % kWarp) - 1));
  bool won = false;
  for (int left = __popc(owners); left > 0; left -= kSlots, place -= kSlots) {
    if (is_owner && place >= 0 && place < kSlots)
      slots[place] = {search.moved(tree.items[item]), tree.items[item].face, item};
    __syncwarp();
    for (int n = 0; n < lesser(left, kSlots); ++n) {
      const Slot slot = slots[n];
      won |= search.measure(slot.triangle, slot.face, slot.item);
    }
    __syncwarp();
  }
  return won;
}

// The warp takes up to four waiting nodes at a time, a thread for each child.
template <class Search>
__device__ __forceinline__ void walk_tree(const SearchTreeView& tree, uint32_t hint,
                                          Search& search) {
  constexpr int kAtOnce = kWarp / kFan;
  __shared__ uint32_t all_waiting[kWarpsPerBlock][kAtOnce * SearchShape::kMostWaiting];
  uint32_t* waiting = all_waiting[threadIdx.x / kWarp];
  const auto lane = static_cast<int>(threadIdx.x % kWarp);
  if (hint != kNoHint) search.measure(tree, hint);
  search.tighten();
  if (lane == 0) waiting[0] = 0;
  // Until there is a bound, breadth would only pile up nodes.
  bool is_bounded = search.last_winner != kNoHint;
  for (int count = tree.shape.bottom.items > 0 ? 1 : 0; count > 0;) {
    __syncwarp();
    const int taken = lesser(count, is_bounded ? kAtOnce : 1);
    const bool has_node = lane / kFan < taken;
    const uint32_t node = has_node ? waiting[count - 1 - lane / kFan] : 0;
    count -= taken;
    __syncwarp();
    const SearchShape::Children children = tree.shape.children_of(node);
    const uint32_t child = children.first + lane % kFan;
    const OrientedBox<float> box = tree.nodes[node].box(lane % kFan);
    float rank = has_node && lane % kFan < children.count ? search.remoteness(box) : kFar;
    for (uint32_t rest = search.is_loose() ? __ballot_sync(kWholeWarp, rank < kFar) : 0; rest != 0;
         rest &= rest - 1) {
      const int owner = lowest_bit(rest);
      if (!search.may_win(box_of_thread(box, owner)) && lane == owner) rank = kFar;
    }

    // The nearest child goes on top.
    const bool is_pushed = rank < kFar && !children.are_items;
    const uint32_t pushed = __ballot_sync(kWholeWarp, is_pushed);
    if (pushed != 0) {
      const float least = -WarpLanes::most(is_pushed ? -rank : -kFar);
      const int nearest = lowest_bit(__ballot_sync(kWholeWarp, is_pushed && rank == least));
      const int place =
          lane == nearest ? __popc(pushed) - 1 : __popc((pushed & ~(1U << nearest)) >> lane >> 1);
      if (is_pushed) waiting[count + place] = child;
      count += __popc(pushed);
    }

    const bool won =
        measure_items(tree, rank < kFar && children.are_items && child != hint, child, search);
    if (won) search.tighten();
    is_bounded = is_bounded || won;
  }
  __syncwarp();
}

// `Warps` warps share a brick, a packet at a time. One alone gets the most from its hints. Several
// keep a small job from waiting for its few slowest bricks.
template <bool WithFaces, int Warps>
__global__ void __launch_bounds__(kThreadsPerBlock, WithFaces ? 4 : kBlocksPerMultiprocessor)
    search_and_pack(LaunchSlice slice, Work work) {
  __shared__ Key<WithFaces> all_keys[kWarpsPerBlock / Warps][kBrickSamples];
  static_assert(Warps == 1 || Warps == kWarpsPerBlock);
  Key<WithFaces>* keys = all_keys[threadIdx.x / kWarp / Warps];
  const size_t brick = thread_number(slice) / kWarp / Warps;
  if (brick >= work.bricks.count) return;
  const Vec3i first = work.bricks.firsts[brick];
  const BrickMask& inside = work.bricks.records[brick].inside;
  constexpr int kTurns = kBrickPackets / Warps;
  const int first_turn = static_cast<int>(threadIdx.x / kWarp % Warps) * kTurns;
  uint32_t hint = kNoHint;
  for (int turn = first_turn; turn < first_turn + kTurns; ++turn) {
    const int packet = turn ^ turn >> 1;  // each is next to the last
    const auto sample = [&](int i) {
      return first + packet_offset(packet) + lane_offset(WarpLanes::lane(i));
    };
    PacketSearch<WarpLanes, WithFaces> search(first, packet);
    for (int i = 0; i < WarpLanes::kEach; ++i) {
      search.best[i] = search_start(work.job, sample(i), inside[sample_number(sample(i))]);
      search.faces[i] = UINT32_MAX;
    }
    walk_tree(work.job.search_tree, hint, search);
    hint = search.last_winner;
    for (int i = 0; i < WarpLanes::kEach; ++i) {
      keys[sample_number(sample(i))] =
          make_key<WithFaces>(fast_max(search.best[i], 0), search.faces[i]);
    }
  }
  if constexpr (Warps > 1) __syncthreads();
  __syncwarp();
  if (first_turn != 0) return;
  pack_brick<WithFaces>(work, brick, [&](int i) { return keys[i * kWarp + threadIdx.x % kWarp]; });
}

// With few triangles, a walk costs more than it saves. Each thread tries some at the brick's
// centre, and those that may be nearest anywhere in it are measured whole.
template <bool WithFaces>
__global__ void __launch_bounds__(kThreadsPerBlock, WithFaces ? 4 : kBlocksPerMultiprocessor)
    sift_and_pack(LaunchSlice slice, Work work) {
  __shared__ PreparedPair all_prepared[kWarpsPerBlock][kWarp];
  PreparedPair* prepared = all_prepared[threadIdx.x / kWarp];
  const size_t brick = thread_number(slice) / kWarp;
  if (brick >= work.bricks.count) return;
  const unsigned lane = threadIdx.x % kWarp;
  const SearchTreeView& tree = work.job.search_tree;
  const uint32_t count = tree.shape.bottom.items;
  const Vec3i first = work.bricks.firsts[brick];
  // Returns the item's distance from the centre, or infinity if there is nothing to measure.
  const auto prepare = [&](uint32_t item) {
    if (item >= count || !tree.items[item].measured) return kFar;
    const BrickTriangle t = rebase(tree.items[item].frame, first);
    prepared[lane] = {t, tree.items[item].face, 0xFFFF, {}};
    return distance_to_centre(t);
  };
  float distance = kFar, least = kFar;
  for (uint32_t begin = 0; begin < count; begin += kWarp) {
    distance = prepare(begin + lane);
    least = fast_min(least, distance);
  }
  const float furthest = furthest_from_centre(-WarpLanes::most(-least));

  Key<WithFaces> keys[kThreadSamples];
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) keys[i] = make_key<WithFaces>(kFar, UINT32_MAX);
  for (uint32_t begin = 0; begin < count; begin += kWarp) {
    if (count > kWarp) distance = prepare(begin + lane);
    __syncwarp();
    for (uint32_t rest = __ballot_sync(kWholeWarp, distance < furthest); rest != 0;
         rest &= rest - 1) {
      measure_pair<WithFaces>(prepared[lowest_bit(rest)], keys);
    }
    __syncwarp();
  }
  pack_brick<WithFaces>(work, brick, [&](int i) { return keys[i]; });
}

template <bool WithFaces>
void launch_search(GpuDevice& device, const Work& work) {
  const size_t bricks = work.bricks.count;
  if (work.job.is_sifted)
    return device.launcher().launch("sift triangles", sift_and_pack<WithFaces>, bricks * kWarp,
                                    work);
  // With fewer triangles, no brick is slow.
  const bool shares = work.job.triangle_count > bricks / 2;
  device.launcher().launch(
      "search bricks",
      shares ? search_and_pack<WithFaces, kWarpsPerBlock> : search_and_pack<WithFaces, 1>,
      bricks * (shares ? kThreadsPerBlock : kWarp), work);
}

}  // namespace

void search_bricks(GpuDevice& device, const Work& work) {
  (work.job.with_faces ? launch_search<true> : launch_search<false>)(device, work);
}

}  // namespace sdfbake
