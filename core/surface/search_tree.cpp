#include "core/surface/search_tree.hpp"

#include "core/support/parallel.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {
namespace {

// Sifting measures all triangles that are nearly the nearest, and in a small mesh all are.
bool sifting_is_faster(const Surface& surface) {
  if (surface.triangles.size() > kMostSifted) return false;
  Box<double> box = Box<double>::none();
  for (const Triangle t : surface.triangles)
    box = box.with(corners_of(surface.points.data(), t).box());
  constexpr double kSiftedInAnyMesh = 16;
  return static_cast<double>(surface.triangles.size()) <=
         kSiftedInAnyMesh + greater(largest(box.high - box.low), 0.0);
}

}  // namespace

SearchTree build_search_tree(const Surface& surface) {
  SearchNodes tree = build_search_nodes(surface.points, surface.triangles);
  Buffer<SearchItem> items(tree.order.size());
  parallel_for(items.size(), 2048, [&](size_t n) {
    const uint32_t i = tree.order[n];
    items[n] = {frame_of(corners_of(surface.points.data(), surface.triangles[i])),
                surface.faces.empty() ? i : static_cast<uint32_t>(surface.faces[i]),
                i < surface.measured};
  });
  return {tree.shape, std::move(tree.nodes), std::move(items), sifting_is_faster(surface)};
}

}  // namespace sdfbake
