// What the kernels that measure share. A warp holds a brick's nearest triangles as keys, 16 samples
// a thread, and packs the finished values.
#pragma once

#include "cuda/launches.cuh"

namespace sdfbake {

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
__device__ inline float squared_of(unsigned key) { return __uint_as_float(key); }
__device__ inline float squared_of(unsigned long long key) { return __uint_as_float(key >> 32); }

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

template <bool WithFaces>
__device__ __forceinline__ void measure_pair(const PreparedPair pair,
                                             Key<WithFaces> (&keys)[kThreadSamples]) {
  const unsigned lane = threadIdx.x % kWarp;
  const auto y = static_cast<float>(lane >> 3);
  const auto z = static_cast<float>(lane & 7);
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

// For a job that searches a tree in place of pairing windows.
void search_bricks(GpuDevice& device, const Work& work);

}  // namespace sdfbake
