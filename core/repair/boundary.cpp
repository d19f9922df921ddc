#include "core/repair/boundary.hpp"

#include <algorithm>
#include <atomic>
#include <map>

#include "core/repair/holes.hpp"

namespace sdfbake {
namespace {

struct Caps {
  Buffer<Triangle> triangles;
  Buffer<uint8_t> rims;
};

// Halving keeps most triangles as small as the loop's edges, so few are near any one sample.
void cap_by_halving(std::span<const uint32_t> chain, bool whole_loop, Caps& caps) {
  if (chain.size() < 3) return;
  const size_t middle = chain.size() / 2;
  caps.triangles.push_back({chain.front(), chain[middle], chain.back()});
  caps.rims.push_back((middle == 1 ? 1 : 0) | (middle + 2 == chain.size() ? 2 : 0) |
                      (whole_loop ? 4 : 0));
  cap_by_halving(chain.first(middle + 1), false, caps);
  cap_by_halving(chain.subspan(middle), false, caps);
}

// Halving would cut along a bar whose one rim runs round both its ends and down a slit.
void cap_bar(Points points, std::span<const uint32_t> loop, Caps& caps) {
  constexpr size_t kMostSearched = 32;
  if (loop.size() < 5 || loop.size() > kMostSearched) return cap_by_halving(loop, true, caps);
  const size_t first = caps.triangles.size();
  caps.triangles.resize(first + loop.size() - 2);
  caps.rims.resize(caps.triangles.size(), 7);
  cap_loop(points, loop, std::span(caps.triangles).subspan(first));
}

// A patch with as many open edges as triangles is its own cheapest cap, reversed. Then the two
// cancel in the crossing count, and neither has to be counted. Returns a flag for each triangle, or
// none if no patch is loose.
std::vector<uint8_t> find_loose(const Edges& edges, const Patches& patches,
                                uint64_t& loose_patches) {
  if (patches.count == 1 && edges.open_count() < patches.of_triangle.size()) return {};
  std::vector<int32_t> balance(patches.count);
  for (const uint32_t patch : patches.of_triangle) --balance[patch];
  edges.for_each([&](const Edge& edge) {
    if (edge.uses.size() == 1)
      ++std::atomic_ref(balance[patches.of_triangle[edge.uses[0].triangle]]);
  });
  loose_patches = std::count_if(balance.begin(), balance.end(), [](int32_t n) { return n >= 0; });
  std::vector<uint8_t> loose(loose_patches > 0 ? patches.of_triangle.size() : 0);
  parallel_for(loose.size(), 1 << 15,
               [&](size_t i) { loose[i] = balance[patches.of_triangle[i]] >= 0 ? 1 : 0; });
  return loose;
}

// `caps` are those of the patches that are not loose.
Shortcut find_shortcut(Points points, Triangles triangles, const Edges& edges,
                       const Patches& patches, std::span<const uint8_t> loose, Caps caps) {
  struct Bar {
    std::vector<Triangle> triangles;
    std::vector<OpenEdge> rim;
    bool is_closed = false;
  };
  std::vector<uint32_t> sizes(patches.count);
  for (const uint32_t patch : patches.of_triangle) ++sizes[patch];
  std::map<uint32_t, Bar> bars;
  for (size_t i = 0; i < triangles.size(); ++i) {
    const uint32_t patch = patches.of_triangle[i];
    if (loose[i] != 0 && sizes[patch] >= 6) bars[patch].triangles.push_back(triangles[i]);
  }
  if (bars.empty()) return {};
  for (const RimEdge& edge : rims_of(triangles, edges, patches)) {
    if (const auto bar = bars.find(edge.patch); bar != bars.end())
      bar->second.rim.push_back({edge.from, edge.to});
  }
  const auto area_of = [&](Triangles some) {
    double area = 0;
    for (const Triangle t : some) area += length(corners_of(points.data(), t).normal());
    return area;
  };
  const double holes_area = area_of(caps.triangles);
  double bars_area = 0;
  Shortcut shortcut;
  for (auto& [patch, bar] : bars) {
    Caps ends;
    for (const auto& loop : closing_loops(bar.rim)) cap_bar(points, loop, ends);
    bar.is_closed = area_of(ends.triangles) < 0.75 * area_of(bar.triangles);
    if (!bar.is_closed) continue;
    bars_area += area_of(bar.triangles);
    shortcut.closed.insert(shortcut.closed.end(), bar.triangles.begin(), bar.triangles.end());
    shortcut.closed.insert(shortcut.closed.end(), ends.triangles.begin(), ends.triangles.end());
    caps.triangles.insert(caps.triangles.end(), ends.triangles.begin(), ends.triangles.end());
    caps.rims.insert(caps.rims.end(), ends.rims.begin(), ends.rims.end());
  }
  // A second count and tree do not pay for a few short bars beside wide holes.
  if (shortcut.closed.empty() ||
      (16 * bars_area < holes_area && 16 * shortcut.closed.size() < caps.triangles.size()))
    return {};
  for (size_t i = 0; i < triangles.size(); ++i) {
    const auto bar = bars.find(patches.of_triangle[i]);
    if (loose[i] == 0 || (bar != bars.end() && bar->second.is_closed)) continue;
    caps.triangles.push_back(triangles[i].reversed());
    caps.rims.push_back(7);
  }
  shortcut.caps = build_cap_tree(points, caps.triangles, caps.rims);
  return shortcut;
}

}  // namespace

std::vector<OpenEdge> boundary_of(Triangles triangles, const Edges& edges,
                                  std::span<const uint8_t> left_out) {
  const bool pairs_cancel = !edges.had_opposed();
  return edges.collect<OpenEdge>([&](const Edge& edge, auto& found) {
    if (pairs_cancel && edge.uses.size() == 2) return;
    int net = 0;
    for (const EdgeUse& use : edge.uses) {
      if (left_out.empty() || left_out[use.triangle] == 0)
        net += edge.direction_in(triangles[use.triangle]);
    }
    found.insert(found.end(), std::abs(net),
                 net > 0 ? OpenEdge{edge.low, edge.high} : OpenEdge{edge.high, edge.low});
  });
}

std::vector<std::vector<uint32_t>> closing_loops(std::vector<OpenEdge> boundary) {
  std::sort(boundary.begin(), boundary.end());
  // A vertex goes by the first of the edges that leave it.
  std::vector<size_t> ends(boundary.size());
  parallel_for(ends.size(), 512, [&](size_t i) {
    ends[i] =
        std::ranges::lower_bound(boundary, boundary[i].to, {}, &OpenEdge::from) - boundary.begin();
  });
  struct Vertex {
    size_t edges_taken = 0;
    size_t place = SIZE_MAX;  // on the path being walked
  };
  std::vector<Vertex> vertices(boundary.size());

  std::vector<std::vector<uint32_t>> loops;
  std::vector<size_t> path;
  for (size_t start = 0, first = 0; start < boundary.size(); ++start) {
    if (boundary[start].from != boundary[first].from) first = start;
    if (first + vertices[first].edges_taken > start) continue;
    size_t at = first;
    do {
      Vertex& vertex = vertices[at];
      vertex.place = path.size();
      path.push_back(at);
      at = ends[at + vertex.edges_taken++];
      const size_t place = vertices.at(at).place;
      if (place == SIZE_MAX) continue;
      std::vector<uint32_t>& loop = loops.emplace_back();
      loop.reserve(path.size() - place);
      for (; path.size() > place; path.pop_back()) {
        loop.push_back(boundary[path.back()].from);
        vertices[path.back()].place = SIZE_MAX;
      }
    } while (!path.empty());
  }
  return loops;
}

Closure close_mesh(Points points, Buffer<Triangle> triangles, const Edges& edges,
                   const Patches& patches) {
  if (patches.surely_closed) return {std::move(triangles), {}, {}, 0};
  Closure closure;
  const std::vector<uint8_t> loose = find_loose(edges, patches, closure.holes);
  const auto loops = closing_loops(boundary_of(triangles, edges, loose));
  closure.holes += loops.size();

  Caps holes;
  for (const std::vector<uint32_t>& loop : loops) cap_by_halving(loop, true, holes);
  const auto build_tree = [&] {
    Caps caps = holes;
    for (size_t i = 0; i < loose.size(); ++i) {
      if (loose[i] == 0) continue;
      caps.triangles.push_back(triangles[i].reversed());
      caps.rims.push_back(7);
    }
    closure.caps = build_cap_tree(points, caps.triangles, caps.rims);
  };
  parallel_pair(!loose.empty() && holes.triangles.size() > 512, build_tree, [&] {
    if (!loose.empty())
      closure.shortcut = find_shortcut(points, triangles, edges, patches, loose, holes);
  });
  size_t kept = triangles.size() - loose.size();
  for (size_t i = 0; i < loose.size(); ++i) {
    if (loose[i] == 0) triangles[kept++] = triangles[i];
  }
  triangles.resize(kept);
  triangles.insert(triangles.end(), holes.triangles.begin(), holes.triangles.end());
  closure.closed = std::move(triangles);
  return closure;
}

}  // namespace sdfbake
