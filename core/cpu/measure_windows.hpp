// Measures each of a brick's triangles throughout its window.
#pragma once

#include <bit>
#include <span>

#include "core/cpu/measure_strips.hpp"
#include "core/cpu/neon.hpp"

namespace sdfbake {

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

// Leaves out the pairs that name no measured triangle.
template <int Width, bool WithFaces>
SDFBAKE_SHARED void measure_windows(const BakeJob& job, std::span<const uint32_t> pairs,
                                    Vec3i first, Nearest& nearest) {
  PairLanes batch;
  uint32_t numbers[PairLanes::kSize];
  for (size_t next = 0; next < pairs.size();) {
    int count = 0;
    for (; count < PairLanes::kSize && next < pairs.size(); ++next) {
      if (pairs[next] >= job.measured) continue;
      batch.put(count, corners_of(job.points, job.triangles[pairs[next]]));
      numbers[count++] = pairs[next];
    }
    if (count == 0) return;
    batch.prepare(count, first);
    alignas(32) uint32_t edges[PairLanes::kSize];
    find_strips(batch, job.near_reach, edges);
    for (int i = 0; i < count; ++i) {
      const Box<int32_t> window = window_in_brick(batch.corners_at(i), job.near_reach, first);
      if (window.empty()) continue;
      nearest.slices |= (2U << window.high.x) - (1U << window.low.x);
      const uint32_t face = WithFaces ? job.face_of(numbers[i]) : 0;
      constexpr int kRowsWidth = greater(Width, kBrickSide);
      if (edges[i] == 0) {
        measure_strip<0, kRowsWidth, WithFaces>(batch, i, edges[i], window, face, nearest);
      } else if (std::has_single_bit(edges[i])) {
        measure_strip<1, kRowsWidth, WithFaces>(batch, i, edges[i], window, face, nearest);
      } else if (edges[i] != kAllEdges) {
        measure_strip<2, kRowsWidth, WithFaces>(batch, i, edges[i], window, face, nearest);
      } else if constexpr (Width == neon::kWidth) {
        neon::measure_window<WithFaces>(batch.prepared(i), window, face, nearest);
      } else {
        measure_window<Width, WithFaces>(batch.prepared(i), window, face, nearest);
      }
    }
  }
}

}  // namespace sdfbake
