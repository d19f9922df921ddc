// A smooth function over a cube of samples, as the polynomial through its values at 4 x 4 x 4
// nodes.
#pragma once

#include <array>

#include "core/cpu/signs/quick_math.hpp"
#include "core/geometry/sample.hpp"

namespace sdfbake {

// Along each axis, from -1 to 1: Chebyshev's nodes, stretched to the ends.
constexpr std::array<float, 4> kCubicNodes = {-1, -0.41421356F, 0.41421356F, 1};

// From a cube's centre to its outer samples.
constexpr float half_of(int side) { return static_cast<float>(side - 1) / 2; }

// What each node's value counts for at each of some places.
template <int Places>
struct CubicWeights {
  float of[4][Places] = {};

  constexpr void set(int place, float at) {
    for (int node = 0; node < 4; ++node) {
      double weight = 1;
      for (int other = 0; other < 4; ++other) {
        if (other != node)
          weight *= double{at - kCubicNodes[other]} / (kCubicNodes[node] - kCubicNodes[other]);
      }
      of[node][place] = static_cast<float>(weight);
    }
  }
};

class Tricubic {
 public:
  static constexpr int kNodes = 64;

  alignas(64) float values[kNodes];  // z runs fastest

  // Becomes the same polynomial over an eighth of a cube of side 16 or 32. Each of `corner` is 0
  // or 1.
  SDFBAKE_SHARED void take_eighth(const Tricubic& whole, int side, Vec3i corner) {
    const auto& halves = kHalves[side / 32];
    whole.evaluate(halves[corner.x], halves[corner.y], halves[corner.z], values);
  }

  // For a cube that is a brick.
  SDFBAKE_SHARED void at_samples(float* __restrict samples) const {
    evaluate(kSamples, kSamples, kSamples, samples);
  }

  // A polynomial lies between the least and the greatest of its Bernstein coefficients.
  SDFBAKE_SHARED void range(float& low, float& high) const {
    alignas(64) float coefficients[kNodes];
    evaluate(kBernstein, kBernstein, kBernstein, coefficients);
    float least = kFar, most = -kFar;
#pragma omp simd reduction(min : least) reduction(max : most)
    for (int i = 0; i < kNodes; ++i) {
      least = lesser(least, coefficients[i]);
      most = greater(most, coefficients[i]);
    }
    low = least;
    high = most;
  }

 private:
  template <int N>
  SDFBAKE_SHARED void evaluate(const CubicWeights<N>& x, const CubicWeights<N>& y,
                               const CubicWeights<N>& z, float* __restrict out) const {
    alignas(64) float rows[16][N];
    alignas(64) float slices[4][N * N];
    for (int row = 0; row < 16; ++row) {
      const float* v = values + 4 * row;
#pragma omp simd
      for (int k = 0; k < N; ++k) rows[row][k] = blend(z, k, v[0], v[1], v[2], v[3]);
    }
    for (int i = 0; i < 4; ++i) {
      const auto* r = rows + 4 * i;
      for (int j = 0; j < N; ++j) {
#pragma omp simd
        for (int k = 0; k < N; ++k)
          slices[i][N * j + k] = blend(y, j, r[0][k], r[1][k], r[2][k], r[3][k]);
      }
    }
    for (int i = 0; i < N; ++i) {
#pragma omp simd
      for (int n = 0; n < N * N; ++n)
        out[N * N * i + n] = blend(x, i, slices[0][n], slices[1][n], slices[2][n], slices[3][n]);
    }
  }

  template <int N>
  SDFBAKE_SHARED static float blend(const CubicWeights<N>& weights, int place, float a, float b,
                                    float c, float d) {
    return mul_add(weights.of[0][place], a,
                   mul_add(weights.of[1][place], b,
                           mul_add(weights.of[2][place], c, weights.of[3][place] * d)));
  }

  static constexpr auto kSamples = [] {
    CubicWeights<kBrickSide> weights;
    for (int i = 0; i < kBrickSide; ++i)
      weights.set(i, static_cast<float>(i) / half_of(kBrickSide) - 1);
    return weights;
  }();

  // The nodes of the lower and the upper half, for each of the two sides.
  static constexpr auto kHalves = [] {
    std::array<std::array<CubicWeights<4>, 2>, 2> halves;
    for (const int side : {16, 32}) {
      for (int upper = 0; upper < 2; ++upper) {
        const float centre = static_cast<float>(side * (2 * upper - 1)) / 4;
        for (int i = 0; i < 4; ++i)
          halves[side / 32][upper].set(
              i, (centre + kCubicNodes[i] * half_of(side / 2)) / half_of(side));
      }
    }
    return halves;
  }();

  // The outer coefficients are the end values; the inner ones follow from those at the thirds.
  static constexpr auto kBernstein = [] {
    CubicWeights<4> weights;
    for (int i = 0; i < 4; ++i) weights.set(i, static_cast<float>(2 * i - 3) / 3);
    for (auto& w : weights.of) {
      const float second = (-5 * w[0] + 18 * w[1] - 9 * w[2] + 2 * w[3]) / 6;
      w[2] = (2 * w[0] - 9 * w[1] + 18 * w[2] - 5 * w[3]) / 6;
      w[1] = second;
    }
    return weights;
  }();
};

}  // namespace sdfbake
