// Exact distances from each triangle to its window's samples, a brick at a time.
//
// The list of pairs is cut into runs. A warp takes one brick's pairs within one run and keeps their
// minimum in registers, 16 samples a thread. Where a brick's pairs spill into later runs, those
// warps commit with atomicMin, so a brick of a million triangles is shared by thousands of warps.
// The warp with the brick's first pairs merges that in, and packs the finished values.
#include "cuda/launches.cuh"

namespace sdfbake {
namespace {

constexpr int kWarpsPerBlock = kThreadsPerBlock / kWarp;
// Caps the registers. A warp waits for several loads in a row before it can start on a brick.
// On an H100, 6 is faster overall than 4, 5 or 8.
constexpr int kBlocksPerMultiprocessor = 6;
// A thread's i-th sample is number 32 i + lane: slice x = i / 2, in the half of y given by i % 2.
constexpr int kThreadSamples = kBrickSamples / kWarp;

// Non-negative floats order like their bit patterns, so an integer minimum is a float minimum. With
// the face below the distance, one atomic settles both, and the lower face wins a tie.
template <bool WithFaces>
using Key = std::conditional_t<WithFaces, unsigned long long, unsigned>;

template <bool WithFaces>
__device__ Key<WithFaces> make_key(float squared, uint32_t face) {
  if constexpr (WithFaces) {
    return static_cast<unsigned long long>(__float_as_uint(squared)) << 32 | face;
  } else {
    return __float_as_uint(squared);
  }
}
__device__ float squared_of(unsigned key) { return __uint_as_float(key); }
__device__ float squared_of(unsigned long long key) { return __uint_as_float(key >> 32); }

// The size keeps the lanes' 16-byte stores on different banks.
struct alignas(16) PreparedPair {
  BrickTriangle triangle;
  uint32_t face;
  uint32_t slices;  // bit i: the window has some thread's i-th sample
  uint32_t padding[3];
};

struct Work {
  BakeJob job;
  Bricks bricks;
  Pairs pairs;
  uint32_t run_length;
  PackedValues packed;
};

__device__ uint32_t slices_in_reach(const Corners& corners, const BrickTriangle& t, float reach,
                                    Vec3i first) {
  const Box<double> box = corners.box();
  const Box<float> local =
      Box<double>{box.low - first.as<double>(), box.high - first.as<double>()}.as<float>();
  const Vec3f normal = t.slopes[kHeight];
  const float thickness = reach + 1.5F * fabsf(normal.y) + 3.5F * fabsf(normal.z);
  uint32_t slices = 0;
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) {
    const Vec3f low = Vec3i{i >> 1, (i & 1) * 4, 0}.as<float>();
    const float height = t.start.at[kHeight] + dot(normal, low + Vec3f{0, 1.5F, 3.5F});
    const bool near = fabsf(height) <= thickness &&
                      squared_gap(local, {low, low + Vec3f{0, 3, 7}}) <= reach * reach;
    slices |= near ? 1U << i : 0;
  }
  return slices;
}

// The threads prepare 32 pairs at once, and then all measure each of them.
template <bool WithFaces>
__device__ __forceinline__ void measure_run(const Work& work, Vec3i first, uint32_t begin,
                                            uint32_t end, Key<WithFaces> (&keys)[kThreadSamples]) {
  __shared__ PreparedPair all_prepared[kWarpsPerBlock][kWarp];
  PreparedPair* prepared = all_prepared[threadIdx.x / kWarp];
  const unsigned lane = threadIdx.x % kWarp;
  const BakeJob& job = work.job;
  const auto y = static_cast<float>(lane >> 3);
  const auto z = static_cast<float>(lane & 7);
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) keys[i] = make_key<WithFaces>(kFar, UINT32_MAX);

  for (; begin < end; begin += kWarp) {
    if (begin + lane < end) {
      const uint32_t triangle = work.pairs.triangles[begin + lane];
      const Corners corners = corners_of(job.points, job.triangles[triangle]);
      const BrickTriangle t = rebase(frame_of(corners), first);
      prepared[lane] = {
          t,
          WithFaces ? job.face_of(triangle) : 0,
          triangle < job.measured ? slices_in_reach(corners, t, job.near_reach, first) : 0,
          {}};
    }
    __syncwarp();
    const uint32_t count = lesser<uint32_t>(kWarp, end - begin);
    for (uint32_t n = 0; n < count; ++n) {
      const PreparedPair pair = prepared[n];
      const PlaneValues<float> column = step<2>(pair.triangle, pair.triangle.start, z);
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        if ((pair.slices & 0x5555U << half) == 0) continue;
        const PlaneValues<float> row = step<1>(pair.triangle, column, y + 4.0F * half);
#pragma unroll
        for (int x = 0; x < kBrickSide; ++x) {
          const int i = 2 * x + half;
          if ((pair.slices >> i & 1) == 0) continue;
          const float squared =
              squared_distance(pair.triangle, step<0>(pair.triangle, row, static_cast<float>(x)));
          keys[i] = min(keys[i], make_key<WithFaces>(squared, pair.face));
        }
      }
    }
    __syncwarp();
  }
}

// key_at(i) gives the thread's i-th sample. A ballot over the warp is half a word of a mask.
template <bool WithFaces, class KeyAt>
__device__ __forceinline__ void pack_brick(const Work& work, size_t index, KeyAt key_at) {
  const unsigned lane = threadIdx.x % kWarp;
  const Vec3i first = work.bricks.firsts[index];
  Brick& brick = work.bricks.records[index];
  auto* active_words = reinterpret_cast<uint32_t*>(brick.active.words);
  auto* inside_words = reinterpret_cast<uint32_t*>(brick.inside.words);
  // Thread i looks after the i-th half word.
  const bool has_word = lane < kThreadSamples;
  const uint32_t inside_word = has_word ? inside_words[lane] : 0;
  const auto box_word =
      static_cast<uint32_t>(slice_in_box(first, lane / 2, work.job.box) >> lane % 2 * kWarp);
  uint32_t active_word = 0;
  uint32_t negative_word = 0;
  float values[kThreadSamples];
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) {
    const bool inside = (__shfl_sync(kWholeWarp, inside_word, i) >> lane & 1) != 0;
    // The square root of infinity takes the slow path, and many samples are never reached.
    const float squared = fast_min(squared_of(key_at(i)), 1e30F);
    const Sample sample = finish_sample(work.job.rule, squared, inside);
    values[i] = sample.value;
    const uint32_t active = __ballot_sync(kWholeWarp, sample.active);
    const uint32_t negative = __ballot_sync(kWholeWarp, sample.value < 0);
    active_word = lane == i ? active : active_word;
    negative_word = lane == i ? negative : negative_word;
  }
  active_word &= box_word;
  if (has_word) {
    active_words[lane] = active_word;
    inside_words[lane] = negative_word & box_word;
  }

  int count = __popc(active_word);
  for (int apart = 1; apart < kThreadSamples; apart *= 2)
    count += __shfl_xor_sync(kWholeWarp, count, apart);
  unsigned long long start = 0;
  if (lane == 0) {
    if (count > 0) start = atomicAdd(work.packed.count, count);
    brick.values = work.packed.values + start;
    brick.faces = WithFaces ? work.packed.faces + start : nullptr;
  }
  start = __shfl_sync(kWholeWarp, start, 0);
  float* packed_values = work.packed.values + start;
  int placed = 0;
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) {
    const uint32_t active = __shfl_sync(kWholeWarp, active_word, i);
    const int place = placed + __popc(active & ((1U << lane) - 1));
    if ((active >> lane & 1) != 0) {
      packed_values[place] = values[i];
      if constexpr (WithFaces) work.packed.faces[start + place] = static_cast<int32_t>(key_at(i));
    }
    placed += __popc(active);
  }
}

// A brick's spilled pairs all commit to the 512 keys of the first run that they spill into.
template <bool WithFaces>
__global__ void __launch_bounds__(kThreadsPerBlock, WithFaces ? 4 : kBlocksPerMultiprocessor)
    measure_spills(LaunchSlice slice, Work work, uint32_t runs, Key<WithFaces>* spills) {
  const auto run = static_cast<uint32_t>(thread_number(slice) / kWarp);
  if (run >= runs) return;
  const uint32_t begin = (run + 1) * work.run_length;
  const uint32_t* starts = work.bricks.pair_starts;
  const uint32_t brick = Shares{starts, work.bricks.count, work.pairs.count}.item_of(begin);
  if (starts[brick] == begin) return;
  Key<WithFaces> keys[kThreadSamples];
  measure_run<WithFaces>(work, work.bricks.firsts[brick], begin,
                         lesser(begin + work.run_length, starts[brick + 1]), keys);
  Key<WithFaces>* shared = spills + size_t{starts[brick] / work.run_length} * kBrickSamples;
#pragma unroll
  for (int i = 0; i < kThreadSamples; ++i) {
    if (squared_of(keys[i]) != kFar) atomicMin(shared + i * kWarp + threadIdx.x % kWarp, keys[i]);
  }
}

template <bool WithFaces>
__global__ void __launch_bounds__(kThreadsPerBlock, WithFaces ? 4 : kBlocksPerMultiprocessor)
    measure_and_pack(LaunchSlice slice, Work work, const Key<WithFaces>* spills) {
  const size_t brick = thread_number(slice) / kWarp;
  if (brick >= work.bricks.count) return;
  const uint32_t begin = work.bricks.pair_starts[brick];
  const uint32_t end = work.bricks.pair_starts[brick + 1];
  const uint32_t run = begin / work.run_length;
  const uint32_t run_end = (run + 1) * work.run_length;
  Key<WithFaces> keys[kThreadSamples];
  measure_run<WithFaces>(work, work.bricks.firsts[brick], begin, lesser(end, run_end), keys);
  if (end > run_end) {
    const Key<WithFaces>* shared = spills + size_t{run} * kBrickSamples;
#pragma unroll
    for (int i = 0; i < kThreadSamples; ++i)
      keys[i] = min(keys[i], shared[i * kWarp + threadIdx.x % kWarp]);
  }
  pack_brick<WithFaces>(work, brick, [&](int i) { return keys[i]; });
}

__device__ __forceinline__ OrientedBox<float> box_of_thread(const OrientedBox<float>& own,
                                                            int lane) {
  const auto fetch = [lane](Vec3f vector) {
    return Vec3f{__shfl_sync(kWholeWarp, vector.x, lane), __shfl_sync(kWholeWarp, vector.y, lane),
                 __shfl_sync(kWholeWarp, vector.z, lane)};
  };
  return {fetch(own.centre), fetch(own.u), fetch(own.v), fetch(own.w), fetch(own.half)};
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

    bool won = false;
    for (uint32_t items =
             __ballot_sync(kWholeWarp, rank < kFar && children.are_items && child != hint);
         items != 0; items &= items - 1) {
      won |= search.measure(tree, __shfl_sync(kWholeWarp, child, lowest_bit(items)));
    }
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

template <bool WithFaces>
void launch_all(GpuDevice& device, const Work& work) {
  const size_t bricks = work.bricks.count;
  if (work.job.search) {
    // With few triangles, no brick is slow.
    const bool shares = work.job.triangle_count > bricks / 2;
    return device.launcher().launch(
        "search bricks",
        shares ? search_and_pack<WithFaces, kWarpsPerBlock> : search_and_pack<WithFaces, 1>,
        bricks * (shares ? kThreadsPerBlock : kWarp), work);
  }
  const uint32_t runs = work.pairs.count == 0 ? 0 : (work.pairs.count - 1) / work.run_length;
  auto* spills = device.filled<Key<WithFaces>>(size_t{runs} * kBrickSamples, 0xFF);
  device.launcher().launch("measure spills", measure_spills<WithFaces>, size_t{runs} * kWarp, work,
                           runs, spills);
  device.launcher().launch("measure bricks", measure_and_pack<WithFaces>, bricks * kWarp, work,
                           spills);
}

}  // namespace

PackedValues measure_bricks(GpuDevice& device, const BakeJob& job, const SignedRegion& region) {
  const size_t most = size_t{region.bricks.count} * kBrickSamples;
  const PackedValues packed = {device.allocate<float>(most),
                               device.allocate<int32_t>(job.with_faces ? most : 0),
                               device.zeroed<unsigned long long>(1)};
  // Short runs keep a small job's warps evenly loaded; long ones spare a large job the atomics.
  const uint32_t run_length =
      kWarp * clamped<uint32_t>(region.pairs.count / (kWarp * 16384), 1, 16);
  const Work work = {job, region.bricks, region.pairs, run_length, packed};
  if (job.with_faces) {
    launch_all<true>(device, work);
  } else {
    launch_all<false>(device, work);
  }
  return packed;
}

}  // namespace sdfbake
