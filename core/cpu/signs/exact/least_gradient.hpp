// At least what settle_cell's bounds on the gradient come to, from a few large nodes. Whatever it
// takes a cap as, the gap to that is no more than the way to any point of the cap.
#pragma once

#include "core/geometry/settle.hpp"

namespace sdfbake {

class LeastGradient {
 public:
  SDFBAKE_SHARED explicit LeastGradient(const CapTreeView& tree) {
    if (tree.shape.items == 0) return;
    const int count = 1 << lesser(tree.shape.depth, kLevel);
    for (int i = 0; i < count; ++i) {
      const CapNode& node = tree.nodes[count + i];
      for (int axis = 0; axis < 3; ++axis) centres_[axis][i] = node.centre[axis];
      radii_[i] = node.radius;
      areas_[i] = node.area;
      spreads_[i] = node.area > 0 ? node.second_error / (3 * node.area) : 0;
      rim_lengths_[i] = node.rim_length;
    }
  }

  // For any cell whose ball comes within `reach` of a point.
  SDFBAKE_SHARED BallSum around(Vec3f point, float reach) const {
    alignas(64) float of_areas[kNodes], of_rims[kNodes];
    const auto one = [&](int i) SDFBAKE_INLINE {
      const Vec3f way = Vec3f{centres_[0][i], centres_[1][i], centres_[2][i]} - point;
      // Area counts for more than it would at its root mean square distance.
      const float usual = sqrtf(dot(way, way) + spreads_[i]) + reach;
      const float furthest = length(way) + radii_[i] + reach;
      of_areas[i] = 2 * areas_[i] / (usual * usual * usual);
      of_rims[i] = rim_lengths_[i] / (furthest * furthest);
    };
    float by_area = 0, by_rim = 0;
#pragma omp simd reduction(+ : by_area, by_rim)
    for (int i = 0; i < kNodes; ++i) {
      one(i);
      by_area += of_areas[i];
      by_rim += of_rims[i];
    }
    return {0, by_area, by_rim};
  }

 private:
  static constexpr int kLevel = 7;
  static constexpr int kNodes = 1 << kLevel;

  alignas(64) float centres_[3][kNodes] = {};
  float radii_[kNodes] = {}, areas_[kNodes] = {}, rim_lengths_[kNodes] = {};
  float spreads_[kNodes] = {};  // the mean square distance of the area from the centre
};

}  // namespace sdfbake
