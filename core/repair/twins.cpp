#include "core/repair/twins.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <unordered_map>

#include "core/repair/sets.hpp"

namespace sdfbake {
namespace {

enum class Role : uint8_t { kSingle, kCopy, kFirstTwin, kSecondTwin };

// A triangle is met once, at the edge between its two lowest vertices.
std::vector<Role> find_roles(Triangles triangles, const Edges& edges) {
  std::vector<Role> roles(triangles.size(), Role::kSingle);
  edges.for_each([&](const Edge& edge) {
    if (edge.uses.size() < 2) return;
    boost::container::small_vector<std::pair<uint32_t, uint32_t>, 8> by_apex;
    for (const EdgeUse& use : edge.uses) {
      const uint32_t apex = edge.apex_of(triangles[use.triangle]);
      if (apex > edge.high) by_apex.emplace_back(apex, use.triangle);
    }
    std::sort(by_apex.begin(), by_apex.end());
    for (size_t start = 0, i = 1; i < by_apex.size(); ++i) {
      if (by_apex[i].first != by_apex[start].first) {
        start = i;
        continue;
      }
      const uint32_t first = by_apex[start].second;
      const uint32_t later = by_apex[i].second;
      const bool opposite =
          edge.direction_in(triangles[first]) != edge.direction_in(triangles[later]);
      const bool is_twin = opposite && roles[first] == Role::kSingle;
      roles[later] = is_twin ? Role::kSecondTwin : Role::kCopy;
      if (is_twin) roles[first] = Role::kFirstTwin;
    }
  });
  return roles;
}

uint64_t scrambled(uint32_t from, uint32_t to) {
  const uint64_t edge = uint64_t{from} << 32 | to;
  return XXH3_64bits(&edge, sizeof edge);
}

// Diagonals cancel in this sum, so it stands for the outline alone; reversing that negates it.
uint64_t outline_hash(Triangles polygon) {
  uint64_t hash = 0;
  for (const Triangle t : polygon) {
    for (int k = 0; k < 3; ++k)
      hash += scrambled(t[k], t[(k + 1) % 3]) - scrambled(t[(k + 1) % 3], t[k]);
  }
  return hash;
}

}  // namespace

void cut_twin_polygons_alike(std::span<Triangle> triangles, std::span<const int32_t> faces) {
  std::unordered_map<uint64_t, Triangles> firsts;
  for (size_t begin = 0, end = 0; begin < triangles.size(); begin = end) {
    while (end < triangles.size() && faces[end] == faces[begin]) ++end;
    const std::span<Triangle> polygon = triangles.subspan(begin, end - begin);
    const uint64_t hash = polygon.size() > 1 ? outline_hash(polygon) : 0;
    if (hash == 0) continue;
    const Triangles first = firsts.try_emplace(lesser(hash, -hash), polygon).first->second;
    if (first.data() == polygon.data() || first.size() != polygon.size()) continue;
    const bool same_way = outline_hash(first) == hash;
    std::transform(first.begin(), first.end(), polygon.begin(),
                   [&](Triangle t) { return same_way ? t : t.reversed(); });
  }
}

Untwinned resolve_twins(Triangles triangles, const Edges& edges, Defects& defects) {
  const std::vector<Role> roles = find_roles(triangles, edges);
  DisjointSets parts = edges.joined_so_far();
  edges.for_each([&](const Edge& edge) {
    for (const EdgeUse& use : edge.uses.subspan(1)) parts.join(edge.uses[0].triangle, use.triangle);
  });

  // For each part: how many more odd edges keeping leaves than cancelling does.
  std::vector<int32_t> gain(triangles.size());
  edges.for_each([&](const Edge& edge) {
    int singles = 0;
    int pairs = 0;
    for (const EdgeUse& use : edge.uses) {
      singles += roles[use.triangle] == Role::kSingle ? 1 : 0;
      pairs += roles[use.triangle] == Role::kFirstTwin ? 1 : 0;
    }
    if (pairs % 2 == 0) return;
    std::atomic_ref(gain[parts.find(edge.uses[0].triangle).member]) += singles % 2 == 0 ? 1 : -1;
  });
  std::vector<bool> has_single(triangles.size());
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    if (roles[i] == Role::kSingle) has_single[parts.find(i).member] = true;
  }

  Untwinned result;
  Buffer<uint32_t>& kept = result.kept;
  kept.reserve(triangles.size());
  for (uint32_t i = 0; i < triangles.size(); ++i) {
    if (roles[i] == Role::kSingle) kept.push_back(i);
    if (roles[i] == Role::kCopy) ++defects.duplicates;
    if (roles[i] != Role::kFirstTwin) continue;
    ++defects.opposite_twins;
    const uint32_t part = parts.find(i).member;
    if (has_single[part] && gain[part] > 0) {
      ++defects.shared_walls;
    } else {
      kept.push_back(i);
      result.two_sided.push_back(i);
    }
  }
  return result;
}

}  // namespace sdfbake
