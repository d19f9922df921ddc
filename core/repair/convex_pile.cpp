#include "core/repair/convex_pile.hpp"

#include <algorithm>

#include "core/geometry/crossing.hpp"

namespace sdfbake {
namespace {

constexpr size_t kMostTriangles = 256;
// In voxels. The first is the rounding of doubles, and the second covers a probe's snapping.
constexpr double kOnPlane = 1e-8;
constexpr double kSnapping = 4.0 / kSnap;

std::vector<Vec3d> corners_used(Points points, Triangles triangles) {
  std::vector<Vec3d> corners;
  for (const Triangle t : triangles)
    corners.insert(corners.end(), {points[t.a], points[t.b], points[t.c]});
  std::sort(corners.begin(), corners.end());
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  return corners;
}

// The least and the greatest height of some points above a side.
std::pair<double, double> heights_of(std::span<const Vec3d> corners, const HalfSpace& side) {
  double low = HUGE_VAL, high = -HUGE_VAL;
  for (const Vec3d corner : corners) {
    low = lesser(low, dot(side.normal, corner));
    high = greater(high, dot(side.normal, corner));
  }
  return {low - side.offset, high - side.offset};
}

Vec3d magnitudes(Vec3d vector) { return greater(vector, vector * -1.0); }

}  // namespace

std::vector<HalfSpace> sides_of_convex(Points points, Triangles patch, bool faces_inward) {
  if (patch.size() > kMostTriangles) return {};
  const std::vector<Vec3d> corners = corners_used(points, patch);
  // As many corners as a sphere has: so the patch does not wrap its hull twice.
  if (2 * corners.size() != patch.size() + 4) return {};
  std::vector<HalfSpace> sides;
  for (const Triangle triangle : patch) {
    const Corners t = corners_of(points.data(), triangle);
    if (!(length(t.normal()) > kOnPlane)) return {};
    const Vec3d normal = t.normal() * ((faces_inward ? -1 : 1) / length(t.normal()));
    const HalfSpace side = {normal, dot(normal, t.a)};
    if (heights_of(corners, side).second > kSnapping / 4) return {};
    if (std::ranges::none_of(sides, [&](const HalfSpace& other) { return other.normal == normal; }))
      sides.push_back(side);
  }
  return sides;
}

ConvexPile::ConvexPile(Points points, Triangles part) : corners_(corners_used(points, part)) {
  for (const Vec3d corner : corners_) box_ = box_.with(corner);
}

void ConvexPile::add(std::span<const HalfSpace> sides, int winding, bool is_turned) {
  const size_t first = sides_.size();
  const size_t first_flush = flush_.size();
  const auto is_rounded = [](double height) {
    return std::abs(height) > kOnPlane && std::abs(height) <= kSnapping;
  };
  for (const HalfSpace& side : sides) {
    const auto [low, high] = heights_of(corners_, side);
    if (low > kSnapping) {
      flush_.resize(first_flush);
      return sides_.resize(first);
    }
    if (is_rounded(low) || is_rounded(high)) rounded_.push_back(side.normal);
    // A side that the part only touches from within, as crates on one floor do, takes none of it.
    if (std::abs(high) <= kOnPlane) {
      flush_.push_back(side.normal);
    } else if (high >= -kSnapping) {
      sides_.push_back(side);
    }
  }
  neighbours_.push_back({static_cast<uint32_t>(first), static_cast<uint32_t>(sides_.size() - first),
                         winding, is_turned});
}

bool ConvexPile::covers_part() const {
  // A side that rounding moved off a flush one leaves slivers, whose probes may be snapped across
  // it.
  for (const Vec3d normal : rounded_) {
    if (std::ranges::any_of(flush_,
                            [&](Vec3d other) { return std::abs(dot(normal, other)) > 0.999; }))
      return false;
  }
  int effort = 2000;  // cells
  return covers(box_, neighbours_, 0, effort);
}

// `winding` is that of the parts, no longer in `near`, which hold the whole cell.
bool ConvexPile::covers(const Box<double>& cell, std::span<const Neighbour> near, int winding,
                        int& effort) const {
  const Vec3d centre = cell.centre();
  const Vec3d half = cell.high - centre;
  std::vector<Neighbour> cutting;
  cutting.reserve(near.size());
  int may_lose = 0, may_gain = 0;
  Vec3d facing = {0, 0, 0};
  for (const Neighbour& neighbour : near) {
    bool holds = true, misses = false;
    Vec3d own_facing = {0, 0, 0};
    for (const HalfSpace& side : std::span(sides_).subspan(neighbour.first_side, neighbour.sides)) {
      const double height = dot(side.normal, centre) - side.offset;
      const double spread = dot(magnitudes(side.normal), half) + kSnapping;
      misses |= height > spread;
      holds &= height < -spread;
      own_facing = own_facing + magnitudes(side.normal) * (height < -spread ? 0.0 : 1.0);
    }
    winding += holds ? neighbour.winding : 0;
    if (holds || misses) continue;
    cutting.push_back(neighbour);
    may_gain += neighbour.winding > 0 ? 1 : 0;
    may_lose += neighbour.winding < 0 || neighbour.is_turned ? 1 : 0;
    facing = facing + own_facing;
  }
  if (winding > may_lose) return true;
  if (winding + may_gain <= 0 || largest(half) < kSnapping || --effort < 0) return false;
  const Vec3d worth = {facing.x * half.x, facing.y * half.y, facing.z * half.z};
  const int axis = worth.x == largest(worth) ? 0 : (worth.y == largest(worth) ? 1 : 2);
  Box<double> lower = cell, upper = cell;
  lower.high[axis] = upper.low[axis] = centre[axis];
  return covers(lower, cutting, winding, effort) && covers(upper, cutting, winding, effort);
}

}  // namespace sdfbake
