// The loops here are plain C++ over the shared geometry, shaped so that the compiler vectorises
// them. Everything is inlined into one function for each instruction set.
#include "core/cpu/kernels.hpp"

#include <algorithm>
#include <array>

namespace sdfbake {
namespace {

struct Nearest {
  alignas(64) float squared[kBrickSamples];
  alignas(64) uint32_t faces[kBrickSamples];
};

// A batch of pairs, an array for each number, so that preparing them vectorises too.
struct PairLanes {
  static constexpr int kSize = 8;
  alignas(64) double corners[9][kSize];
  alignas(64) float starts[kPlanes][kSize];
  alignas(64) float half_lengths[3][kSize];
  alignas(64) float slopes[kPlanes][3][kSize];

  SDFBAKE_SHARED void put(int i, const Corners& t) {
    SDFBAKE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      corners[axis][i] = t.a[axis];
      corners[3 + axis][i] = t.b[axis];
      corners[6 + axis][i] = t.c[axis];
    }
  }
  SDFBAKE_SHARED Corners corners_at(int i) const {
    return {{corners[0][i], corners[1][i], corners[2][i]},
            {corners[3][i], corners[4][i], corners[5][i]},
            {corners[6][i], corners[7][i], corners[8][i]}};
  }

  SDFBAKE_SHARED void prepare_one(int i, Vec3i first) {
    const BrickTriangle t = rebase(frame_of(corners_at(i)), first);
    SDFBAKE_UNROLL
    for (int k = 0; k < kPlanes; ++k) {
      starts[k][i] = t.start.at[k];
      slopes[k][0][i] = t.slopes[k].x;
      slopes[k][1][i] = t.slopes[k].y;
      slopes[k][2][i] = t.slopes[k].z;
    }
    SDFBAKE_UNROLL
    for (int k = 0; k < 3; ++k) half_lengths[k][i] = t.half_lengths[k];
  }
  SDFBAKE_SHARED void prepare(Vec3i first) {
    for (int i = 0; i < kSize; ++i) prepare_one(i, first);
  }

  SDFBAKE_SHARED BrickTriangle prepared(int i) const {
    BrickTriangle t;
    SDFBAKE_UNROLL
    for (int k = 0; k < kPlanes; ++k) {
      t.start.at[k] = starts[k][i];
      t.slopes[k] = {slopes[k][0][i], slopes[k][1][i], slopes[k][2][i]};
    }
    SDFBAKE_UNROLL
    for (int k = 0; k < 3; ++k) t.half_lengths[k] = half_lengths[k][i];
    return t;
  }
};

template <bool WithFaces>
SDFBAKE_SHARED void keep_nearer(Nearest& nearest, int n, float squared, uint32_t face) {
  if constexpr (WithFaces) {
    const bool nearer = is_nearer(squared, face, nearest.squared[n], nearest.faces[n]);
    nearest.faces[n] = nearer ? face : nearest.faces[n];
  }
  nearest.squared[n] = lesser(squared, nearest.squared[n]);
}

// A vector holds Width / 8 whole rows along z.
template <int Width, bool WithFaces>
SDFBAKE_SHARED void measure_window(const BrickTriangle& t, const Box<int32_t>& window,
                                   uint32_t face, Nearest& nearest) {
  constexpr int kRows = Width / kBrickSide;
  alignas(64) float rows[kPlanes][Width];
  const auto start_row = [&](int lane, int y) SDFBAKE_INLINE {
    const PlaneValues<float> p = step<1>(t, step<2>(t, t.start, static_cast<float>(lane & 7)),
                                         static_cast<float>(y + (lane >> 3)));
    SDFBAKE_UNROLL
    for (int k = 0; k < kPlanes; ++k) rows[k][lane] = p.at[k];
  };
  const auto measure = [&](int lane, int x) SDFBAKE_INLINE {
    PlaneValues<float> p;
    SDFBAKE_UNROLL
    for (int k = 0; k < kPlanes; ++k) p.at[k] = rows[k][lane];
    return squared_distance(t, step<0>(t, p, static_cast<float>(x)));
  };
  for (int y = window.low.y & -kRows; y <= window.high.y; y += kRows) {
#pragma omp simd
    for (int lane = 0; lane < Width; ++lane) start_row(lane, y);
    for (int x = window.low.x; x <= window.high.x; ++x) {
#pragma omp simd
      for (int lane = 0; lane < Width; ++lane) {
        keep_nearer<WithFaces>(nearest, x * 64 + y * 8 + lane, measure(lane, x), face);
      }
    }
  }
}

template <int Width, bool WithFaces>
SDFBAKE_SHARED void measure_pairs(const BakeJob& job, std::span<const uint32_t> triangles,
                                  Vec3i first, Nearest& nearest) {
  std::fill_n(nearest.squared, kBrickSamples, kFar);
  if constexpr (WithFaces) std::fill_n(nearest.faces, kBrickSamples, UINT32_MAX);
  PairLanes batch;
  for (size_t begin = 0; begin < triangles.size(); begin += PairLanes::kSize) {
    const auto count =
        static_cast<int>(std::min<size_t>(PairLanes::kSize, triangles.size() - begin));
    for (int i = 0; i < PairLanes::kSize; ++i) {
      batch.put(i, corners_of(job.points, job.triangles[triangles[begin + lesser(i, count - 1)]]));
    }
    batch.prepare(first);
    for (int i = 0; i < count; ++i) {
      const uint32_t triangle = triangles[begin + i];
      if (triangle >= job.measured) continue;
      measure_window<Width, WithFaces>(batch.prepared(i),
                                       window_in_brick(batch.corners_at(i), job.near_reach, first),
                                       WithFaces ? job.face_of(triangle) : 0, nearest);
    }
  }
}

SDFBAKE_SHARED void search_brick(const BakeJob& job, Vec3i first, const BrickMask& inside,
                                 Nearest& nearest) {
  for (int packet = 0; packet < kBrickPackets; ++packet) {
    alignas(64) float best[kPacketSamples];
    alignas(64) uint32_t faces[kPacketSamples];
    for (int lane = 0; lane < kPacketSamples; ++lane) {
      const Vec3i sample = first + packet_offset(packet) + lane_offset(lane);
      best[lane] = search_start(job, sample, inside[sample_number(sample)]);
      faces[lane] = UINT32_MAX;
    }
    search_packet<HostLanes>(job.search_tree, first, packet, best, faces);
    for (int lane = 0; lane < kPacketSamples; ++lane) {
      const int n = sample_number(packet_offset(packet) + lane_offset(lane));
      nearest.squared[n] = faces[lane] == UINT32_MAX ? kFar : best[lane];
      nearest.faces[n] = faces[lane];
    }
  }
}

SDFBAKE_SHARED void pack_brick(const BakeJob& job, Vec3i first, const Nearest& nearest,
                               Brick& brick) {
  const ValueRule rule = job.rule;
  const bool whole = job.box.holds(cell_at(first, kBrickSide));
  float* next_value = brick.values;
  int32_t* next_face = brick.faces;
  for (int x = 0; x < kBrickSide; ++x) {
    alignas(64) float values[64];
    uint64_t active = 0;
    uint64_t negative = 0;
    for (int half = 0; half < 64; half += 32) {
      const auto inside = static_cast<uint32_t>(brick.inside.words[x] >> half);
      const float* squared = nearest.squared + x * 64 + half;
      uint32_t active_bits = 0;
      uint32_t negative_bits = 0;
      for (int lane = 0; lane < 32; ++lane) {
        const Sample sample = finish_sample(rule, squared[lane], (inside >> lane & 1) != 0);
        values[half + lane] = sample.value;
        active_bits |= static_cast<uint32_t>(sample.active) << lane;
        negative_bits |= static_cast<uint32_t>(sample.value < 0) << lane;
      }
      active |= uint64_t{active_bits} << half;
      negative |= uint64_t{negative_bits} << half;
    }
    const uint64_t in_box = whole ? ~uint64_t{0} : slice_in_box(first, x, job.box);
    brick.active.words[x] = active &= in_box;
    brick.inside.words[x] = negative & in_box;
    for (uint64_t rest = active; rest != 0; rest &= rest - 1) {
      *next_value++ = values[__builtin_ctzll(rest)];
    }
    for (uint64_t rest = job.with_faces ? active : 0; rest != 0; rest &= rest - 1) {
      *next_face++ = static_cast<int32_t>(nearest.faces[x * 64 + __builtin_ctzll(rest)]);
    }
  }
}

template <int Width>
SDFBAKE_SHARED void finish_brick(const BakeJob& job, const SignedRegion& region, size_t index) {
  const Vec3i first = region.bricks.firsts[index];
  Brick& brick = region.bricks.records[index];
  Nearest nearest;
  if (job.search) {
    search_brick(job, first, brick.inside, nearest);
  } else {
    const uint32_t* starts = region.bricks.pair_starts + index;
    const std::span triangles(region.pairs.triangles + starts[0], starts[1] - starts[0]);
    if (job.with_faces) {
      measure_pairs<Width, true>(job, triangles, first, nearest);
    } else {
      measure_pairs<Width, false>(job, triangles, first, nearest);
    }
  }
  pack_brick(job, first, nearest, brick);
}

#ifdef __x86_64__
#define SDFBAKE_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define SDFBAKE_AVX512 \
  __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw,fma,bmi,bmi2,popcnt")))

bool has_avx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}
SDFBAKE_AVX2 void finish_avx2(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<8>(job, region, brick);
}
SDFBAKE_AVX2 void wind_avx2(const WindStage& stage, size_t packet) { stage.run<HostLanes>(packet); }

bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw");
}
SDFBAKE_AVX512 void finish_avx512(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<16>(job, region, brick);
}
SDFBAKE_AVX512 void wind_avx512(const WindStage& stage, size_t packet) {
  stage.run<HostLanes>(packet);
}
#endif

bool always() { return true; }
void finish_portable(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<8>(job, region, brick);
}
void wind_portable(const WindStage& stage, size_t packet) { stage.run<HostLanes>(packet); }

constexpr std::array kKernels = {
#ifdef __x86_64__
    CpuKernels{"avx512", has_avx512, finish_avx512, wind_avx512},
    CpuKernels{"avx2", has_avx2, finish_avx2, wind_avx2},
#endif
    CpuKernels{"portable", always, finish_portable, wind_portable},
};

}  // namespace

std::span<const CpuKernels> cpu_kernels() { return kKernels; }

}  // namespace sdfbake
