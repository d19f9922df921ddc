#include "core/solid/enclosure.hpp"

#include <algorithm>

#include "core/solid/contour.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Halves a triangle until it is small, and adds the parts that the body is not right behind.
// Returns whether that is all of it.
bool keep_unbacked(const OrientedTree& body, const Corners& t, double spacing,
                   std::vector<Corners>& kept) {
  const double depth = greater(1.0, spacing / 4);
  const double sides[] = {length(t.b - t.a), length(t.c - t.b), length(t.a - t.c)};
  const double longest = *std::ranges::max_element(sides);
  const size_t before = kept.size();
  if (!t.box().grown(depth).within(body.box()).empty()) {
    // Where no face of the body comes to that depth, one probe stands for many.
    const auto is_even = [&] {
      return !body.any_near(Section(t, -1).layer(depth - kLift, depth + kLift),
                            [](uint32_t /*any*/) { return true; });
    };
    if (longest < 1.5 * spacing ||
        (longest > 3 * spacing && length(t.normal()) > kLift * longest && is_even())) {
      if (body.count_at(t.centre() - unit(t.normal()) * depth) > 0) return false;
    } else {
      const Corners s = sides[0] == longest ? t
                                            : (sides[1] == longest ? Corners{t.b, t.c, t.a}
                                                                   : Corners{t.c, t.a, t.b});
      const Vec3d middle = (s.a + s.b) * 0.5;
      const bool first = keep_unbacked(body, {s.a, middle, s.c}, spacing, kept);
      if (!keep_unbacked(body, {middle, s.b, s.c}, spacing, kept) || !first) return false;
    }
  }
  kept.resize(before);
  kept.push_back(t);
  return true;
}

void drop_backed_sheets(Buffer<Vec3d>& points, const OrientedTree& body, double spacing,
                        Groups& sheets) {
  std::vector<std::vector<Corners>> kept(sheets.triangles.size());
  parallel_for(kept.size(), 2, [&](size_t i) {
    keep_unbacked(body, corners_of(points.data(), sheets.triangles[i]), spacing, kept[i]);
  });
  Groups rest;
  for (size_t i = 0; i < kept.size(); ++i) {
    for (const Corners& t : kept[i]) {
      const auto first = static_cast<uint32_t>(points.size());
      points.insert(points.end(), {t.a, t.b, t.c});
      rest.triangles.push_back({first, first + 1, first + 2});
      rest.faces.push_back(sheets.faces[i]);
    }
  }
  rest.end_group();
  sheets = std::move(rest);
}

}  // namespace

void add_enclosed_space(Buffer<Vec3d>& points, Roles& roles, double thickness) {
  if (roles.sheets.triangles.empty()) return;
  SheetBacks sheets(points, roles.sheets);
  std::vector<Seed> seeds = sheets.seeds(thickness);
  if (seeds.empty()) return;
  // Fine enough for most of the gaps, but the work need not grow with the resolution.
  std::ranges::sort(seeds, {}, [](const Seed& seed) { return std::pair(seed.gap, seed.point); });
  const double spacing = greater(2.0, lesser(seeds[seeds.size() / 4].gap / 2, sheets.size() / 80));
  add_contour(sheets, seeds, spacing, points, roles.bodies);
  if (roles.bodies.triangles.size() == roles.bodies.starts.back()) return;
  roles.bodies.end_group();
  roles.has_caps.push_back(0);
  const OrientedTree& body =
      roles.trees.emplace_back(points, roles.bodies[roles.bodies.count() - 1]);
  drop_backed_sheets(points, body, spacing, roles.sheets);
}

}  // namespace sdfbake
