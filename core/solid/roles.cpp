#include "core/solid/roles.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/field/field.hpp"

namespace sdfbake {
namespace {

// Shares of a part's own area. Guessed caps that show may have up to the first, or the second if
// the part bulges one way, like a beam without its underside and ends; a flag's folds do not. A
// part whose caps have less than the third is nearly closed.
constexpr double kSmallOpenings = 0.3;
constexpr double kSmallOpeningsOfABulge = 0.62;
constexpr double kNearlyClosed = 0.12;

// Shares of the mesh's size. Any part is zipped across cracks up to the first. One that would be a
// sheet has nothing to lose, and gets a second try up to the second.
constexpr double kNarrowCrack = 0.002;
constexpr double kWideCrack = 0.03;

double area_of(Points points, Triangles triangles) {
  double area = 0;
  for (const Triangle t : triangles) area += length(corners_of(points.data(), t).normal()) / 2;
  return area;
}

// Calls use(bodies), with a body for each part. The parts keep the trees for the next time.
template <class Use>
void with_bodies(Points points, std::vector<Part>& parts, InsideIs rule, Use use) {
  Groups groups;
  std::vector<OrientedTree> trees;
  for (Part& part : parts) {
    groups.triangles.insert(groups.triangles.end(), part.triangles.begin(), part.triangles.end());
    groups.end_group();
    trees.push_back(std::move(part.tree));
  }
  Bodies bodies(points, groups, rule, std::move(trees));
  use(bodies);
  trees = std::move(bodies).release_trees();
  for (size_t i = 0; i < parts.size(); ++i) parts[i].tree = std::move(trees[i]);
}

// Three points of a triangle, each `share` of the way from the middle to a corner.
std::array<Vec3d, 3> spread_over(const Corners& t, double share) {
  const Vec3d rest = t.centre() * (1 - share);
  return {rest + t.a * share, rest + t.b * share, rest + t.c * share};
}

// In voxels: thinner than this on average, a part's volume is rounding.
constexpr double kLeastThickness = 0.004;

// It is flat, or it is closed but its two sides lie on each other.
bool encloses_nothing(const Part& part) {
  return std::abs(part.volume) < kLeastThickness / 2 * part.area &&
         (part.rim.empty() || part.cap_area > 0.98 * part.area);
}

// The file says that both its sides are meant to be seen.
bool is_two_sided(const Part& part) {
  return (part.rim.empty() && encloses_nothing(part)) ||
         (2 * part.two_sided > part.faces.size() && part.cap_area > kNearlyClosed * part.area);
}

// The most area of guessed caps that may show.
double allowance_of(Points points, const Part& part) {
  double net = 0, gross = 0;
  for (const Triangle triangle : part.own()) {
    const Corners t = corners_of(points.data(), triangle);
    const double volume = dot(t.a - part.box.centre(), t.normal());
    net += volume;
    gross += std::abs(volume);
  }
  return (net > 0.85 * gross && part.volume > 0 ? kSmallOpeningsOfABulge : kSmallOpenings) *
         part.area;
}

// The area of the guessed caps that no other part hides.
double area_that_shows(Points points, const Part& part, uint32_t number, const Bodies& bodies) {
  // A cap this near to another part lies against it.
  const double peep = 0.03 * std::sqrt(part.area);
  const auto is_another = [&](const Bodies::Wall& wall) {
    return wall.body != number && wall.step > 0;
  };
  const std::vector<double> areas =
      map_runs(part.guesses.size(), 64, [&](size_t begin, size_t end) {
        double area = 0;
        for (const Triangle cap : Triangles(part.guesses).subspan(begin, end - begin)) {
          const Corners t = corners_of(points.data(), cap);
          for (const Vec3d point : spread_over(t, 0.55)) {
            const bool is_hidden =
                bodies.any_holds(point + unit(t.normal()) * kLift, number) ||
                std::ranges::any_of(bodies.walls_along({point, unit(t.normal()) * peep}),
                                    is_another);
            area += is_hidden ? 0 : length(t.normal()) / 6;
          }
        }
        return area;
      });
  return std::accumulate(areas.begin(), areas.end(), 0.0);
}

// Moves the parts whose caps are believable from `open` to `closed`.
void take_believable(Points points, std::vector<Part>& open, std::vector<Part>& closed) {
  std::vector<Part> sheets;
  std::vector<uint32_t> doubtful;
  for (Part& part : open) {
    if (encloses_nothing(part) || is_two_sided(part)) {
      sheets.push_back(std::move(part));
      continue;
    }
    if (!part.guesses.empty() && area_of(points, part.guesses) > allowance_of(points, part)) {
      doubtful.push_back(static_cast<uint32_t>(closed.size()));
    }
    closed.push_back(std::move(part));
  }
  if (!doubtful.empty()) {
    std::vector<uint8_t> shows(doubtful.size());
    with_bodies(points, closed, InsideIs::kPositive, [&](const Bodies& bodies) {
      parallel_for(doubtful.size(), 1 + doubtful.size() / 64, [&](size_t i) {
        const Part& part = closed[doubtful[i]];
        shows[i] = part.volume <= 0 ||
                   area_that_shows(points, part, doubtful[i], bodies) > allowance_of(points, part);
      });
    });
    for (size_t i = 0; i < doubtful.size(); ++i) {
      if (shows[i] != 0) sheets.push_back(std::exchange(closed[doubtful[i]], {}));
    }
    std::erase_if(closed, [](const Part& part) { return part.triangles.empty(); });
  }
  open = std::move(sheets);
}

struct Placing {
  bool turned = false;  // with all that it holds
  bool is_sheet = false;
  uint32_t host = kNoBody;  // of a cavity
};

// Finds which parts lie within which, and what that makes of those that face inward.
class Nesting {
 public:
  Nesting(Points points, const std::vector<Part>& parts, const Bodies& bodies, bool trust_normals)
      : points_(points),
        parts_(parts),
        trust_normals_(trust_normals),
        bodies_(bodies),
        placings_(parts.size()) {}

  std::vector<Placing> place_all() && {
    std::vector<uint32_t> containers(parts_.size());
    parallel_for(parts_.size(), 16,
                 [&](size_t i) { containers[i] = container_of(static_cast<uint32_t>(i)); });
    std::vector<uint32_t> order(parts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t i) { return std::pair(-size_of(i), i); });
    for (const uint32_t part : order) placings_[part] = place(part, containers[part]);
    return std::move(placings_);
  }

 private:
  double size_of(uint32_t part) const { return std::abs(parts_[part].volume); }
  bool is_nearly_closed(uint32_t part) const {
    return parts_[part].cap_area <= kNearlyClosed * parts_[part].area;
  }

  // Whether `outer` holds what is just beyond some of the triangles, which are of `inner`.
  bool surrounds(uint32_t outer, uint32_t inner, Triangles triangles, bool all) const {
    const double away = parts_[inner].volume < 0 ? -2 * kLift : 2 * kLift;
    for (size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / 128) {
      const Corners t = corners_of(points_.data(), triangles[i]);
      if (length(t.normal()) < kLift) continue;
      for (const Vec3d point : spread_over(t, 0.97)) {
        const int sense = bodies_.sense_at(outer, point + unit(t.normal()) * away);
        if ((sense * parts_[outer].volume > 0) != all) return !all;
      }
    }
    return all;
  }

  // The smallest part that this one lies within.
  uint32_t container_of(uint32_t part) const {
    uint32_t best = kNoBody;
    const Box<double>& box = parts_[part].box;
    bodies_.find_touching({box.low, box.low}, [&](uint32_t other) {
      if (size_of(other) <= size_of(part) || !parts_[other].box.grown(0.01).holds(box)) return;
      if (parts_[other].volume < 0 && !is_nearly_closed(other)) return;
      if (best != kNoBody && size_of(other) >= size_of(best)) return;
      if (surrounds(other, part, parts_[part].own(), true)) best = other;
    });
    return best;
  }

  Placing place(uint32_t part, uint32_t container) const {
    const bool is_held = container != kNoBody && !placings_[container].is_sheet;
    const bool in_solid = is_held && placings_[container].host == kNoBody;
    const bool turned = is_held && placings_[container].turned && is_nearly_closed(part);
    if ((parts_[part].volume < 0) == turned) return {turned};
    if (is_nearly_closed(part)) {
      if (in_solid) return {turned, false, container};
      return trust_normals_ ? Placing{false, true} : Placing{!turned};
    }
    // A bore opens where its solid does. Any other open part is taken at its word: it encloses only
    // what it winds positively around.
    const bool is_bore = in_solid && !surrounds(container, part, parts_[part].caps(), false);
    return {false, false, is_bore ? container : kNoBody};
  }

  Points points_;
  const std::vector<Part>& parts_;
  bool trust_normals_;
  const Bodies& bodies_;
  std::vector<Placing> placings_;
};

void add_part(const Part& part, Triangles triangles, bool turned, Groups& groups) {
  for (const Triangle t : triangles) groups.triangles.push_back(turned ? t.reversed() : t);
  groups.faces.insert(groups.faces.end(), part.faces.begin(), part.faces.end());
  groups.faces.resize(groups.triangles.size(), kCapFace);
}

}  // namespace

Roles assign_roles(Points points, std::vector<Part> parts, RoleRules rules) {
  Box<double> box = Box<double>::none();
  for (const Part& part : parts) {
    for (const Triangle t : part.own()) box = box.with(corners_of(points.data(), t).box());
  }
  std::vector<Part> closed;
  for (const double share : {kNarrowCrack, kWideCrack}) {
    if (parts.empty()) break;
    parts = close_parts(points, std::move(parts), share * largest(box.high - box.low));
    take_believable(points, parts, closed);
  }
  std::vector<Placing> placings(closed.size());
  if (std::ranges::any_of(closed, [](const Part& part) { return part.volume < 0; })) {
    with_bodies(points, closed, InsideIs::kNonZero, [&](const Bodies& bodies) {
      placings = Nesting(points, closed, bodies, rules.trust_normals).place_all();
    });
  }
  std::vector<std::vector<uint32_t>> cavities(closed.size());
  for (uint32_t i = 0; i < closed.size(); ++i) {
    const bool is_filled = rules.fill_cavities && closed[i].rim.empty();
    if (placings[i].host != kNoBody && !is_filled) cavities[placings[i].host].push_back(i);
  }

  Roles roles;
  for (const Part& part : parts) {
    add_part(part, part.own(), false, is_two_sided(part) ? roles.two_sided_sheets : roles.sheets);
  }
  for (uint32_t i = 0; i < closed.size(); ++i) {
    if (placings[i].is_sheet) add_part(closed[i], closed[i].own(), false, roles.sheets);
    if (placings[i].is_sheet || placings[i].host != kNoBody) continue;
    bool has_caps = false;
    cavities[i].insert(cavities[i].begin(), i);
    for (const uint32_t member : cavities[i]) {
      add_part(closed[member], closed[member].triangles, placings[member].turned, roles.bodies);
      has_caps = has_caps || closed[member].cap_area > kNearlyClosed * closed[member].area;
    }
    roles.bodies.end_group();
    roles.has_caps.push_back(has_caps ? 1 : 0);
    const bool is_as_it_was = cavities[i].size() == 1 && !placings[i].turned;
    roles.trees.push_back(is_as_it_was ? std::move(closed[i].tree) : OrientedTree());
  }
  roles.sheets.end_group();
  return roles;
}

}  // namespace sdfbake
