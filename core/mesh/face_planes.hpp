// The planes of a small closed body's faces. They tell its winding number at most points, without a
// ray.
#pragma once

#include <optional>

#include "core/mesh/oriented_tree.hpp"

namespace sdfbake {

class FacePlanes {
 public:
  static constexpr uint32_t kMostFaces = 12;

  // These tell nothing, and nor do those of a body with more faces.
  FacePlanes() = default;
  explicit FacePlanes(const OrientedTree& body);

  // What OrientedTree::count_at gives, unless the point is near a face or the body is not convex.
  std::optional<int> count_at(Vec3d point) const;

 private:
  // Each points away from the middle. No face is less far than `nearest` along its own, and no
  // corner further than `furthest` along any.
  float normals_[3][kMostFaces] = {};
  float nearest_[kMostFaces] = {}, furthest_[kMostFaces] = {};
  Vec3d middle_ = {};
  std::optional<int> at_middle_;
};

}  // namespace sdfbake
