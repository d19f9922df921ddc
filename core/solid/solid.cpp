#include "core/solid/solid.hpp"

#include <algorithm>
#include <array>

#include "core/solid/cavities.hpp"
#include "core/solid/enclosure.hpp"
#include "core/solid/roles.hpp"
#include "core/solid/thin.hpp"

namespace sdfbake {
namespace {

// What a run of triangles becomes.
struct Run {
  Remains solid, sheets;
  std::vector<Skin> skins;
  std::vector<uint32_t> folded_bodies;
};

// The caps of those bodies in which they are more than small patches.
class WideCaps {
 public:
  WideCaps(Points points, const Roles& roles) : trees_(roles.bodies.count()) {
    const Groups& bodies = roles.bodies;
    for (uint32_t body = 0; body < bodies.count(); ++body) {
      for (uint32_t i = bodies.starts[body]; i < bodies.starts[body + 1]; ++i) {
        if (roles.has_caps[body] != 0 && bodies.faces[i] == kCapFace)
          caps_.triangles.push_back(bodies.triangles[i]);
      }
      caps_.end_group();
    }
    parallel_for(trees_.size(), caps_.triangles.size() < 512 ? trees_.size() : 1, [&](size_t body) {
      trees_[body] = OrientedTree(points, caps_[static_cast<uint32_t>(body)]);
    });
  }

  bool may_lie_on(uint32_t body, const Section& section) const {
    // One that meets the face more steeply makes only an edge.
    constexpr double kCosineOfSharpEdge = 0.85;
    const OrientedTree& tree = trees_[body];
    return tree.count() > 0 && tree.any_against(section.layer(-kLift, kLift), [&](uint32_t cap) {
      return dot(unit(tree.corners(cap).normal()), section.normal()) < -kCosineOfSharpEdge;
    });
  }

 private:
  Groups caps_;
  std::vector<OrientedTree> trees_;
};

class Sorter {
 public:
  // The bodies from `first_added` on are no parts of the mesh, and never grow.
  Sorter(Points points, Roles& roles, uint32_t first_added, double thickness)
      : points_(points),
        roles_(roles),
        first_added_(first_added),
        thickness_(thickness),
        bodies_(points, roles.bodies, InsideIs::kPositive, std::move(roles.trees)),
        caps_(points, roles) {}

  // The bodies' triangles come first, and then the sheets'.
  size_t count() const { return roles_.bodies.triangles.size() + roles_.sheets.triangles.size(); }

  Run sort(size_t begin, size_t end) const {
    Run run;
    run.skins.reserve(end - begin);
    const size_t first_sheet = roles_.bodies.triangles.size();
    for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
      if (i < first_sheet) {
        sort_triangle(roles_.bodies, i, roles_.bodies.group_of(i), run);
      } else {
        sort_triangle(roles_.sheets, static_cast<uint32_t>(i - first_sheet), kNoBody, run);
      }
    }
    return run;
  }

 private:
  // Such as mends a T-junction. Rounding chooses its plane, so in a body only its neighbours can
  // tell a fin or a thin part.
  static bool is_a_needle(const Section& section) { return section.outline()[2].y < kLift / 10; }

  // A sharp edge has air behind it too, but only in a strip. That is no sheet.
  static bool is_more_than_an_edge(const Exposure& behind) {
    constexpr double kWidestStrip = 0.25;
    double balance = 0;
    for (const Polygon& piece : behind.covered) balance -= area_of(piece);
    for (const Polygon& piece : behind.open) {
      if (width_of(piece) > kWidestStrip) return true;
      balance += area_of(piece);
    }
    return balance > 0;
  }

  static std::array<Vec3d, 6> around(const Section& section, Vec2 at, double apart) {
    return {section.at(at, -apart),          section.at(at, apart),
            section.at(at + Vec2{apart, 0}), section.at(at - Vec2{apart, 0}),
            section.at(at + Vec2{0, apart}), section.at(at - Vec2{0, apart})};
  }

  // Where a body's faces tangle, they leave specks. Those that lie at the solid are part of it.
  bool is_a_crumb(const Section& section, const Polygon& piece) const {
    constexpr double kNear = 0.5;
    if (width_of(piece) > 2 * kNear) return false;
    Polygon points = piece;
    points.push_back(middle_of(piece));
    // The way that led into the solid from the last point is tried first.
    size_t way = 0;
    return std::ranges::all_of(points, [&](Vec2 at) {
      const std::array<Vec3d, 6> straight = around(section, at, kNear);
      // At an edge of the solid, those may all lie in its faces.
      constexpr double kAslant = 0.577 * kNear;
      constexpr size_t kWays = 6 + 8;
      const auto step = [&](size_t bit) { return ((way - 6) & bit) != 0 ? kAslant : -kAslant; };
      for (size_t tried = 0; tried < kWays; ++tried, way = (way + 1) % kWays) {
        if (bodies_.any_holds(way < 6 ? straight[way]
                                      : section.at(at + Vec2{step(1), step(2)}, step(4))))
          return true;
      }
      return false;
    });
  }

  // A sheet that lies on a solid, as a cloth does on a table, is that solid's skin. Its thickness
  // goes behind it, so that the solid does not swell.
  void add_sheet(const Section& section, const Section& back, const Polygon& piece, int32_t face,
                 Remains& sheets) const {
    constexpr double kCosineOfSteepest = 0.96;
    const double half = thickness_ / 2;
    const Exposure below = subtract_bodies(bodies_, back.moved(half), {{piece}}, kNoBody);
    for (const Polygon& part : below.open) sheets.keep(section, part, face);
    for (const Polygon& part : below.covered) {
      const Bodies::Walls walls =
          bodies_.walls_along({back.at(middle_of(part), kLift), back.normal() * half});
      if (walls.empty() || dot(walls[0].normal, section.normal()) < kCosineOfSteepest) {
        sheets.keep(section, part, face);
        continue;
      }
      // That solid has to be all around the thickness, or it would stick out somewhere else.
      const double side = 1.42 * half;
      std::vector<Polygon> resting = {part};
      for (const Section& around :
           {back.moved(thickness_), back.moved(half, {side, 0}), back.moved(half, {-side, 0}),
            back.moved(half, {0, side}), back.moved(half, {0, -side})}) {
        Exposure exposure = {std::move(resting)};
        subtract_body(bodies_, walls[0].body, around, exposure);
        for (const Polygon& border : exposure.open) sheets.keep(section, border, face);
        resting = std::move(exposure.covered);
      }
      for (const Polygon& skin : resting) sheets.keep(section.moved(-half), skin, face);
    }
  }

  // Takes a tangled sliver in short steps, each by what is a step's length around it.
  void sort_roughly(const Section& section, int32_t face, Run& run) const {
    const Polygon& outline = section.outline();
    const int steps = round_up(outline[1].x / kTangleStep);
    for (int step = 0; step < steps; ++step) {
      const Polygon piece =
          part_between(outline, outline[1].x * step / steps, outline[1].x * (step + 1) / steps);
      if (piece.empty()) continue;
      const auto solid =
          std::ranges::count_if(around(section, middle_of(piece), kTangleStep),
                                [&](Vec3d point) { return bodies_.any_holds(point); });
      if (solid == 0 && face != kCapFace && !is_a_crumb(section, piece))
        run.sheets.keep(section, piece, face);
      if (solid > 0 && solid < 6) run.solid.keep(section, piece, face);
    }
  }

  void sort_triangle(const Groups& groups, uint32_t i, uint32_t body, Run& run) const {
    const Corners corners = corners_of(points_.data(), groups.triangles[i]);
    const int32_t face = groups.faces[i];
    const Section section(corners, 1);
    Exposure front = expose(bodies_, section, body);
    if (front.is_tangled) {
      run.folded_bodies.push_back(body);
      return sort_roughly(section, face, run);
    }
    for (const Seal& seal : front.seals) run.solid.seal(section, seal);
    if (front.faces_a_fold) run.folded_bodies.push_back(body);
    if (front.open.empty()) return;

    // Behind a closed part's face is that part, unless it folds through itself or a cap lies on it.
    if (body == kNoBody || (face == kCapFace && body < first_added_) || front.faces_a_fold ||
        caps_.may_lie_on(body, section)) {
      const Section back = section.other_side();
      Exposure behind = subtract_bodies(bodies_, back, {front.open}, body);
      if (is_more_than_an_edge(behind)) {
        // A film may hide the face of a solid that it does not quite touch, and stands in for it.
        if (body != kNoBody)
          behind = subtract_bodies(bodies_, back.moved(kLift), std::move(behind), body);
        const bool is_real =
            face != kCapFace && (body == kNoBody || (body < first_added_ && !is_a_needle(section)));
        for (const Polygon& piece : behind.open) {
          // A sample within the film would be inside, and far from any surface.
          if (body != kNoBody) run.solid.seal(back, {piece, -1});
          // A shim that is too thin to be a solid shows only its edge, which would make a ridge.
          const bool may_be_crumb = body != kNoBody || width_of(piece) < 5 * kLift;
          if (!is_real || (may_be_crumb && is_a_crumb(section, piece))) continue;
          add_sheet(section, back, piece, face, run.sheets);
        }
        if (body != kNoBody) run.folded_bodies.push_back(body);
        front.open = std::move(behind.covered);
        front.whole = false;
      }
    }
    if (front.open.empty()) return;
    if (front.whole) {
      run.solid.keep(groups.triangles[i], face);
    } else {
      for (const Polygon& piece : front.open) run.solid.keep(section, piece, face);
    }
    if (body < first_added_ && face != kCapFace && !is_a_needle(section)) {
      run.skins.push_back(measure_skin(bodies_, i, section, front.open, thickness_));
      if (!is_thin(run.skins.back()))
        add_spike_cores(bodies_, section, front.open, face, thickness_, run.sheets);
    }
  }

  Points points_;
  const Roles& roles_;
  uint32_t first_added_;
  double thickness_;
  Bodies bodies_;
  WideCaps caps_;
};

Surface join_solid(Points points, const Groups& bodies, std::span<const Run> runs) {
  Surface solid;
  solid.points.assign(points.begin(), points.end());
  solid.closed = bodies.triangles;
  Remains::join(runs.size(), [&](size_t i) -> const Remains& { return runs[i].solid; }, solid);
  std::vector<bool> is_folded(bodies.count());
  for (const Run& run : runs) {
    for (const uint32_t body : run.folded_bodies) is_folded[body] = true;
  }
  if (std::ranges::find(is_folded, true) != is_folded.end() && bodies.count() > 1) {
    for (uint32_t body = 0; body < bodies.count(); ++body)
      solid.folded.resize(bodies.starts[body + 1], is_folded[body] ? body + 1 : 0);
    solid.folded.resize(solid.closed.size(), 0);
  }
  return solid;
}

Surface join_sheets(Points points, const Groups& bodies, std::span<const Run> runs,
                    double thickness) {
  Surface sheets;
  Remains::join(runs.size(), [&](size_t i) -> const Remains& { return runs[i].sheets; }, sheets);
  Buffer<const Skin*> skins;
  skins.reserve(bodies.triangles.size());
  for (const Run& run : runs) {
    for (const Skin& skin : run.skins) skins.push_back(&skin);
  }
  add_thin_cores(points, bodies, skins, thickness, sheets);
  return sheets;
}

Surface surface_of(Points points, Roles& roles, uint32_t first_added, double thickness) {
  const Sorter sorter(points, roles, first_added, thickness);
  ProgressCounter progress("uniting", sorter.count());
  std::vector<Run> runs = map_runs(sorter.count(), 64, [&](size_t begin, size_t end) {
    progress.add(end - begin);
    return sorter.sort(begin, end);
  });

  Surface solid, sheets;
  parallel_pair(
      runs.size() > 64, [&] { solid = join_solid(points, roles.bodies, runs); },
      [&] { sheets = join_sheets(points, roles.bodies, runs, thickness); });
  parallel_for(runs.size(), 32, [&](size_t i) { runs[i] = {}; });
  if (!sheets.triangles.empty()) solid.sheets = std::make_shared<Surface>(std::move(sheets));
  return solid;
}

}  // namespace

void make_solid(Surface& surface, const Plan& plan) {
  Buffer<Vec3d> points = std::move(surface.points);
  report_progress("closing");
  std::vector<Part> parts =
      find_parts(points, surface.triangles, surface.faces, plan.trust_normals);
  Roles roles = assign_roles(points, std::move(parts), {plan.trust_normals, plan.fill_cavities});
  const uint32_t first_added = roles.bodies.count();
  add_enclosed_space(points, roles, plan.thickness_voxels);
  const Groups& more = roles.two_sided_sheets;
  roles.sheets.triangles.insert(roles.sheets.triangles.end(), more.triangles.begin(),
                                more.triangles.end());
  roles.sheets.faces.insert(roles.sheets.faces.end(), more.faces.begin(), more.faces.end());
  surface = surface_of(points, roles, first_added, plan.thickness_voxels);
  if (!plan.fill_cavities || !add_plug(surface, plan, points, roles)) return;
  // The sheets stay as they were: they may be what seals the air off.
  const std::shared_ptr<Surface> sheets = surface.sheets;
  surface = surface_of(points, roles, first_added, plan.thickness_voxels);
  surface.sheets = sheets;
}

}  // namespace sdfbake
