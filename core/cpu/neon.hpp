// The two loops that a bake spends most of its time in, by hand for Arm's NEON.
//
// Left to itself, the compiler spends two instructions on each minimum there, and keeps a row's
// values in memory. These follow geometry/distance.hpp operation for operation.
#pragma once

#include "core/cpu/nearest.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

namespace sdfbake::neon {

// The kernels of this width take the loops below.
constexpr int kWidth = 4;

template <bool WithFaces>
SDFBAKE_SHARED void measure_window(const BrickTriangle& t, const Box<int32_t>& window,
                                   uint32_t face, Nearest& nearest);

// The arrays go on beyond `count` to a multiple of the width.
template <bool WithFaces>
SDFBAKE_SHARED void measure_listed(const BrickTriangle& t, Vec3<const float*> offsets, int count,
                                   uint32_t face, Nearest& nearest);

#ifdef __aarch64__
struct Planes {
  float32x4_t at[kPlanes];
};

SDFBAKE_SHARED Planes start_of(const BrickTriangle& t) {
  Planes start;
  SDFBAKE_UNROLL
  for (int i = 0; i < kPlanes; ++i) start.at[i] = vdupq_n_f32(t.start.at[i]);
  return start;
}

template <int Axis>
SDFBAKE_SHARED Planes step(const BrickTriangle& t, const Planes& from, float32x4_t voxels) {
  Planes to;
  SDFBAKE_UNROLL
  for (int i = 0; i < kPlanes; ++i) to.at[i] = vfmaq_n_f32(from.at[i], voxels, t.slopes[i][Axis]);
  return to;
}

SDFBAKE_SHARED float32x4_t squared_edge_distance(float32x4_t across, float32x4_t along,
                                                 float half_length) {
  const float32x4_t beyond = vmaxnmq_f32(vabsq_f32(along) - half_length, vdupq_n_f32(0));
  return vfmaq_f32(beyond * beyond, across, across);
}

SDFBAKE_SHARED float32x4_t squared_distance(const BrickTriangle& t, const Planes& p) {
  const float32x4_t* across = p.at + kAcross;
  const float32x4_t* along = p.at + kAlong;
  const uint32x4_t over_face =
      vcgtzq_f32(vminnmq_f32(across[0], vminnmq_f32(across[1], across[2])));
  const float32x4_t first = squared_edge_distance(vbslq_f32(over_face, vdupq_n_f32(0), across[0]),
                                                  along[0], t.half_lengths[0]);
  const float32x4_t second = squared_edge_distance(across[1], along[1], t.half_lengths[1]);
  const float32x4_t third = squared_edge_distance(across[2], along[2], t.half_lengths[2]);
  return vfmaq_f32(vminnmq_f32(first, vminnmq_f32(second, third)), p.at[kHeight], p.at[kHeight]);
}

template <bool WithFaces>
SDFBAKE_SHARED void keep_nearer(Nearest& nearest, int n, float32x4_t squared, uint32_t face) {
  const float32x4_t best = vld1q_f32(nearest.squared + n);
  if constexpr (WithFaces) {
    const uint32x4_t faces = vdupq_n_u32(face);
    const uint32x4_t best_faces = vld1q_u32(nearest.faces + n);
    const uint32x4_t unless_nearer =
        vbslq_u32(vceqq_f32(squared, best), vminq_u32(faces, best_faces), best_faces);
    vst1q_u32(nearest.faces + n, vbslq_u32(vcltq_f32(squared, best), faces, unless_nearer));
  }
  vst1q_f32(nearest.squared + n, vminnmq_f32(squared, best));
}

template <bool WithFaces>
SDFBAKE_SHARED void measure_window(const BrickTriangle& t, const Box<int32_t>& window,
                                   uint32_t face, Nearest& nearest) {
  // A vector is half a row, and a half outside the window is left out.
  for (int z = window.low.z & -kWidth; z <= window.high.z; z += kWidth) {
    const Planes column = step<2>(t, start_of(t), float32x4_t{0, 1, 2, 3} + static_cast<float>(z));
    for (int y = window.low.y; y <= window.high.y; ++y) {
      const Planes row = step<1>(t, column, vdupq_n_f32(static_cast<float>(y)));
      for (int x = window.low.x; x <= window.high.x; ++x) {
        const Planes at = step<0>(t, row, vdupq_n_f32(static_cast<float>(x)));
        keep_nearer<WithFaces>(nearest, x * 64 + y * 8 + z, squared_distance(t, at), face);
      }
    }
  }
}

template <bool WithFaces>
SDFBAKE_SHARED void measure_listed(const BrickTriangle& t, Vec3<const float*> offsets, int count,
                                   uint32_t face, Nearest& nearest) {
  for (int n = 0; n < count; n += kWidth) {
    const Planes column = step<2>(t, start_of(t), vld1q_f32(offsets.z + n));
    const Planes at =
        step<0>(t, step<1>(t, column, vld1q_f32(offsets.y + n)), vld1q_f32(offsets.x + n));
    keep_nearer<WithFaces>(nearest, n, squared_distance(t, at), face);
  }
}
#endif

}  // namespace sdfbake::neon
