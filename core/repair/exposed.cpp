#include "core/repair/exposed.hpp"

#include "core/repair/cut.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// What becomes of a triangle that does not stay whole.
struct Trimmed {
  uint32_t triangle;
  std::vector<Facet> kept = {};
  // Buried between solids that touch; reversed where they wind negatively.
  std::vector<Facet> walls = {};
};

struct Rules {
  size_t first_fill;
  bool unite;
};

Trimmed trim(uint32_t triangle, std::vector<Facet> facets, const WindingProbe& probe, Rules rules,
             bool& whole) {
  Trimmed trimmed = {triangle};
  whole = true;
  for (Facet& facet : facets) {
    const double front = probe.at(facet.probe(1));
    const double back = probe.at(facet.probe(-1));
    const bool buried = rules.unite && is_inside(front) && is_inside(back);
    const bool in_air = triangle >= rules.first_fill && !is_inside(front) && !is_inside(back);
    whole = whole && !buried && !in_air;
    if (!buried && !in_air) {
      trimmed.kept.push_back(std::move(facet));
    } else if (buried && std::abs(front - back) < 0.5) {
      if (front < 0) facet.normal = facet.normal * -1.0;
      trimmed.walls.push_back(std::move(facet));
    }
  }
  return trimmed;
}

std::vector<Trimmed> trim_all(Points points, Triangles triangles, const WindingProbe& probe,
                              Rules rules) {
  const Cutter cutter(points, triangles);
  const size_t first = rules.unite ? 0 : rules.first_fill;
  auto runs = map_runs(triangles.size() - first, 16, [&](size_t begin, size_t end) {
    std::vector<Trimmed> run;
    for (auto i = static_cast<uint32_t>(first + begin); i < first + end; ++i) {
      bool whole = true;
      Trimmed trimmed =
          trim(i, cutter.cut(corners_of(points.data(), triangles[i])), probe, rules, whole);
      if (!whole) run.push_back(std::move(trimmed));
    }
    return run;
  });
  std::vector<Trimmed> all;
  for (auto& run : runs) std::move(run.begin(), run.end(), std::back_inserter(all));
  return all;
}

// Adds the facet's corners, moved along its normal, and returns the first one's number.
uint32_t add_corners(Buffer<Vec3d>& points, const Facet& facet, double lift) {
  const auto first = static_cast<uint32_t>(points.size());
  for (const Vec3d corner : facet.corners) points.push_back(corner + facet.normal * lift);
  return first;
}

// Rounding leaves hairline gaps between walls that touch. With the walls gone, a sample in such a
// gap would be outside and far from any surface, so a thin solid slab is laid over each.
void seal_wall(Surface& surface, const Facet& wall) {
  const uint32_t top = add_corners(surface.points, wall, 3 * kProbeDistance);
  const uint32_t bottom = add_corners(surface.points, wall, -3 * kProbeDistance);
  const auto count = static_cast<uint32_t>(wall.corners.size());
  for (uint32_t i = 0; i < count; ++i) {
    const uint32_t next = (i + 1) % count;
    surface.closed.push_back({bottom + i, bottom + next, top + next});
    surface.closed.push_back({bottom + i, top + next, top + i});
    if (i == 0 || next == 0) continue;
    surface.closed.push_back({top, top + i, top + next});
    surface.closed.push_back({bottom, bottom + next, bottom + i});
  }
}

}  // namespace

void keep_exposed(Surface& surface, size_t first_fill, bool unite) {
  const std::vector<Trimmed> trimmed =
      trim_all(surface.points, surface.triangles,
               WindingProbe(surface.points, surface.closed, &surface.caps), {first_fill, unite});
  Buffer<Triangle> triangles;
  Buffer<int32_t> faces;
  auto next = trimmed.begin();
  for (uint32_t i = 0; i < surface.triangles.size(); ++i) {
    if (next == trimmed.end() || next->triangle != i) {
      triangles.push_back(surface.triangles[i]);
    } else {
      for (const Facet& facet : next->kept) {
        const uint32_t first = add_corners(surface.points, facet, 0);
        for (uint32_t k = 2; k < facet.corners.size(); ++k)
          triangles.push_back({first, first + k - 1, first + k});
      }
      for (const Facet& wall : next->walls) seal_wall(surface, wall);
      ++next;
    }
    faces.resize(triangles.size(), surface.faces[i]);
  }
  surface.measured = static_cast<uint32_t>(triangles.size());
  for (const Trimmed& each : trimmed) triangles.push_back(surface.triangles[each.triangle]);
  faces.resize(triangles.size(), kNoFace);
  surface.triangles = std::move(triangles);
  surface.faces = std::move(faces);
}

uint64_t count_buried(Points points, Triangles triangles, Triangles closed, const CapTree& caps) {
  return trim_all(points, triangles, WindingProbe(points, closed, &caps), {triangles.size(), true})
      .size();
}

}  // namespace sdfbake
