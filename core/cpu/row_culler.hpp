// In a brick crowded with tiny triangles, each is the nearest to hardly any of its window's
// samples. The centres of a few give every sample an upper bound. A triangle is then measured only
// along the rows where its bounding ball comes within that bound.
#pragma once

#include <algorithm>
#include <span>

#include "core/pipeline/job.hpp"

namespace sdfbake {

class RowCuller {
 public:
  // Bit 8 x + y stands for a row along z.
  static constexpr uint64_t kAllRows = ~uint64_t{0};

  // Returns whether culling pays here.
  SDFBAKE_SHARED bool start(const BakeJob& job, std::span<const uint32_t> triangles, Vec3i first) {
    constexpr size_t kLeastPairs = 150;
    constexpr size_t kCentres = 200;
    if (triangles.size() < kLeastPairs) return false;
    first_ = first.as<double>();
    reach_ = job.near_reach;
    const auto ball_at = [&](size_t i) SDFBAKE_INLINE {
      return ball_of(corners_of(job.points, job.triangles[triangles[i]]));
    };
    if (lesser(ball_at(0).radius, ball_at(triangles.size() / 2).radius) > kLargestRadius)
      return false;
    std::fill_n(&bounds_[0][0], kBrickSamples, reach_ * reach_);
    for (size_t i = 0; i < triangles.size(); i += (triangles.size() / kCentres) | 1) {
      if (triangles[i] >= job.measured) continue;
      const Ball ball = ball_at(i);
      for_each_line(ball.centre, reach_, [&](int x, int z, float squared) SDFBAKE_INLINE {
#pragma omp simd
        for (int y = 0; y < kBrickSide; ++y) {
          const float across = static_cast<float>(y) - ball.centre.y;
          bounds_[x][8 * z + y] = lesser(fmaf(across, across, squared), bounds_[x][8 * z + y]);
        }
      });
    }
    for (auto& slice : bounds_) {
#pragma omp simd
      for (int n = 0; n < 64; ++n) slice[n] = sqrtf(slice[n]) + kMargin;
    }
    return true;
  }

  SDFBAKE_SHARED uint64_t rows_of(const Corners& corners) const {
    const Ball ball = ball_of(corners);
    if (ball.radius > kLargestRadius) return kAllRows;
    const int first = first_line(ball.centre.x - reach_ - ball.radius - kMargin);
    const int last = last_line(ball.centre.x + reach_ + ball.radius + kMargin);
    uint64_t rows = 0;
    for (int x = first; x <= last; ++x) {
      const float along = static_cast<float>(x) - ball.centre.x;
      const auto is_wanted = [&](int y) SDFBAKE_INLINE {
        float room = -kFar;
        SDFBAKE_UNROLL
        for (int z = 0; z < kBrickSide; ++z) {
          const float bound = bounds_[x][8 * z + y] + ball.radius;
          const float up = static_cast<float>(z) - ball.centre.z;
          room = greater(room, fmaf(bound, bound, -up * up));
        }
        const float across = static_cast<float>(y) - ball.centre.y;
        return room >= fmaf(across, across, along * along);
      };
      uint32_t bits = 0;
#pragma omp simd reduction(| : bits) simdlen(8)
      for (int y = 0; y < kBrickSide; ++y) bits |= is_wanted(y) ? kBits[y] : 0;
      rows |= uint64_t{bits} << 8 * x;
    }
    return rows;
  }

 private:
  // In voxels. The margin outweighs rounding, so no triangle that could win or tie is left out.
  static constexpr float kLargestRadius = 1;
  static constexpr float kMargin = 1e-3F;
  static constexpr uint32_t kBits[] = {1, 2, 4, 8, 16, 32, 64, 128};

  struct Ball {
    Vec3f centre;  // on the triangle
    float radius;
  };

  SDFBAKE_SHARED Ball ball_of(const Corners& t) const {
    const Vec3d centre = t.centre();
    const Vec3d squared = {dot(t.a - centre, t.a - centre), dot(t.b - centre, t.b - centre),
                           dot(t.c - centre, t.c - centre)};
    return {(centre - first_).as<float>(), sqrtf(static_cast<float>(largest(squared)))};
  }

  SDFBAKE_SHARED static int first_line(float from) {
    return static_cast<int>(clamped(from + 0.999F, 0.0F, 8.0F));
  }
  SDFBAKE_SHARED static int last_line(float to) {
    return static_cast<int>(clamped(to + 1, 0.0F, 8.0F)) - 1;
  }

  // Calls visit(x, z, squared distance) for the lines along y that pass near a point.
  template <class Visit>
  SDFBAKE_SHARED static void for_each_line(Vec3f point, float reach, Visit visit) {
    for (int x = first_line(point.x - reach); x <= last_line(point.x + reach); ++x) {
      for (int z = 0; z < kBrickSide; ++z) {
        const Vec3f offset = Vec3i{x, 0, z}.as<float>() - point;
        visit(x, z, fmaf(offset.x, offset.x, offset.z * offset.z));
      }
    }
  }

  Vec3d first_;
  float reach_;
  alignas(64) float bounds_[kBrickSide][64];  // by x, and then by 8 z + y
};

}  // namespace sdfbake
