#include "core/solid/union.hpp"

#include <algorithm>
#include <atomic>

#include "core/repair/boundary.hpp"
#include "core/solid/exposure.hpp"

namespace sdfbake {
namespace {

// Inside is decided by the sum over the whole mesh. A patch that is closed by itself, faces outward
// and is clear of all that faces inward can only add to that sum, so it may be asked alone. The
// other patches stay together, as the last group.
Groups split_into_bodies(Points points, Triangles closed) {
  const Edges edges(points.size(), closed);
  const Patches patches = find_patches(closed, edges);
  if (patches.count < 2) return one_group(closed);
  const std::vector<PatchMeasures> measures = measure_patches(points, closed, edges, patches);
  Buffer<Box<float>> inward;
  for (const PatchMeasures& patch : measures) {
    if (!patch.closed || patch.volume <= 0) inward.push_back(outer_box(patch.box));
  }
  const BoxTree inward_tree(inward);
  std::vector<std::vector<uint32_t>> members(patches.count + 1);
  std::vector<bool> is_alone(patches.count, true);
  for (uint32_t patch = 0; patch < patches.count; ++patch) {
    const Box<float> box = outer_box(measures[patch].box.grown(2 * kLift));
    inward_tree.find(
        [&](const Box<float>& other) { return is_alone[patch] && !other.within(box).empty(); },
        [&](uint32_t /*other*/) { is_alone[patch] = false; });
  }
  for (uint32_t i = 0; i < closed.size(); ++i) {
    const uint32_t patch = patches.of_triangle[i];
    members[is_alone[patch] ? patch : patches.count].push_back(i);
  }
  Groups groups;
  for (const std::vector<uint32_t>& group : members) {
    for (const uint32_t i : group) groups.triangles.push_back(closed[i]);
    if (!group.empty()) groups.end_group();
  }
  return groups;
}

// The inside of a repaired mesh.
struct Inside {
  Inside(const Surface& surface, InsideIs rule, bool as_one)
      : probe(surface.caps.caps.empty()
                  ? std::nullopt
                  : std::optional<WindingProbe>(std::in_place, surface.points, surface.closed,
                                                &surface.caps, &surface.shortcut)),
        groups(probe    ? one_group(surface.triangles)
               : as_one ? one_group(surface.closed)
                        : split_into_bodies(surface.points, surface.closed)),
        bodies(surface.points, groups, rule, probe ? &*probe : nullptr) {}

  // Where a body winds negatively it cancels its neighbours, so that none can be asked alone.
  bool has_folded_neighbours(Points points) const {
    if (bodies.count() < 2) return false;
    std::atomic<bool> found = false;
    parallel_for(groups.triangles.size(), 256, [&](size_t i) {
      const uint32_t body = groups.group_of(static_cast<uint32_t>(i));
      const Section section(corners_of(points.data(), groups.triangles[i]), 1);
      std::vector<Polygon> folded, others;
      divide(
          section.outline(), bodies.traces(body, section),
          [&](const Polygon& piece) {
            return bodies[body].count_at(section.at(middle_of(piece), kLift)) < 0;
          },
          folded, others);
      if (!folded.empty()) found = true;
    });
    return found;
  }

  std::optional<WindingProbe> probe;  // for an open mesh
  Groups groups;
  Bodies bodies;
};

struct Run {
  Remains remains;
  Buffer<Triangle> trimmed;
};

struct Trimmer {
  const Surface& surface;
  const Bodies& bodies;
  size_t first_fill;
  bool may_be_turned;  // the measured triangles are as they came, and so may face inward

  // Keeps what is open on one side; of a fill, only what is also covered on the other.
  bool keep_side(uint32_t i, int side, Remains& remains, std::vector<Polygon>& kept) const {
    const Corners corners = corners_of(surface.points.data(), surface.triangles[i]);
    const Section section(corners, side);
    Exposure exposure = expose(bodies, section, kNoBody);
    if (i >= first_fill && !exposure.open.empty()) {
      Exposure behind = subtract_bodies(bodies, Section(corners, -side), {exposure.open}, kNoBody);
      const auto is_wide = [](const Polygon& piece) { return width_of(piece) > 5 * kLift; };
      if (behind.covered.empty() || std::ranges::any_of(behind.open, is_wide)) {
        exposure.open = std::move(behind.covered);
        exposure.whole = false;
      }
    }
    if (exposure.whole) return true;
    kept.insert(kept.end(), exposure.open.begin(), exposure.open.end());
    if (side > 0 || may_be_turned) {
      for (const Seal& seal : exposure.seals) remains.seal(section, seal);
    }
    return false;
  }

  Run trim(size_t begin, size_t end) const {
    Run run;
    for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
      std::vector<Polygon> kept;
      const Corners corners = corners_of(surface.points.data(), surface.triangles[i]);
      // A sliver may be clear only into a hairline gap.
      const bool is_clear =
          i < first_fill && width_of(Section(corners, 1).outline()) > 2 * kLift &&
          (bodies.is_clear(Section(corners, 1)) || bodies.is_clear(Section(corners, -1)));
      if (is_clear || keep_side(i, 1, run.remains, kept) || keep_side(i, -1, run.remains, kept)) {
        run.remains.keep(surface.triangles[i], surface.faces[i]);
        continue;
      }
      const Section section(corners, 1);
      for (const Polygon& piece : kept) run.remains.keep(section, piece, surface.faces[i]);
      run.trimmed.push_back(surface.triangles[i]);
    }
    return run;
  }
};

}  // namespace

void unite(Surface& surface, size_t first_fill, InsideIs rule, const Defects& defects) {
  const bool may_be_turned =
      defects.reversed + defects.mirrored_parts + defects.opposite_twins > 0 || defects.inside_out;
  std::vector<Run> runs;
  for (const bool as_one : {false, true}) {
    const Inside inside(surface, rule, as_one);
    if (inside.has_folded_neighbours(surface.points)) continue;
    const Trimmer trimmer = {surface, inside.bodies, first_fill, may_be_turned};
    ProgressCounter progress("uniting", surface.triangles.size());
    runs = map_runs(surface.triangles.size(), 64, [&](size_t begin, size_t end) {
      progress.add(end - begin);
      return trimmer.trim(begin, end);
    });
    break;
  }
  surface.triangles.clear();
  surface.faces.clear();
  Remains::join(runs.size(), [&](size_t i) -> const Remains& { return runs[i].remains; }, surface);
  if (surface.caps.caps.empty()) return;
  // An open mesh may change its sign at any face, so the back ends still have to look there.
  for (const Run& run : runs) {
    surface.triangles.insert(surface.triangles.end(), run.trimmed.begin(), run.trimmed.end());
  }
  surface.faces.resize(surface.triangles.size(), kNoFace);
}

}  // namespace sdfbake
