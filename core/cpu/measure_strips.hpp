// Most bricks of a large triangle are far from its corners. There it measures like a plane, a
// half-plane or a strip, and this gives squared_distance's bits for a third of the work or less.
// Only results beyond the reach may differ, and they stay beyond it.
#pragma once

#include "core/cpu/nearest.hpp"

namespace sdfbake {

constexpr uint32_t kAllEdges = 7;

// For each prepared pair, a bit for each edge that matters in the brick. All of them do if the end
// of any may be the nearest point.
SDFBAKE_SHARED void find_strips(const PairLanes& pairs, float reach, uint32_t* __restrict edges) {
  const auto find = [&](int i) SDFBAKE_INLINE {
    constexpr float kHalf = (kBrickSide - 1) / 2.0F;
    constexpr float kRounding = 0.02F;
    const auto middle = [&](int k) SDFBAKE_INLINE {
      const auto& slopes = pairs.slopes[k];
      return pairs.starts[k][i] + kHalf * (slopes[0][i] + slopes[1][i] + slopes[2][i]);
    };
    const auto spread = [&](int k) SDFBAKE_INLINE {
      const auto& slopes = pairs.slopes[k];
      return kHalf * (std::abs(slopes[0][i]) + std::abs(slopes[1][i]) + std::abs(slopes[2][i])) +
             kRounding;
    };
    uint32_t crossed = 0, near = 0, ending = 0;
    SDFBAKE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const float inward = middle(kAcross + k) - spread(kAcross + k);
      const float beyond = std::abs(middle(kAlong + k)) - pairs.half_lengths[k][i];
      crossed |= inward > 0 ? 0 : 1U << k;
      near |= greater(inward, beyond - spread(kAlong + k)) > reach ? 0 : 1U << k;
      ending |= beyond + spread(kAlong + k) < 0 ? 0 : 1U << k;
    }
    const uint32_t found = crossed == 0 ? 0 : crossed | near;
    // Even over the face, the first edge's "along" counts.
    return ((found | 1) & ending) == 0 ? found : kAllEdges;
  };
#pragma omp simd
  for (int i = 0; i < PairLanes::kSize; ++i) edges[i] = find(i);
}

// `Edges` bits are set in `edges`. A vector holds Width / 8 whole rows along z.
template <int Edges, int Width, bool WithFaces>
SDFBAKE_SHARED void measure_strip(const PairLanes& pairs, int i, uint32_t edges,
                                  const Box<int32_t>& window, uint32_t face, Nearest& nearest) {
  constexpr int kRows = Width / kBrickSide;
  const int planes[] = {kHeight, kAcross + ((edges & 1) != 0 ? 0 : ((edges & 2) != 0 ? 1 : 2)),
                        kAcross + ((edges & 4) != 0 ? 2 : 1)};
  alignas(64) float rows[1 + Edges][Width];
  float slopes[1 + Edges];
  const auto measure = [&](int lane, int x) SDFBAKE_INLINE {
    const auto at = [&](int k) SDFBAKE_INLINE {
      return fmaf(static_cast<float>(x), slopes[k], rows[k][lane]);
    };
    if constexpr (Edges == 0) {
      return at(0) * at(0);
    } else {
      const float a = at(1), b = at(Edges);
      return fmaf(at(0), at(0), fast_min(a, b) > 0 ? 0 : fast_min(a * a, b * b));
    }
  };
  for (int y = window.low.y & -kRows; y <= window.high.y; y += kRows) {
    SDFBAKE_UNROLL
    for (int k = 0; k <= Edges; ++k) {
      const auto& slope = pairs.slopes[planes[k]];
      slopes[k] = slope[0][i];
#pragma omp simd
      for (int lane = 0; lane < Width; ++lane) {
        rows[k][lane] =
            fmaf(static_cast<float>(y + (lane >> 3)), slope[1][i],
                 fmaf(static_cast<float>(lane & 7), slope[2][i], pairs.starts[planes[k]][i]));
      }
    }
    for (int x = window.low.x; x <= window.high.x; ++x) {
#pragma omp simd
      for (int lane = 0; lane < Width; ++lane)
        keep_nearer<WithFaces>(nearest, x * 64 + y * 8 + lane, measure(lane, x), face);
    }
  }
}

}  // namespace sdfbake
