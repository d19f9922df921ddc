#include "core/repair/crowded.hpp"

#include <algorithm>

#include "core/repair/probe.hpp"
#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

struct CrowdSearch {
  const Section& section;
  FunctionRef<bool(Vec3d)> is_outside;
  FunctionRef<bool()> is_over;
  double doubt;  // a winding number below this may be outside
  uint64_t scatter = 1;

  // `winding` is that at the polygon's middle.
  bool finds_outside(const Polygon& polygon, const Traces& traces, double winding) {
    const Vec2 middle = middle_of(polygon);
    if (least_depth(traces, middle, winding) >= doubt) return false;
    if (traces.empty()) return is_outside(section.at(middle, kLift));
    if (is_over()) return false;
    check_cancelled();
    const std::array<Tract, 2> halves = halve(polygon, traces, scatter);
    // The shallower half goes first.
    for (const int side : {winding > 0 ? 1 : 0, winding > 0 ? 0 : 1}) {
      const Tract& half = halves[side];
      if (!half.polygon.empty() &&
          finds_outside(half.polygon, half.traces,
                        winding + winding_change(traces, middle, middle_of(half.polygon))))
        return true;
    }
    return false;
  }
};

// Whether faces that were flush along an edge before they were rounded have outside just beyond.
// Among many slivers there, some probe of the Cutter's nearly always finds that.
bool is_bare_by_rounding(const Section& section, const Traces& traces,
                         FunctionRef<double(Vec3d)> winding_at) {
  constexpr double kExact = 1e-6, kRounded = kLift / 2;
  const Polygon& outline = section.outline();
  for (size_t k = 0; k < outline.size(); ++k) {
    const Vec2 from = outline[k], run = outline[(k + 1) % outline.size()] - from;
    const Vec2 along = run * (1 / length(run));
    const auto flush = std::ranges::find_if(traces, [&](const Trace& trace) {
      const double gap = greater(cross(along, trace.from - from), cross(along, trace.to - from));
      return gap > kExact && gap < kRounded && length(trace.to - trace.from) > 100 * kRounded;
    });
    if (flush == traces.end()) continue;
    const Vec2 beyond = (flush->from + flush->to) * 0.5 + Vec2{along.y, -along.x} * kLift;
    if (!is_inside(winding_at(section.at(beyond, kLift)))) return true;
  }
  return false;
}

}  // namespace

size_t too_many_to_cut(size_t triangles) {
  // Each takes time with the square of its traces.
  constexpr double kLeast = 160, kForOneTriangle = 7000;
  return static_cast<size_t>(
      greater(kLeast, kForOneTriangle / std::sqrt(static_cast<double>(triangles))));
}

std::optional<bool> find_outside_in_crowd(const Section& section, const Traces& traces,
                                          size_t too_many, const Crowd& crowd) {
  if (traces.size() < too_many) return std::nullopt;
  const Polygon& outline = section.outline();
  const Traces within = traces_within(outline, traces);
  if (within.size() < too_many) return std::nullopt;
  if (is_bare_by_rounding(section, within, crowd.winding_at)) return true;
  // A probe right on a face may be off by one, and between the traces an open mesh's winding number
  // drifts. A second probe shows either.
  const Vec2 middle = middle_of(outline);
  const Vec2 other = middle + (outline[2] - middle) * 0.137;
  const double winding = crowd.winding_at(section.at(middle, kLift));
  const double error = std::abs(winding + winding_change(within, middle, other) -
                                crowd.winding_at(section.at(other, kLift)));
  const double doubt = (crowd.is_open ? 1.6 : 0.5) + (error > 0.5 ? error : 0);
  // Near a hole, another probe in a piece that comes close may be outside, so the Cutter's decide.
  constexpr double kNearlyOutside = 0.85;
  bool is_close = false;
  const auto look_at = [&](Vec3d point) {
    if (crowd.is_outside(point)) return true;
    is_close = is_close || (crowd.is_open && std::abs(crowd.winding_at(point)) < kNearlyOutside);
    return false;
  };
  if (CrowdSearch{section, look_at, crowd.is_over, doubt}.finds_outside(outline, within, winding))
    return true;
  return is_close ? std::nullopt : std::optional(false);
}

}  // namespace sdfbake
