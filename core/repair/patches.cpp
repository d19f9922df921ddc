#include "core/repair/patches.hpp"

#include <algorithm>
#include <map>

#include "core/repair/sets.hpp"

namespace sdfbake {
namespace {

constexpr size_t kGrain = 1 << 11;

struct Joined {
  Patches patches;
  Buffer<uint8_t> opposed;  // to the first triangle of its patch
  std::vector<bool> unorientable;
};

Joined join_patches(Triangles triangles, const Edges& edges) {
  DisjointSets sets = edges.joined_so_far();
  const bool consistent = !edges.had_opposed();
  const auto is_opposed = [&](const Edge& edge) {
    return !consistent && edge.direction_in(triangles[edge.uses[0].triangle]) ==
                              edge.direction_in(triangles[edge.uses[1].triangle]);
  };
  const auto fetch = [&](uint32_t triangle) {
    if (!consistent) __builtin_prefetch(&triangles[triangle]);
    sets.prefetch(triangle);
  };
  const auto conflicts = edges.collect<uint32_t>(
      [&](const Edge& edge, auto& found) {
        const uint32_t first = edge.uses[0].triangle;
        if (edge.uses.size() == 2 && !sets.join(first, edge.uses[1].triangle, is_opposed(edge)))
          found.push_back(first);
      },
      fetch);

  Joined joined;
  Buffer<uint32_t>& patch_of = joined.patches.of_triangle;
  patch_of.resize(triangles.size());
  joined.opposed.resize(triangles.size());
  const auto roots = map_runs(triangles.size(), kGrain, [&](size_t begin, size_t end) {
    Buffer<uint32_t> found;
    for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
      const DisjointSets::Root root = sets.find(i);
      patch_of[i] = root.member;
      joined.opposed[i] = root.opposed ? 1 : 0;
      if (root.member == i) found.push_back(i);
    }
    return found;
  });
  std::vector<uint32_t> firsts;
  firsts.reserve(roots.size());
  for (const Buffer<uint32_t>& found : roots)
    firsts.push_back(std::exchange(joined.patches.count, joined.patches.count + found.size()));
  if (joined.patches.count > 1) {
    Buffer<uint32_t> numbers(triangles.size());
    parallel_for(roots.size(), 8, [&](size_t run) {
      for (const uint32_t root : roots[run]) numbers[root] = firsts[run]++;
    });
    parallel_for(triangles.size(), 4 * kGrain,
                 [&](size_t i) { patch_of[i] = numbers[patch_of[i]]; });
  }

  joined.unorientable.resize(joined.patches.count);
  for (const uint32_t triangle : conflicts) joined.unorientable[patch_of[triangle]] = true;
  joined.patches.unorientable =
      std::count(joined.unorientable.begin(), joined.unorientable.end(), true);
  return joined;
}

bool all_edges_have_two(const Edges& edges) {
  return edges.open_count() == 0 && edges.non_manifold_count() == 0;
}

}  // namespace

Patches find_patches(Triangles triangles, const Edges& edges) {
  Joined joined = join_patches(triangles, edges);
  joined.patches.surely_closed = !edges.had_opposed() && all_edges_have_two(edges);
  return std::move(joined.patches);
}

Patches orient_patches(Points points, std::span<Triangle> triangles, const Edges& edges) {
  Joined joined = join_patches(triangles, edges);
  Patches& patches = joined.patches;
  patches.surely_closed = patches.unorientable == 0 && all_edges_have_two(edges);
  if (!edges.had_opposed()) return std::move(patches);

  std::vector<std::array<double, 2>> areas(patches.count);
  for (size_t i = 0; i < triangles.size(); ++i) {
    areas[patches.of_triangle[i]][joined.opposed[i]] +=
        length(corners_of(points.data(), triangles[i]).normal());
  }
  for (size_t i = 0; i < triangles.size(); ++i) {
    const uint32_t patch = patches.of_triangle[i];
    const bool opposed_win = areas[patch][1] > areas[patch][0] * (1 + 1e-9);
    if (joined.unorientable[patch] || (joined.opposed[i] != 0) == opposed_win) continue;
    triangles[i] = triangles[i].reversed();
    ++patches.reversed;
  }
  return std::move(patches);
}

std::vector<PatchMeasures> measure_patches(Points points, Triangles triangles, const Edges& edges,
                                           const Patches& patches) {
  std::vector<PatchMeasures> all(patches.count);
  for (size_t i = 0; i < triangles.size(); ++i) {
    const Corners t = corners_of(points.data(), triangles[i]);
    PatchMeasures& patch = all[patches.of_triangle[i]];
    if (patch.size++ == 0) patch.anchor = t.a;
    patch.box = patch.box.with(t.box());
    patch.volume += dot(t.a - patch.anchor, t.normal());
  }
  for (const RimEdge& edge : rims_of(triangles, edges, patches)) all[edge.patch].closed = false;
  return all;
}

std::vector<RimEdge> rims_of(Triangles triangles, const Edges& edges, const Patches& patches) {
  if (patches.surely_closed) return {};
  return edges.collect<RimEdge>([&](const Edge& edge, auto& found) {
    const auto direction = [&](const EdgeUse& use) {
      return edge.direction_in(triangles[use.triangle]);
    };
    const auto add = [&](uint32_t patch, int net) {
      found.insert(
          found.end(), std::abs(net),
          net > 0 ? RimEdge{edge.low, edge.high, patch} : RimEdge{edge.high, edge.low, patch});
    };
    if (edge.uses.size() <= 2) {
      return add(patches.of_triangle[edge.uses[0].triangle],
                 direction(edge.uses[0]) + (edge.uses.size() == 2 ? direction(edge.uses[1]) : 0));
    }
    std::map<uint32_t, int> nets;
    for (const EdgeUse& use : edge.uses) nets[patches.of_triangle[use.triangle]] += direction(use);
    for (const auto& [patch, net] : nets) add(patch, net);
  });
}

}  // namespace sdfbake
