// What the CPU's ways of measuring a brick have in common.
#pragma once

#include "core/pipeline/pair_and_sign.hpp"

namespace sdfbake {

struct Nearest {
  alignas(64) float squared[kBrickSamples];
  alignas(64) uint32_t faces[kBrickSamples];
  uint32_t slices = 0xFF;  // a bit for each x that some triangle may have reached
};

// A batch of pairs, an array for each number, so that preparing them vectorises too.
template <int Size>
struct PairBatch {
  static constexpr int kSize = Size;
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
  // The first `count` have been put.
  SDFBAKE_SHARED void prepare(int count, Vec3i first) {
    for (int i = count; i < kSize; ++i) put(i, corners_at(0));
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

using PairLanes = PairBatch<8>;

template <bool WithFaces>
SDFBAKE_SHARED void keep_nearer(Nearest& nearest, int n, float squared, uint32_t face) {
  if constexpr (WithFaces) {
    const bool nearer = is_nearer(squared, face, nearest.squared[n], nearest.faces[n]);
    nearest.faces[n] = nearer ? face : nearest.faces[n];
  }
  nearest.squared[n] = lesser(squared, nearest.squared[n]);
}

}  // namespace sdfbake
