#include "core/solid/buried.hpp"

#include <algorithm>
#include <numeric>

#include "core/repair/patches.hpp"
#include "core/solid/bodies.hpp"

namespace sdfbake {
namespace {

// The bottom of a sharp groove is covered too, in a strip narrower than this.
double least_buried_width(const Section& section) {
  return lesser(10 * kLift, width_of(section.outline()) / 2);
}

// A piece of a triangle around a point of it, some times as wide as counts as buried.
Section piece_around(const Corners& t, const Section& section, Vec3d point, double times) {
  const double share =
      lesser(1.0, times * least_buried_width(section) / width_of(section.outline()));
  return {
      {point + (t.a - point) * share, point + (t.b - point) * share, point + (t.c - point) * share},
      1};
}

// At most how much the winding number changes from the front of a point of a face to its back.
int most_step(const Bodies& bodies, const Section& section, Vec2 point) {
  int faces = 0;
  bodies[0].cast({section.at(point, kLift), section.normal() * (-2 * kLift)},
                 [&](const Hit& /*hit*/) { ++faces; });
  return greater(faces, 1);
}

// Near a hole, a winding number this far short of inside may still get there within the piece.
constexpr double kNearlyInside = kInsideFrom - 0.1;

// The lesser size of the winding numbers on a point's two sides, or a bound on it where that is
// enough. `front` is the one in front.
double depth_at(const Bodies& bodies, const WindingProbe& probe, const Section& section, Vec2 point,
                double front) {
  constexpr double kDoubt = 0.15;
  const double depth = std::abs(front);
  if (depth < kNearlyInside) return depth;
  const double at_least = depth > 1.5 ? depth - most_step(bodies, section, point) : 0;
  if (at_least > kInsideFrom + kDoubt) return at_least;
  return lesser(depth, std::abs(probe.guess_at(section.at(point, -kLift))));
}

// Probes of an open mesh are dear, so only the pieces that the traces put deepest in get one.
bool is_buried(const Bodies& bodies, const WindingProbe& probe, const Section& section) {
  constexpr size_t kMostProbed = 16;
  const Traces traces = bodies.traces(0, section);
  const Vec2 start = middle_of(section.outline());
  const double at_start = probe.guess_at(section.at(start, kLift));
  const auto depth_of = [&](Vec2 point) {
    const bool is_start = length(point - start) == 0;
    return depth_at(bodies, probe, section, point,
                    is_start ? at_start : probe.guess_at(section.at(point, kLift)));
  };
  std::vector<Polygon> wide, none, all;
  std::vector<std::pair<double, size_t>> ranks;  // minus the depth, and the place in `wide`
  const auto look_at = [&](const Polygon& piece) {
    if (width_of(piece) < least_buried_width(section)) return false;
    const double winding = at_start + winding_change(traces, start, middle_of(piece));
    ranks.emplace_back(-std::abs(winding), wide.size());
    wide.push_back(piece);
    return false;
  };
  divide(section.outline(), traces, look_at, none, all);
  std::ranges::sort(ranks);
  ranks.resize(lesser(ranks.size(), kMostProbed));
  return std::ranges::any_of(ranks, [&](const auto& rank) {
    const Polygon& piece = wide[rank.second];
    const Vec2 middle = middle_of(piece);
    const double depth = depth_of(middle);
    if (depth > kInsideFrom || depth < kNearlyInside) return depth > kInsideFrom;
    return std::ranges::any_of(piece, [&](Vec2 corner) {
      return depth_of(middle + (corner - middle) * 0.85) > kInsideFrom;
    });
  });
}

// A closed mesh as a body for each patch that is closed by itself, and one for all the others.
class Pile {
 public:
  Pile(Points points, Triangles closed)
      : groups_(split(points, closed)), bodies_(points, groups_, InsideIs::kNonZero) {}

  bool buries(const Corners& corners) const {
    const Section section(corners, 1);
    const Vec2 centre = middle_of(section.outline());
    const bool front_is_held = holds(section.at(centre, kLift));
    if (!front_is_held && bodies_.is_uncut(section)) return false;
    const bool back_is_held = holds(section.at(centre, -kLift));
    if (!back_is_held && bodies_.is_uncut(Section(corners, -1))) return false;
    if (cancelling_.empty()) return has_buried_piece(section);
    // Where all the neighbours have to cut together, one place can tell far sooner.
    const auto is_buried_at = [&](Vec2 point) {
      return has_buried_piece(piece_around(corners, section, section.at(point), 5));
    };
    if (front_is_held && back_is_held &&
        (is_whole(piece_around(corners, section, section.at(centre), 1)) || is_buried_at(centre))) {
      return true;
    }
    return std::ranges::any_of(
               section.outline(),
               [&](Vec2 corner) { return is_buried_at(centre + (corner - centre) * 0.7); }) ||
           has_buried_piece(section);
  }

 private:
  Groups split(Points points, Triangles closed) {
    const Edges edges(points.size(), closed);
    const Patches patches = find_patches(closed, edges);
    if (patches.count < 2) return one_group(closed);
    const std::vector<PatchMeasures> measures = measure_patches(points, closed, edges, patches);
    std::vector<std::vector<Triangle>> members(patches.count + 1);
    for (size_t i = 0; i < closed.size(); ++i) {
      const uint32_t patch = patches.of_triangle[i];
      members[measures[patch].closed ? patch : patches.count].push_back(closed[i]);
    }
    Groups groups;
    for (uint32_t patch = 0; patch <= patches.count; ++patch) {
      if (members[patch].empty()) continue;
      if (patch == patches.count || measures[patch].volume <= 0)
        cancelling_.push_back(groups.count());
      groups.triangles.insert(groups.triangles.end(), members[patch].begin(), members[patch].end());
      groups.end_group();
    }
    return groups;
  }

  bool may_cancel(uint32_t body) const { return std::ranges::binary_search(cancelling_, body); }

  bool holds(Vec3d point) const {
    if (cancelling_.empty()) return bodies_.any_holds(point);
    int winding = 0;
    boost::container::small_vector<uint32_t, 64> adding;
    bodies_.find_touching({point, point}, [&](uint32_t body) {
      if (may_cancel(body)) {
        winding += bodies_[body].count_at(point);
      } else {
        adding.push_back(body);
      }
    });
    for (size_t i = 0; i < adding.size() && winding <= 0; ++i)
      winding += bodies_[adding[i]].count_at(point);
    return winding != 0;
  }

  // Bodies::is_uncut would take a long face that passes by for one that cuts.
  bool is_whole(const Section& piece) const {
    const auto cuts = [&](Trace trace) { return part_within(trace, piece.outline()).has_value(); };
    return std::ranges::none_of(bodies_.near(piece), [&](uint32_t body) {
      return std::ranges::any_of(bodies_.traces(body, piece), cuts);
    });
  }

  bool holds_both_sides(const Section& section, Vec2 point) const {
    return holds(section.at(point, kLift)) && holds(section.at(point, -kLift));
  }

  // Where no body takes from another, each may cut the triangle by itself.
  bool has_buried_piece(const Section& section) const {
    const Bodies::Numbers near = bodies_.near(section);
    const bool together =
        std::ranges::any_of(near, [&](uint32_t body) { return may_cancel(body); });
    bool found = false;
    std::vector<Polygon> none, all;
    Traces traces;
    for (size_t i = 0; i < near.size() && !found; ++i) {
      const Traces own = bodies_.traces(near[i], section);
      traces.insert(traces.end(), own.begin(), own.end());
      if (together && i + 1 < near.size()) continue;
      const auto look_at = [&](const Polygon& piece) {
        const Vec2 middle = middle_of(piece);
        found = found || ((together || bodies_[near[i]].count_at(section.at(middle, kLift)) != 0) &&
                          width_of(piece) >= least_buried_width(section) &&
                          holds_both_sides(section, middle));
        return false;
      };
      divide(section.outline(), traces, look_at, none, all);
      traces.clear();
    }
    return found;
  }

  std::vector<uint32_t> cancelling_;  // the bodies that may wind negatively, in order
  Groups groups_;
  Bodies bodies_;
};

uint64_t count_where(Points points, Triangles triangles, FunctionRef<bool(const Corners&)> holds) {
  ProgressCounter progress("looking for buried faces", triangles.size());
  const auto counts = map_runs(triangles.size(), 64, [&](size_t begin, size_t end) {
    progress.add(end - begin);
    return std::count_if(triangles.data() + begin, triangles.data() + end,
                         [&](Triangle t) { return holds(corners_of(points.data(), t)); });
  });
  return static_cast<uint64_t>(std::reduce(counts.begin(), counts.end()));
}

}  // namespace

uint64_t count_buried(Points points, Triangles triangles, const Repaired& repaired) {
  if (repaired.caps.caps.empty()) {
    const Pile pile(points, repaired.closed);
    return count_where(points, triangles, [&](const Corners& t) { return pile.buries(t); });
  }
  // The shortcut gives the same winding numbers from far smaller caps.
  const Shortcut& shortcut = repaired.shortcut;
  Buffer<Triangle> closed = repaired.closed;
  closed.insert(closed.end(), shortcut.closed.begin(), shortcut.closed.end());
  const WindingProbe probe(points, closed,
                           shortcut.closed.empty() ? &repaired.caps : &shortcut.caps);
  const Groups groups = one_group(triangles);
  const Bodies bodies(points, groups, InsideIs::kNonZero, &probe);
  return count_where(points, triangles,
                     [&](const Corners& t) { return is_buried(bodies, probe, Section(t, 1)); });
}

}  // namespace sdfbake
