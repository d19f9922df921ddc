#include "core/repair/cut.hpp"

#include <algorithm>
#include <optional>

namespace sdfbake {
namespace {

// In voxels: nearer than this to a line is on it.
constexpr double kOnLine = 1e-6;

// Everything here is in the triangle's frame: x and y in its plane, z above it.
struct Segment {
  Vec3d from, to;

  // How far a point is to the left of the segment's line.
  double left(Vec3d point) const {
    const double distance = cross(to - from, point - from).z / length(to - from);
    return std::abs(distance) < kOnLine ? 0 : distance;
  }
};
using Polygon = std::vector<Vec3d>;

Vec3d zero_between(Vec3d a, double at_a, Vec3d b, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

// The part of a segment that is strictly on one side (+1 for left) of a line.
std::optional<Segment> clip(Segment segment, const Segment& line, int side) {
  const double from = side * line.left(segment.from);
  const double to = side * line.left(segment.to);
  if (from <= 0 && to <= 0) return std::nullopt;
  if (from < 0 || to < 0) {
    (from < 0 ? segment.from : segment.to) = zero_between(segment.from, from, segment.to, to);
  }
  return length(segment.to - segment.from) > 10 * kOnLine ? std::optional(segment) : std::nullopt;
}

Polygon clip(const Polygon& polygon, const Segment& line, int side) {
  Polygon part;
  bool any_beyond = false;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d next = polygon[(i + 1) % polygon.size()];
    const double here = side * line.left(polygon[i]);
    const double there = side * line.left(next);
    any_beyond = any_beyond || here > 0;
    if (here >= 0) part.push_back(polygon[i]);
    if (here * there < 0) part.push_back(zero_between(polygon[i], here, next, there));
  }
  return any_beyond ? part : Polygon();
}

// Calls add(segment) for where a blade meets the plane: one segment, or its edges if it lies in it.
template <class Add>
void trace(std::array<Vec3d, 3> blade, Add add) {
  for (Vec3d& corner : blade) corner.z = std::abs(corner.z) < kProbeDistance ? 0 : corner.z;
  std::array<Vec3d, 3> found;
  int count = 0;
  for (int k = 0; k < 3; ++k) {
    const Vec3d a = blade[k];
    const Vec3d b = blade[(k + 1) % 3];
    if (a.z != 0 && a.z * b.z >= 0) continue;
    found[count] = a.z == 0 ? a : zero_between(a, a.z, b, b.z);
    found[count++].z = 0;
  }
  for (int k = 0; k < (count == 3 ? 3 : count - 1); ++k) add(Segment{found[k], found[(k + 1) % 3]});
}

// A binary space partition. Taking the segments in a scattered order keeps it shallow.
std::vector<Polygon> partition(Polygon whole, std::vector<Segment> all) {
  std::vector<Polygon> done;
  std::vector<std::pair<Polygon, std::vector<Segment>>> waiting;
  waiting.emplace_back(std::move(whole), std::move(all));
  for (uint64_t scatter = 1; !waiting.empty(); scatter = scatter * 6364136223846793005U + 1) {
    auto [polygon, segments] = std::move(waiting.back());
    waiting.pop_back();
    if (segments.empty()) {
      done.push_back(std::move(polygon));
      continue;
    }
    std::swap(segments[(scatter >> 33) % segments.size()], segments.back());
    const Segment line = segments.back();
    segments.pop_back();
    for (const int side : {1, -1}) {
      Polygon part = clip(polygon, line, side);
      if (part.size() < 3) continue;
      std::vector<Segment> within;
      for (const Segment& segment : segments) {
        if (const auto clipped = clip(segment, line, side)) within.push_back(*clipped);
      }
      waiting.emplace_back(std::move(part), std::move(within));
    }
  }
  return done;
}

}  // namespace

Vec3d Facet::probe(int side) const {
  // The centre of area: the mean of the corners may be close to an edge that has many of them.
  Vec3d moment = {0, 0, 0};
  double area = 0;
  for (size_t i = 2; i < corners.size(); ++i) {
    const Corners t = {corners[0], corners[i - 1], corners[i]};
    const double weight = length(t.normal()) + 1e-30;
    moment = moment + t.centre() * weight;
    area += weight;
  }
  return moment * (1 / area) + normal * (side * kProbeDistance);
}

Cutter::Cutter(Points points, Triangles blades)
    : points_(points), blades_(blades), tree_(tree_of_triangles(points, blades)) {}

std::vector<Facet> Cutter::cut(const Corners& triangle) const {
  const TriangleFrame f = frame_of(triangle);
  const auto local = [&](Vec3d point) {
    return Vec3d{dot(point - f.origin, f.u), dot(point - f.origin, f.v),
                 dot(point - f.origin, f.w)};
  };
  const auto flat = [&](Vec3d point) { return Vec3d{local(point).x, local(point).y, 0}; };
  Polygon outline = {flat(triangle.a), flat(triangle.b), flat(triangle.c)};
  // A needle is widened, so that it has an interior to be cut.
  if (length(triangle.normal()) < 100 * kOnLine * f.length) {
    outline = {{0, -50 * kOnLine, 0},
               {f.length, -50 * kOnLine, 0},
               {f.length, 50 * kOnLine, 0},
               {0, 50 * kOnLine, 0}};
  }

  std::vector<Segment> segments;
  const auto add = [&](Segment segment) {
    std::optional<Segment> rest = segment;
    for (size_t k = 0; k < outline.size() && rest; ++k) {
      rest = clip(*rest, {outline[k], outline[(k + 1) % outline.size()]}, 1);
    }
    if (rest) segments.push_back(*rest);
  };
  const Box<float> near = outer_box(triangle.box().grown(kProbeDistance));
  const Vec3d tilt = greater(f.w, f.w * -1.0);
  const auto meets_plane = [&](const Box<float>& box) {
    if (box.within(near).empty()) return false;
    const Box<double> exact = box.as<double>();
    const double spread = dot(exact.high - exact.low, tilt) / 2;
    return std::abs(dot(exact.centre() - f.origin, f.w)) <= spread + kProbeDistance;
  };
  if (f.length > kProbeDistance) {
    tree_.find(meets_plane, [&](uint32_t i) {
      const Corners blade = corners_of(points_.data(), blades_[i]);
      trace({local(blade.a), local(blade.b), local(blade.c)}, add);
    });
  }
  if (segments.empty()) return {{{triangle.a, triangle.b, triangle.c}, f.w}};

  std::vector<Facet> facets;
  for (Polygon& polygon : partition(std::move(outline), std::move(segments))) {
    for (Vec3d& corner : polygon) corner = f.origin + f.u * corner.x + f.v * corner.y;
    facets.push_back({std::move(polygon), f.w});
  }
  return facets;
}

}  // namespace sdfbake
