// Exact distances from each triangle to its window's samples, a brick at a time.
//
// The list of pairs is cut into runs. A warp takes one brick's pairs within one run and keeps their
// minimum in registers, 16 samples a thread. Where a brick's pairs spill into later runs, those
// warps commit with atomicMin, so a brick of a million triangles is shared by thousands of warps.
// The warp with the brick's first pairs merges that in, and packs the finished values.
#include "cuda/brick_keys.cuh"

namespace sdfbake {
namespace {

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
    for (uint32_t n = 0; n < count; ++n) measure_pair<WithFaces>(prepared[n], keys);
    __syncwarp();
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

template <bool WithFaces>
void launch_all(GpuDevice& device, const Work& work) {
  const size_t bricks = work.bricks.count;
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
  if (job.search) {
    search_bricks(device, work);
  } else if (job.with_faces) {
    launch_all<true>(device, work);
  } else {
    launch_all<false>(device, work);
  }
  return packed;
}

}  // namespace sdfbake
