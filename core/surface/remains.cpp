#include "core/surface/remains.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// The polygon with each edge moved outward, and its sharp corners cut off.
Polygon grown(const Polygon& polygon, double margin) {
  Polygon directions;
  Polygon corners;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Vec2 edge = polygon[(i + 1) % polygon.size()] - polygon[i];
    if (length(edge) < 1e-7) continue;
    directions.push_back(edge * (1 / length(edge)));
    corners.push_back(polygon[i]);
  }
  Polygon outer;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Vec2 in = directions[(i + corners.size() - 1) % corners.size()];
    const Vec2 out = directions[i];
    const double cosine = in.x * out.x + in.y * out.y;
    if (cosine > -0.1) {
      outer.push_back(corners[i] + Vec2{in.y + out.y, -in.x - out.x} * (margin / (1 + cosine)));
    } else {
      outer.push_back(corners[i] + (Vec2{in.y, -in.x} + in) * margin);
      outer.push_back(corners[i] + (Vec2{out.y, -out.x} - out) * margin);
    }
  }
  return outer;
}

}  // namespace

void Remains::keep(const Section& section, const Polygon& piece, int32_t face) {
  keep(piece, [&](Vec2 corner) { return section.at(corner); }, face);
}

void Remains::keep(const Polygon& piece, FunctionRef<Vec3d(Vec2)> place_of, int32_t face) {
  const auto first = static_cast<uint32_t>(points_.size());
  for (const Vec2 corner : piece) points_.push_back(place_of(corner));
  for (uint32_t k = 2; k < piece.size(); ++k) {
    pieces_.push_back({{first, first + k - 1, first + k}, face});
  }
}

void Remains::keep_line(Vec3d from, Vec3d to, int32_t face) {
  const auto first = static_cast<uint32_t>(points_.size());
  points_.insert(points_.end(), {from, to});
  pieces_.push_back({{first, first + 1, first + 1}, face});
}

void Remains::seal(const Section& section, const Seal& seal) {
  // Wide enough for the channel where several gaps meet, and thick enough to survive snapping.
  const Polygon outline = grown(seal.piece, kLift);
  constexpr double kHeights[] = {-kLift / 2, 1.4 * kLift};
  Box<double> box = Box<double>::none();
  const auto first = static_cast<uint32_t>(points_.size());
  for (const double height : kHeights) {
    for (const Vec2 corner : outline)
      box = box.with(points_.emplace_back(section.at(corner, height)));
  }
  if (outline.size() < 3 || samples_in(box.grown(kLift / 4)).empty()) {
    return points_.resize(first);
  }
  const Vec3d origin = section.at({0, 0});
  const Vec3d front = cross(section.at({1, 0}) - origin, section.at({0, 1}) - origin);
  const bool is_outward = (dot(front, section.normal()) > 0) == (seal.sense > 0);
  const auto add = [&](Triangle t) { slabs_.push_back(is_outward ? t : t.reversed()); };
  const auto count = static_cast<uint32_t>(outline.size());
  const uint32_t bottom = first;
  const uint32_t top = first + count;
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t next = (i + 1) % count;
    add({bottom + i, bottom + next, top + next});
    add({bottom + i, top + next, top + i});
    if (i == 0 || next == 0) continue;
    add({top, top + i, top + next});
    add({bottom, bottom + next, bottom + i});
  }
}

void Remains::join(size_t runs, FunctionRef<const Remains&(size_t)> run, Surface& surface) {
  struct Starts {
    size_t points, triangles, closed;
  };
  std::vector<Starts> starts(runs);
  Starts end = {surface.points.size(), surface.triangles.size(), surface.closed.size()};
  for (size_t i = 0; i < runs; ++i) {
    const Remains& own = run(i);
    starts[i] = end;
    end.points += own.points_.size();
    end.triangles += own.whole_.size() + own.pieces_.size();
    end.closed += own.slabs_.size();
  }
  surface.points.resize(end.points);
  surface.triangles.resize(end.triangles);
  surface.faces.resize(end.triangles);
  surface.closed.resize(end.closed);
  surface.measured = static_cast<uint32_t>(end.triangles);
  parallel_for(runs, 32, [&](size_t i) {
    const Remains& own = run(i);
    const auto first = static_cast<uint32_t>(starts[i].points);
    const auto moved = [&](Triangle t) { return Triangle{first + t.a, first + t.b, first + t.c}; };
    size_t next = starts[i].triangles;
    const auto add = [&](Triangle triangle, int32_t face) {
      surface.triangles[next] = triangle;
      surface.faces[next++] = face;
    };
    std::ranges::copy(own.points_, surface.points.data() + first);
    for (const auto& [triangle, face] : own.whole_) add(triangle, face);
    for (const auto& [triangle, face] : own.pieces_) add(moved(triangle), face);
    std::ranges::transform(own.slabs_, surface.closed.data() + starts[i].closed, moved);
  });
}

}  // namespace sdfbake
