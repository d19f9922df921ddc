// The search tree with each triangle made ready, for a bake.
#pragma once

#include "core/surface/search_nodes.hpp"

namespace sdfbake {

struct SearchTree {
  SearchShape shape;
  Buffer<SearchNode> nodes;
  Buffer<SearchItem> items;
  bool is_sifted = false;  // and not walked
};

struct Surface;
SearchTree build_search_tree(const Surface& surface);

}  // namespace sdfbake
