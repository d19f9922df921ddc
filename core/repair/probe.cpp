#include "core/repair/probe.hpp"

namespace sdfbake {

WindingProbe::WindingProbe(Points points, Triangles closed, const CapTree* caps)
    : points_(points), closed_(closed), caps_(caps), tree_(tree_of_triangles(points, closed)) {}

int WindingProbe::count_at(Vec3d point) const {
  if (closed_.empty()) return 0;
  const Vec3i snapped = snap(point);
  // A whole column's crossings add up to nothing, so the ray takes the shorter way out.
  const bool goes_up = point.z >= tree_.node_boxes[1].centre().z;
  const Vec3d end = {point.x, point.y, (goes_up ? 2.0 : -2.0) * kMaxSpanVoxels};
  // Snapping may move a triangle across the ray, so the ray is that much wider.
  const Box<double> ray = Box<double>{point, point}.with(end).grown(2.0 / kSnap);
  int count = 0;
  tree_.find_touching(outer_box(ray), [&](uint32_t i) {
    const Crossing crossing =
        cross_column(snap(corners_of(points_.data(), closed_[i])), snapped.x, snapped.y);
    if ((snapped.z < crossing.z) == goes_up)
      count += goes_up ? crossing.direction : -crossing.direction;
  });
  return count;
}

double WindingProbe::cap_winding(Vec3d point, float tolerance, float& error) const {
  error = 0;
  if (caps_ == nullptr) return 0;
  return caps_at_point(caps_->view(), point, tolerance, error);
}

double WindingProbe::at(Vec3d point) const {
  for (float tolerance = kFirstTolerance, error = 0;; tolerance *= kRefinement) {
    const double winding = cap_winding(point, tolerance, error);
    if (!in_doubt(static_cast<float>(winding), error)) return count_at(point) - winding;
  }
}

double WindingProbe::roughly_at(Vec3d point) const {
  constexpr float kRoughTolerance = 0.005F;
  float error = 0;
  const double winding = count_at(point) - cap_winding(point, kRoughTolerance, error);
  return std::abs(std::abs(winding) - kInsideFrom) > error + 2 * kSlack ? winding : at(point);
}

double WindingProbe::guess_at(Vec3d point) const {
  // The bound on the error is far from tight.
  constexpr float kGuessTolerance = 0.3F;
  float error = 0;
  return count_at(point) - cap_winding(point, kGuessTolerance, error);
}

}  // namespace sdfbake
