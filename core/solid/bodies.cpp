#include "core/solid/bodies.hpp"

#include <algorithm>
#include <tuple>

#include "core/support/parallel.hpp"

namespace sdfbake {

uint32_t Groups::group_of(uint32_t triangle) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(starts, triangle) - starts.begin() - 1);
}

Groups one_group(Triangles triangles) {
  Groups groups = {{triangles.begin(), triangles.end()}, {}};
  groups.end_group();
  return groups;
}

Bodies::Hull::Hull(const OrientedTree& body)
    : middle_(body.box().centre()), rounding_(1e-6 * length(body.box().high - middle_) + 1e-8) {
  boost::container::small_vector<Vec3d, kPoints + 1> points;
  for (uint32_t n = 0; n < 3 * body.count() && points.size() <= kPoints; ++n) {
    const Vec3d& corner = body.corner(n / 3, static_cast<int>(n % 3));
    if (std::ranges::find(points, corner) == points.end()) points.push_back(corner);
  }
  const bool is_small = !points.empty() && points.size() <= kPoints;
  for (int i = 0; i < kPoints; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      const Vec3d& side = (i >> axis & 1) != 0 ? body.box().high : body.box().low;
      axes_[axis][i] =
          static_cast<float>(((is_small ? points[i % points.size()] : side) - middle_)[axis]);
    }
  }
}

inline bool Bodies::Hull::may_reach(Vec3d place, Vec3d direction, double half) const {
  const Vec3f axis = direction.as<float>();
  float places[kPoints];
  for (int i = 0; i < kPoints; ++i)
    places[i] = dot(axis, Vec3f{axes_[0][i], axes_[1][i], axes_[2][i]});
  const double centre = dot(place - middle_, direction);
  const auto high = static_cast<float>(centre + half + rounding_);
  const auto low = static_cast<float>(centre - half - rounding_);
  int sides = 0;
  for (const float each : places) sides |= (each <= high ? 1 : 0) | (each >= low ? 2 : 0);
  return sides == 3;
}

Bodies::Bodies(Points points, const Groups& group, InsideIs rule, const WindingProbe* open)
    : Bodies(points, group, rule) {
  open_ = open;
}

Bodies::Bodies(Points points, const Groups& groups, InsideIs rule, std::vector<OrientedTree> trees)
    : rule_(rule), trees_(std::move(trees)) {
  trees_.resize(groups.count());
  hulls_.resize(trees_.size());
  Buffer<Box<float>> boxes(trees_.size());
  parallel_for(trees_.size(), groups.triangles.size() < 2048 ? trees_.size() : 1, [&](size_t body) {
    const Triangles triangles = groups[static_cast<uint32_t>(body)];
    if (trees_[body].count() == 0) trees_[body] = OrientedTree(points, triangles);
    trees_[body].refer_to(points, triangles);
    hulls_[body] = Hull(trees_[body]);
    boxes[body] = outer_box(trees_[body].box().grown(2 * kLift));
  });
  boxes_ = WideBoxTree(boxes);
}

int Bodies::sense_at(uint32_t body, Vec3d point) const {
  const double winding = open_ != nullptr ? open_->roughly_at(point) : trees_[body].count_at(point);
  return winding > kInsideFrom ? 1 : (winding < -kInsideFrom ? -1 : 0);
}

bool Bodies::any_holds(Vec3d point, uint32_t except) const {
  const Vec3f near = point.as<float>();
  return boxes_.any_touching({near, near}, [&](uint32_t body) {
    return body != except && is_inside(sense_at(body, point));
  });
}

Bodies::Walls Bodies::walls_along(const Ray& ray) const {
  Walls walls;
  find_touching(Box<double>{ray.from, ray.from}.with(ray.from + ray.run), [&](uint32_t body) {
    trees_[body].cast(ray, [&](const Hit& hit) {
      walls.push_back({hit.t, hit.from_behind ? -1 : 1,
                       unit(trees_[body].corners(hit.triangle).normal()), body});
    });
  });
  std::sort(walls.begin(), walls.end(), [](const Wall& a, const Wall& b) {
    return std::tuple(a.t, b.step, a.normal) < std::tuple(b.t, a.step, b.normal);
  });
  return walls;
}

bool Bodies::may_reach(uint32_t body, const OrientedBox<double>& flat) const {
  return open_ != nullptr || (hulls_[body].may_reach(flat.centre, flat.u, flat.half.x) &&
                              hulls_[body].may_reach(flat.centre, flat.v, flat.half.y));
}

uint32_t Bodies::one_over(const Section& section, uint32_t except) const {
  const Vec3d point = section.at(section.middle(), kLift);
  const Vec3f near = point.as<float>();
  uint32_t found = kNoBody;
  boxes_.any_touching({near, near}, [&](uint32_t body) {
    if (body != except && hulls_[body].may_reach(point, section.normal(), 0) &&
        is_inside(sense_at(body, point)))
      found = body;
    return found != kNoBody;
  });
  return found;
}

Bodies::Numbers Bodies::near(const Section& section) const {
  const OrientedBox<double> plane = section.layer(kLift, kLift);
  Numbers found;
  boxes_.find_in_plane(outer_box(section.box()), plane.centre, plane.w, [&](uint32_t body) {
    if (open_ != nullptr || hulls_[body].may_reach(plane.centre, plane.w, 0)) found.push_back(body);
  });
  const Vec3d middle = section.at(section.middle(), kLift);
  for (size_t next = 0, i = 0; i < found.size(); ++i) {
    if (trees_[found[i]].box().holds(middle)) std::swap(found[i], found[next++]);
  }
  return found;
}

Traces Bodies::traces(uint32_t body, const Section& section) const {
  boost::container::small_vector<std::pair<uint32_t, Trace>, 64> found;
  trees_[body].any_near(section.layer(kLift, kLift), [&](uint32_t triangle) {
    const std::optional<Trace> trace = section.trace(trees_[body], triangle);
    if (trace && !section.is_missed_by(*trace)) found.emplace_back(triangle, *trace);
    return false;
  });
  // Where the cuts fall depends on their order, and hashes should not depend on the tree's.
  std::ranges::sort(found, {}, [](const auto& each) { return each.first; });
  Traces traces;
  traces.reserve(found.size());
  for (const auto& each : found) traces.push_back(each.second);
  return traces;
}

bool Bodies::is_clear(const Section& section) const {
  return !any_holds(section.at(section.middle(), kLift)) && is_uncut(section);
}

bool Bodies::is_uncut(const Section& section) const {
  return std::ranges::none_of(near(section), [&](uint32_t body) {
    return trees_[body].any_near(section.layer(kLift, kLift), [&](uint32_t triangle) {
      return section.trace(trees_[body], triangle).has_value();
    });
  });
}

bool Bodies::touches(uint32_t body, const Section& section) const {
  return trees_[body].any_against(section.layer(-kLift / 2, kLift), [&](uint32_t triangle) {
    return section.is_touched_by(trees_[body].corners(triangle));
  });
}

}  // namespace sdfbake
