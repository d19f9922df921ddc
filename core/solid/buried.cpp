#include "core/solid/buried.hpp"

#include <algorithm>
#include <numeric>

#include "core/mesh/face_planes.hpp"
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

// Probes of an open mesh are dear, so only the pieces that the traces put deepest in get one.
class OpenMesh {
 public:
  // The shortcut gives the same winding numbers from far smaller caps.
  OpenMesh(Points points, const Repaired& repaired)
      : caps_(repaired.shortcut.closed.empty() ? repaired.caps : repaired.shortcut.caps),
        groups_(groups_of(repaired)),
        bodies_(points, groups_, InsideIs::kNonZero) {}

  bool buries(const Section& section) const {
    const Vec2 middle = middle_of(section.outline());
    const double front = winding_at(section, middle);
    if (std::abs(front) < kNearlyInside) return has_buried_piece(section, front);
    const double back = front + step_at(section, middle);
    if (lesser(std::abs(front), std::abs(back)) > kPlainlyInside) return true;
    // The shallower side decides, and in a pile far fewer faces cut it.
    return std::abs(back) < std::abs(front) ? has_buried_piece(section.other_side(), back)
                                            : has_buried_piece(section, front);
  }

 private:
  static constexpr uint32_t kMended = 0, kClosed = 1;
  // Near a hole, a winding number this far short of inside may still get there within the piece.
  static constexpr double kNearlyInside = kInsideFrom - 0.1;
  static constexpr double kPlainlyInside = kInsideFrom + 0.15;

  static Groups groups_of(const Repaired& repaired) {
    Groups groups = one_group(repaired.mended);
    for (const Triangles more : {Triangles(repaired.closed), Triangles(repaired.shortcut.closed)})
      groups.triangles.insert(groups.triangles.end(), more.begin(), more.end());
    groups.end_group();
    return groups;
  }

  // In front of a point of the triangle.
  double winding_at(const Section& section, Vec2 point) const {
    const Vec3d place = section.at(point, kLift);
    return bodies_[kClosed].count_at(place) - double{guess_cap_winding(caps_, place)};
  }

  // How much higher it is behind.
  int step_at(const Section& section, Vec2 point) const {
    int step = 0;
    bodies_[kMended].cast({section.at(point, kLift), section.normal() * (-2 * kLift)},
                          [&](const Hit& hit) { step += hit.from_behind ? -1 : 1; });
    return step;
  }

  // `at_start` is the winding number at the triangle's middle.
  bool has_buried_piece(const Section& section, double at_start) const {
    constexpr size_t kMostProbed = 16;
    const Vec2 start = middle_of(section.outline());
    const Traces traces = bodies_.traces(kMended, section);
    const auto depth_of = [&](Vec2 point) {
      const double front = length(point - start) == 0 ? at_start : winding_at(section, point);
      if (std::abs(front) < kNearlyInside) return std::abs(front);
      return lesser(std::abs(front), std::abs(front + step_at(section, point)));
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

  const CapTree& caps_;
  Groups groups_;
  Bodies bodies_;
};

// A closed mesh as a body for each patch that is closed by itself, and one for all the others.
class Pile {
 public:
  Pile(Points points, Triangles closed)
      : groups_(split(points, closed)), bodies_(points, groups_, InsideIs::kNonZero) {
    // Only where some cancel does a point need many bodies' counts.
    planes_.resize(cancelling_.empty() ? 0 : bodies_.count());
    parallel_for(planes_.size(), 256, [&](size_t body) {
      planes_[body] = FacePlanes(bodies_[static_cast<uint32_t>(body)]);
    });
  }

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

  int count_at(uint32_t body, Vec3d point) const {
    const std::optional<int> plain = planes_[body].count_at(point);
    return plain ? *plain : bodies_[body].count_at(point);
  }

  bool holds(Vec3d point) const {
    if (cancelling_.empty()) return bodies_.any_holds(point);
    int winding = 0;
    boost::container::small_vector<uint32_t, 64> adding;
    bodies_.find_touching({point, point}, [&](uint32_t body) {
      if (may_cancel(body)) {
        winding += count_at(body, point);
      } else {
        adding.push_back(body);
      }
    });
    for (size_t i = 0; i < adding.size() && winding <= 0; ++i)
      winding += count_at(adding[i], point);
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
  std::vector<FacePlanes> planes_;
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
  const OpenMesh mesh(points, repaired);
  return count_where(points, triangles, [&](const Corners& t) { return mesh.buries({t, 1}); });
}

}  // namespace sdfbake
