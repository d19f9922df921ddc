#include "core/repair/cut.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

namespace sdfbake {
namespace {

// In voxels: nearer than this to a line is on it.
constexpr double kOnLine = 1e-6;

// Everything here is in the triangle's frame: x and y in its plane, z above it.
struct Segment {
  Vec3d from, to;
};
using Polygon = std::vector<Vec3d>;

class Line {
 public:
  explicit Line(const Segment& segment)
      : from_(segment.from), run_(segment.to - segment.from), length_(length(run_)) {}

  // How far a point is to the left.
  double left(Vec3d point) const {
    const double distance = cross(run_, point - from_).z / length_;
    return std::abs(distance) < kOnLine ? 0 : distance;
  }

 private:
  Vec3d from_, run_;
  double length_;
};

Vec3d zero_between(Vec3d a, double at_a, Vec3d b, double at_b) {
  return a + (b - a) * (at_a / (at_a - at_b));
}

bool has_length(const Segment& segment) { return length(segment.to - segment.from) > 10 * kOnLine; }

// The part of a segment whose ends are this far to one side of a line that is strictly on that
// side.
std::optional<Segment> clip(Segment segment, double from, double to) {
  if (from <= 0 && to <= 0) return std::nullopt;
  if (from >= 0 && to >= 0) return segment;
  (from < 0 ? segment.from : segment.to) = zero_between(segment.from, from, segment.to, to);
  return has_length(segment) ? std::optional(segment) : std::nullopt;
}

// `side` is +1 for the left.
Polygon clip(const Polygon& polygon, const Line& line, int side) {
  Polygon part;
  part.reserve(polygon.size() + 1);
  bool any_beyond = false;
  double there = side * line.left(polygon[0]);
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d next = polygon[i + 1 < polygon.size() ? i + 1 : 0];
    const double here = std::exchange(there, side * line.left(next));
    any_beyond = any_beyond || here > 0;
    if (here >= 0) part.push_back(polygon[i]);
    if (here * there < 0) part.push_back(zero_between(polygon[i], here, next, there));
  }
  if (!any_beyond) part.clear();
  return part;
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
std::vector<Facet> partition(const Polygon& whole, std::vector<Segment> segments) {
  // Its segments end where those of the next one start.
  struct Waiting {
    Polygon polygon;
    size_t first_segment;
  };
  std::vector<Facet> done;
  std::vector<Waiting> waiting = {{whole, 0}};
  std::array<std::vector<Segment>, 2> sides;
  for (uint64_t scatter = 1; !waiting.empty(); scatter = scatter * 6364136223846793005U + 1) {
    auto [polygon, first] = std::move(waiting.back());
    waiting.pop_back();
    const std::span<Segment> own = std::span(segments).subspan(first);
    if (own.empty()) {
      done.push_back({std::move(polygon), {}});
      continue;
    }
    std::swap(own[(scatter >> 33) % own.size()], own.back());
    const Line line(own.back());
    for (const Segment& segment : own.first(own.size() - 1)) {
      const double from = line.left(segment.from), to = line.left(segment.to);
      if (const auto part = clip(segment, from, to)) sides[0].push_back(*part);
      if (const auto part = clip(segment, -from, -to)) sides[1].push_back(*part);
    }
    segments.resize(first);
    for (const int side : {0, 1}) {
      if (Polygon part = clip(polygon, line, 1 - 2 * side); part.size() >= 3) {
        waiting.push_back({std::move(part), segments.size()});
        segments.insert(segments.end(), sides[side].begin(), sides[side].end());
      }
      sides[side].clear();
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

  std::vector<Line> edges;
  edges.reserve(outline.size());
  for (size_t k = 0; k < outline.size(); ++k)
    edges.emplace_back(Segment{outline[k], outline[(k + 1) % outline.size()]});
  std::vector<Segment> segments;
  const auto add = [&](Segment segment) {
    for (const Line& edge : edges) {
      const auto rest = clip(segment, edge.left(segment.from), edge.left(segment.to));
      if (!rest || !has_length(*rest)) return;
      segment = *rest;
    }
    segments.push_back(segment);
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

  std::vector<Facet> facets = partition(outline, std::move(segments));
  for (Facet& facet : facets) {
    for (Vec3d& corner : facet.corners) corner = f.origin + f.u * corner.x + f.v * corner.y;
    facet.normal = f.w;
  }
  return facets;
}

}  // namespace sdfbake
