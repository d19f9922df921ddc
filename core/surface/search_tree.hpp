// The tree that core/geometry/search.hpp walks.
#pragma once

#include <span>

#include "core/geometry/search.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

struct SearchTree {
  SearchShape shape;
  Buffer<SearchNode> nodes;
  Buffer<SearchItem> items;
};

struct Surface;
SearchTree build_search_tree(const Surface& surface);

}  // namespace sdfbake
