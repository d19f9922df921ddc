#include "core/surface/search_tree.hpp"

#include "core/support/parallel.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

SearchTree build_search_tree(const Surface& surface) {
  SearchNodes tree = build_search_nodes(surface.points, surface.triangles);
  Buffer<SearchItem> items(tree.order.size());
  parallel_for(items.size(), 2048, [&](size_t n) {
    const uint32_t i = tree.order[n];
    items[n] = {frame_of(corners_of(surface.points.data(), surface.triangles[i])),
                surface.faces.empty() ? i : static_cast<uint32_t>(surface.faces[i]),
                i < surface.measured};
  });
  return {tree.shape, std::move(tree.nodes), std::move(items)};
}

}  // namespace sdfbake
