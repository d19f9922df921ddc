// Helpers for checking how a polygon is cut.
#pragma once

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "core/mesh/triangulate.hpp"

namespace sdfbake {

// Cuts the polygon whose corners are these points in order.
inline std::vector<Triangle> triangles_of(const std::vector<Vec3d>& points) {
  std::vector<uint32_t> corners(points.size());
  std::iota(corners.begin(), corners.end(), 0);
  std::vector<Triangle> triangles(points.size() - 2);
  triangulate(points, corners, triangles);
  return triangles;
}

// Whether the triangles' edges cancel in pairs, leaving just those from each corner to the next.
inline bool has_outline(const std::vector<Triangle>& triangles, size_t corner_count) {
  std::vector<std::pair<size_t, size_t>> edges;
  for (const Triangle t : triangles)
    edges.insert(edges.end(), {{t.a, t.b}, {t.b, t.c}, {t.c, t.a}});
  for (size_t i = 0; i < corner_count; ++i) edges.emplace_back((i + 1) % corner_count, i);
  auto reversed = edges;
  for (auto& [from, to] : reversed) std::swap(from, to);
  std::sort(edges.begin(), edges.end());
  std::sort(reversed.begin(), reversed.end());
  return edges == reversed && std::adjacent_find(edges.begin(), edges.end()) == edges.end();
}

}  // namespace sdfbake
