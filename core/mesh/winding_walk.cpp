#include "core/mesh/winding_walk.hpp"

#include "core/support/instructions.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {
namespace {

constexpr uint32_t kLanes = 8;
// In snapped units. It is more than a height here rounds by, or that of a ray's crossing.
constexpr double kLeastHeight = 1e-4;

}  // namespace

WindingWalk::WindingWalk(std::span<const Corners> faces, Vec3d start) : start_(snap(start)) {
  for (const Corners& face : faces) {
    const Corners t = {place_of(face.a), place_of(face.b), place_of(face.c)};
    const double size = length(t.b - t.a) * length(t.c - t.a);
    constexpr double kMostExact = 1e15;
    if (size < kMostExact && length(t.normal()) == 0) continue;
    // So a sliver's heights are less than they should be, by as much as its plane is less sure.
    const Vec3d normal = t.normal() * (1 / size);
    for (int axis = 0; axis < 3; ++axis) planes_[axis].push_back(normal[axis]);
    planes_[3].push_back(-dot(normal, t.a));
    faces_.push_back({{t.b - t.a, t.c - t.b, t.a - t.c},
                      {cross(t.a, t.b), cross(t.b, t.c), cross(t.c, t.a)},
                      largest(Vec3d{length(t.a), length(t.b), length(t.c)})});
  }
  // The spare lanes are never met.
  listed_.resize((faces_.size() + kLanes - 1) / kLanes * kLanes);
  for (int k = 0; k < 4; ++k) planes_[k].resize(listed_.size(), k == 3 ? 1 : 0);
  heights_ = next_heights_ = planes_[3];
}

// Finds the heights at a place, and lists the faces whose planes the step there may meet.
std::span<const uint32_t> WindingWalk::planes_before(Vec3d place) {
  size_t count = 0;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    for (uint32_t first = 0; first < heights_.size(); first += kLanes) {
      const double *x = &planes_[0][first], *y = &planes_[1][first], *z = &planes_[2][first];
      const double *at_start = &planes_[3][first], *before = &heights_[first];
      double* after = &next_heights_[first];
      const uint32_t lanes = lanes_where([&](int i) SDFBAKE_INLINE {
        const double from = before[i];
        const double to = x[i] * place.x + y[i] * place.y + (z[i] * place.z + at_start[i]);
        after[i] = to;
        return greater(lesser(from, to), -greater(from, to)) <= kLeastHeight;
      });
      count += list_bits(lanes, first, &listed_[count]);
    }
  });
  return {listed_.data(), count};
}

std::optional<int> WindingWalk::step_to(Vec3d point) {
  const Vec3d place = place_of(point), run = place - place_, moment = cross(place_, run);
  const double rounding = 1e-14 * length(run), reach = length(place_);
  int winding = winding_;
  for (const uint32_t i : planes_before(place)) {
    const Face& face = faces_[i];
    const auto side = [&](int k) { return dot(run, face.moments[k]) + dot(moment, face.runs[k]); };
    const Vec3d sides = {side(0), side(1), side(2)};
    // A line misses a face if it passes the edges on both sides.
    const double both_ways = lesser(largest(sides), largest(sides * -1.0));
    const double doubt = rounding * (reach + face.reach) * (reach + face.reach);
    if (both_ways > doubt) continue;
    if (both_ways >= -doubt ||
        lesser(std::abs(heights_[i]), std::abs(next_heights_[i])) <= kLeastHeight)
      return std::nullopt;
    winding += next_heights_[i] < 0 ? 1 : -1;
  }
  heights_.swap(next_heights_);
  place_ = place;
  return winding_ = winding;
}

}  // namespace sdfbake
