// The loops here are plain C++ over the shared geometry, shaped so that the compiler vectorises
// them. Everything is inlined into one function for each instruction set.
#include "core/cpu/kernels.hpp"

#include <algorithm>
#include <array>

#include "core/cpu/measure_clusters.hpp"
#include "core/cpu/measure_search.hpp"
#include "core/cpu/measure_windows.hpp"
#include "core/cpu/pack_brick.hpp"
#include "core/cpu/portable_signs.hpp"
#include "core/cpu/signs/open_signs.hpp"
#include "core/support/instructions.hpp"

namespace sdfbake {
namespace {

template <int Width, bool WithFaces>
SDFBAKE_SHARED void measure_brick(const BakeJob& job, const SignedRegion& region, size_t index,
                                  Nearest& nearest) {
  const Vec3i first = region.bricks.firsts[index];
  if (job.search && !job.is_sifted)
    return search_brick<WithFaces>(job, first, region.bricks.records[index].inside, nearest);
  std::fill_n(nearest.squared, kBrickSamples, kFar);
  if constexpr (WithFaces) std::fill_n(nearest.faces, kBrickSamples, UINT32_MAX);
  if (job.search) return sift_brick<Width, WithFaces>(job.search_tree, first, nearest);
  nearest.slices = 0;
  const uint32_t* starts = region.bricks.pair_starts + index;
  const std::span pairs(region.pairs.triangles + starts[0], starts[1] - starts[0]);
  measure_windows<Width, WithFaces>(job, pairs, first, nearest);
  if (job.cluster_count > 0) measure_clusters<Width, WithFaces>(job, pairs, first, nearest);
}

template <int Width>
SDFBAKE_SHARED void finish_brick(const BakeJob& job, const SignedRegion& region, size_t index) {
  Nearest nearest;
  if (job.with_faces) {
    measure_brick<Width, true>(job, region, index, nearest);
  } else {
    measure_brick<Width, false>(job, region, index, nearest);
  }
  pack_brick(job, region.bricks.firsts[index], nearest, region.bricks.records[index]);
}

#ifdef __x86_64__
SDFBAKE_AVX2 void finish_avx2(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<8>(job, region, brick);
}
SDFBAKE_AVX2 __attribute__((noinline)) bool prepare_avx2(CapSum& sum, const CapTreeView& tree,
                                                         const CapSum* around, Vec3i first,
                                                         float tolerance, size_t most_near) {
  return sum.prepare(tree, around, first, tolerance, most_near);
}
SDFBAKE_AVX2 void sign_avx2(const OpenStage& stage, size_t group, std::atomic<int>& taken) {
  sign_group(stage, group, taken, prepare_avx2);
}
SDFBAKE_AVX2 void stacks_avx2(const StackStage& stage, size_t begin, size_t end) {
  sign_stacks(stage, begin, end);
}
SDFBAKE_AVX2 Outcome answer_avx2(const QueryJob& job, const Queries& queries, Doubt& doubt,
                                 QueryHint& hint) {
  return answer_query(job, queries, doubt, hint);
}

SDFBAKE_AVX512 void finish_avx512(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<16>(job, region, brick);
}
SDFBAKE_AVX512 __attribute__((noinline)) bool prepare_avx512(CapSum& sum, const CapTreeView& tree,
                                                             const CapSum* around, Vec3i first,
                                                             float tolerance, size_t most_near) {
  return sum.prepare(tree, around, first, tolerance, most_near);
}
SDFBAKE_AVX512 void sign_avx512(const OpenStage& stage, size_t group, std::atomic<int>& taken) {
  sign_group(stage, group, taken, prepare_avx512);
}
SDFBAKE_AVX512 void stacks_avx512(const StackStage& stage, size_t begin, size_t end) {
  sign_stacks(stage, begin, end);
}
#endif

#ifdef __aarch64__
void finish_neon(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<neon::kWidth>(job, region, brick);
}
#endif

bool always() { return true; }
void finish_portable(const BakeJob& job, const SignedRegion& region, size_t brick) {
  finish_brick<8>(job, region, brick);
}
void stacks_portable(const StackStage& stage, size_t begin, size_t end) {
  sign_stacks(stage, begin, end);
}
Outcome answer_portable(const QueryJob& job, const Queries& queries, Doubt& doubt,
                        QueryHint& hint) {
  return answer_query(job, queries, doubt, hint);
}

// A query tests eight boxes at a time, and has no use for wider vectors.
constexpr std::array kKernels = {
#ifdef __x86_64__
    CpuKernels{"avx512", has_avx512, finish_avx512, sign_avx512, stacks_avx512, answer_avx2},
    CpuKernels{"avx2", has_avx2, finish_avx2, sign_avx2, stacks_avx2, answer_avx2},
#endif
#ifdef __aarch64__
    // Every Arm64 has NEON, so the compiler uses it in the portable loops too.
    CpuKernels{"neon", always, finish_neon, sign_portable, stacks_portable, answer_portable},
#endif
    CpuKernels{"portable", always, finish_portable, sign_portable, stacks_portable,
               answer_portable},
};

}  // namespace

std::span<const CpuKernels> cpu_kernels() { return kKernels; }

}  // namespace sdfbake
