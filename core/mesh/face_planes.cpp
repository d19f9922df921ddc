#include "core/mesh/face_planes.hpp"

namespace sdfbake {

FacePlanes::FacePlanes(const OrientedTree& body) {
  if (body.count() == 0 || body.count() > kMostFaces) return;
  for (uint32_t i = 0; i < body.count(); ++i)
    middle_ = middle_ + body.corners(i).centre() * (1.0 / body.count());
  at_middle_ = body.count_at(middle_);
  // More than floats round by, at points of the body's box.
  const double margin = 2e-6 * length(body.box().high - body.box().low) + 1e-7;
  for (uint32_t lane = 0; lane < kMostFaces; ++lane) {
    const Corners t = body.corners(lane % body.count());
    const Vec3d normal = t.normal() * std::copysign(1 / (length(t.normal()) + 1e-300),
                                                    dot(t.a - middle_, t.normal()));
    const auto height = [&](Vec3d corner) { return dot(corner - middle_, normal); };
    double furthest = 0;
    for (uint32_t i = 0; i < body.count(); ++i) {
      for (int k = 0; k < 3; ++k) furthest = greater(furthest, height(body.corner(i, k)));
    }
    for (int axis = 0; axis < 3; ++axis) normals_[axis][lane] = static_cast<float>(normal[axis]);
    const double nearest = lesser(height(t.a), lesser(height(t.b), height(t.c))) - margin;
    // The middle has to be clear of the face too.
    nearest_[lane] = nearest > 0 ? static_cast<float>(nearest) : -INFINITY;
    furthest_[lane] = static_cast<float>(furthest + margin);
  }
}

std::optional<int> FacePlanes::count_at(Vec3d point) const {
  if (!at_middle_) return std::nullopt;
  const Vec3f offset = (point - middle_).as<float>();
  int reaches = 0;
  for (uint32_t i = 0; i < kMostFaces; ++i) {
    const float height = dot(offset, Vec3f{normals_[0][i], normals_[1][i], normals_[2][i]});
    reaches |= (height >= nearest_[i] ? 1 : 0) | (height > furthest_[i] ? 2 : 0);
  }
  if (reaches == 0) return at_middle_;
  return reaches > 1 ? std::optional(0) : std::nullopt;
}

}  // namespace sdfbake
