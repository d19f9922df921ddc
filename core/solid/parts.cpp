#include "core/solid/parts.hpp"

#include <map>
#include <numeric>

#include "core/mesh/section.hpp"
#include "core/repair/sets.hpp"
#include "core/repair/twins.hpp"
#include "core/repair/weld.hpp"
#include "core/solid/soup.hpp"

namespace sdfbake {
namespace {

// Triangles with their face numbers.
struct Numbered {
  Buffer<Triangle> triangles;
  Buffer<int32_t> faces;
  Buffer<uint8_t> two_sided;

  template <class Test>
  void keep_if(Test test) {
    size_t kept = 0;
    for (size_t i = 0; i < triangles.size(); ++i) {
      if (!test(i)) continue;
      triangles[kept] = triangles[i];
      two_sided[kept] = two_sided[i];
      faces[kept++] = faces[i];
    }
    triangles.resize(kept);
    faces.resize(kept);
    two_sided.resize(kept);
  }
  void drop_degenerate() {
    keep_if([&](size_t i) { return !repeats_a_corner(triangles[i]); });
  }
};

Patches patches_of(Points points, Numbered& mesh, const Edges& edges, bool trust_normals) {
  return trust_normals ? find_patches(mesh.triangles, edges)
                       : orient_patches(points, mesh.triangles, edges);
}

// Adds a part for each patch that is wanted, and returns each patch's part.
template <class Wanted>
std::vector<size_t> add_parts(const Numbered& mesh, const Patches& patches, Wanted wanted,
                              std::vector<Part>& parts) {
  std::vector<size_t> part_of(patches.count, SIZE_MAX);
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    const uint32_t patch = patches.of_triangle[i];
    if (!wanted(patch)) continue;
    if (part_of[patch] == SIZE_MAX) {
      part_of[patch] = parts.size();
      parts.emplace_back();
    }
    parts[part_of[patch]].triangles.push_back(mesh.triangles[i]);
    parts[part_of[patch]].faces.push_back(mesh.faces[i]);
    parts[part_of[patch]].two_sided += mesh.two_sided[i];
  }
  return part_of;
}

// Leaves in `mesh` what the file's own vertex numbers do not close.
void take_closed_parts(Points points, Numbered& mesh, bool trust_normals,
                       std::vector<Part>& parts) {
  Numbered oriented = mesh;
  const Edges edges(points.size(), mesh.triangles);
  if (edges.open_count() == 3 * mesh.triangles.size()) return;
  const Patches patches = patches_of(points, oriented, edges, trust_normals);
  std::vector<PatchMeasures> measures = measure_patches(points, oriented.triangles, edges, patches);
  // A double-sided polygon that is not quite flat encloses a little, but is no solid.
  if (edges.non_manifold_count() > 0) {
    const auto crowded = edges.collect<uint32_t>([&](const Edge& edge, auto& found) {
      if (edge.uses.size() <= 2) return;
      for (const EdgeUse& use : edge.uses) found.push_back(patches.of_triangle[use.triangle]);
    });
    for (const uint32_t patch : crowded) measures[patch].closed &= measures[patch].size > 4;
  }
  const auto is_closed = [&](uint32_t patch) { return measures[patch].has_volume(); };
  add_parts(oriented, patches, is_closed, parts);
  mesh.keep_if([&](size_t i) { return !is_closed(patches.of_triangle[i]); });
}

// Corners in one cell of a fine lattice become one. `shift` moves the lattice, in cells.
void weld_in_cells(Points points, Numbered& mesh, double shift) {
  constexpr double kCellsInAVoxel = 512;
  Buffer<Vec3d> cells(points.size());
  parallel_for(cells.size(), 1 << 13, [&](size_t i) {
    const Vec3d place = points[i] * kCellsInAVoxel + shift;
    cells[i] = Vec3d{std::floor(place.x), std::floor(place.y), std::floor(place.z)} + 0.0;
  });
  mesh.triangles = weld(cells, mesh.triangles);
}

// Most polygons share their lowest and their highest corner with no other.
void drop_unmatched(Triangles triangles, std::vector<std::vector<uint32_t>>& polygons) {
  const auto ends_of = [&](const std::vector<uint32_t>& polygon) {
    uint32_t low = UINT32_MAX, high = 0;
    for (const uint32_t i : polygon) {
      low = std::min({low, triangles[i].a, triangles[i].b, triangles[i].c});
      high = std::max({high, triangles[i].a, triangles[i].b, triangles[i].c});
    }
    return uint64_t{low} << 32 | high;
  };
  std::vector<uint64_t> ends(polygons.size());
  std::ranges::transform(polygons, ends.begin(), ends_of);
  std::ranges::sort(ends);
  std::erase_if(polygons, [&](const std::vector<uint32_t>& polygon) {
    return std::ranges::equal_range(ends, ends_of(polygon)).size() == 1;
  });
}

// A polygon that was saved as triangles may have other diagonals on its back, or in a copy. This
// finds such polygons again, as small groups with the same corners, and cuts them alike.
void cut_twin_groups_alike(Points points, Numbered& mesh) {
  const Edges edges(points.size(), mesh.triangles, Edges::Listed::kAll);
  const auto normal = [&](uint32_t i) {
    return unit(corners_of(points.data(), mesh.triangles[i]).normal());
  };
  DisjointSets sets(mesh.triangles.size());
  edges.for_each([&](const Edge& edge) {
    if (edge.uses.size() != 2) return;
    const uint32_t a = edge.uses[0].triangle;
    const uint32_t b = edge.uses[1].triangle;
    if (dot(normal(a), normal(b)) > 0.7) sets.join(a, b);
  });
  std::vector<std::vector<uint32_t>> polygons;
  Buffer<uint32_t> polygon_of(mesh.triangles.size(), UINT32_MAX);
  for (uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const uint32_t root = sets.find(i).member;
    if (root == i) continue;
    if (polygon_of[root] == UINT32_MAX) {
      polygon_of[root] = static_cast<uint32_t>(polygons.size());
      polygons.push_back({root});
    }
    polygons[polygon_of[root]].push_back(i);
  }
  drop_unmatched(mesh.triangles, polygons);
  std::ranges::sort(polygons);
  std::vector<std::vector<uint32_t>> corners_in(polygons.size());
  parallel_for(polygons.size(), mesh.triangles.size() < 4096 ? polygons.size() : 1, [&](size_t n) {
    std::vector<uint32_t>& corners = corners_in[n];
    for (const uint32_t i : polygons[n]) {
      for (int k = 0; k < 3; ++k) corners.push_back(mesh.triangles[i][k]);
    }
    std::ranges::sort(corners);
    corners.erase(std::ranges::unique(corners).begin(), corners.end());
  });

  std::map<std::vector<uint32_t>, size_t> by_corners;
  for (size_t n = 0; n < polygons.size(); ++n) {
    const std::vector<uint32_t>& polygon = polygons[n];
    const auto& front = polygons[by_corners.try_emplace(std::move(corners_in[n]), n).first->second];
    const double cosine = dot(normal(front[0]), normal(polygon[0]));
    if (front.size() != polygon.size() || std::abs(cosine) < 0.7) continue;
    for (size_t k = 0; k < front.size(); ++k) {
      const Triangle t = mesh.triangles[front[k]];
      mesh.triangles[polygon[k]] = cosine < 0 ? t.reversed() : t;
    }
  }
}

}  // namespace

std::vector<Part> find_parts(Buffer<Vec3d>& points, Triangles triangles,
                             std::span<const int32_t> faces, bool trust_normals) {
  Numbered mesh = {{triangles.begin(), triangles.end()},
                   {faces.begin(), faces.end()},
                   Buffer<uint8_t>(triangles.size(), 0)};
  if (faces.empty()) {
    mesh.faces.resize(triangles.size());
    std::iota(mesh.faces.begin(), mesh.faces.end(), 0);
  }
  mesh.drop_degenerate();
  std::vector<Part> parts;
  // As in STL, no two triangles may share a point. Then nothing is closed, and most points can go.
  const size_t corners = 3 * mesh.triangles.size();
  if (points.size() >= corners && count_used(points.size(), mesh.triangles) == corners) {
    merge_equal_points(points, mesh.triangles);
  } else {
    take_closed_parts(points, mesh, trust_normals, parts);
  }
  if (mesh.triangles.empty()) return parts;

  // Neighbours that one lattice parts, the next one joins.
  for (const double shift : {0.4771, 0.1437, 0.8104}) weld_in_cells(points, mesh, shift);
  // What is smaller than a cell is lost to the welding, but a needle's neighbours cover for it.
  mesh.drop_degenerate();
  Edges edges(points.size(), mesh.triangles);
  if (weld_soup(points, mesh.triangles, edges)) {
    mesh.drop_degenerate();
    edges = Edges(points.size(), mesh.triangles);
  }
  if (edges.non_manifold_count() > 0 || edges.has_twins()) {
    cut_twin_polygons_alike(mesh.triangles, mesh.faces);
    cut_twin_groups_alike(points, mesh);
    Defects unused;
    const auto [kept, two_sided] =
        resolve_twins(mesh.triangles, Edges(points.size(), mesh.triangles), unused);
    for (const uint32_t i : two_sided) mesh.two_sided[i] = 1;
    mesh = {picked(mesh.triangles, kept), picked(mesh.faces, kept), picked(mesh.two_sided, kept)};
    edges = Edges(points.size(), mesh.triangles);
  }
  const Patches patches = patches_of(points, mesh, edges, trust_normals);
  const auto part_of = add_parts(mesh, patches, [](uint32_t /*patch*/) { return true; }, parts);
  for (const RimEdge& edge : rims_of(mesh.triangles, edges, patches)) {
    parts[part_of[edge.patch]].rim.push_back(edge);
  }
  return parts;
}

}  // namespace sdfbake
