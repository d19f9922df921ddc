#include "core/repair/crowded.hpp"

#include <algorithm>

namespace sdfbake {
namespace {

constexpr size_t kCrowdedFrom = 40;  // traces
constexpr size_t kFewEnoughToCut = 10;
constexpr int kMostHalvings = 7;

struct CrowdSearch {
  const Section& section;
  FunctionRef<bool(Vec3d)> is_outside;
  double doubt;  // a winding number below this may be outside

  // `winding` is that at the triangle's middle. `traces` has all that reach into it.
  bool finds_outside(const Polygon& triangle, const Traces& traces, double winding,
                     int halvings) const {
    const Vec2 middle = middle_of(triangle);
    // A straight way from the middle crosses each trace at most once, and only one way.
    const auto toward_zero = std::ranges::count_if(traces, [&](const Trace& trace) {
      return (cross(trace.to - trace.from, middle - trace.from) > 0) == (winding > 0);
    });
    if (std::abs(winding) - static_cast<double>(toward_zero) >= doubt) return false;
    if (traces.size() <= kFewEnoughToCut || halvings == kMostHalvings) {
      bool found = false;
      std::vector<Polygon> none, all;
      const auto look_at = [&](const Polygon& piece) {
        const Vec2 point = middle_of(piece);
        found = found || (std::abs(winding + winding_change(traces, middle, point)) < doubt &&
                          is_outside(section.at(point, kLift)));
        return false;
      };
      divide(triangle, traces, look_at, none, all);
      return found;
    }
    const Vec2 a = triangle[0], b = triangle[1], c = triangle[2];
    const Vec2 ab = (a + b) * 0.5, bc = (b + c) * 0.5, ca = (c + a) * 0.5;
    for (const Polygon& quarter :
         {Polygon{a, ab, ca}, Polygon{ab, b, bc}, Polygon{ca, bc, c}, Polygon{ab, bc, ca}}) {
      Traces near;
      std::ranges::copy_if(traces, std::back_inserter(near),
                           [&](const Trace& trace) { return may_reach(trace, quarter); });
      if (finds_outside(quarter, near, winding + winding_change(traces, middle, middle_of(quarter)),
                        halvings + 1))
        return true;
    }
    return false;
  }

  static bool may_reach(const Trace& trace, const Polygon& triangle) {
    int left = 0;
    for (int k = 0; k < 3; ++k) {
      const Vec2 edge = triangle[(k + 1) % 3] - triangle[k];
      if (cross(edge, trace.from - triangle[k]) <= 0 && cross(edge, trace.to - triangle[k]) <= 0)
        return false;
      left += cross(trace.to - trace.from, triangle[k] - trace.from) > 0 ? 1 : 0;
    }
    return left == 1 || left == 2;
  }
};

}  // namespace

std::optional<bool> find_outside_in_crowd(const Section& section, const Traces& traces,
                                          bool is_open, FunctionRef<double(Vec3d)> winding_at,
                                          FunctionRef<bool(Vec3d)> is_outside) {
  if (traces.size() < kCrowdedFrom) return std::nullopt;
  const Polygon& outline = section.outline();
  Traces within;
  std::ranges::copy_if(traces, std::back_inserter(within),
                       [&](const Trace& trace) { return part_within(trace, outline).has_value(); });
  if (within.size() < kCrowdedFrom) return std::nullopt;
  // A probe right on a face may be off by one, so a second has to bear it out.
  const Vec2 middle = middle_of(outline);
  const Vec2 other = middle + (outline[2] - middle) * 0.137;
  const double winding = winding_at(section.at(middle, kLift));
  if (std::abs(winding + winding_change(within, middle, other) -
               winding_at(section.at(other, kLift))) > 0.5) {
    return std::nullopt;
  }
  // Between the traces, an open mesh's winding number drifts.
  return CrowdSearch{section, is_outside, is_open ? 1.6 : 0.5}.finds_outside(outline, within,
                                                                             winding, 0);
}

}  // namespace sdfbake
