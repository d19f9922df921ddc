// The tree of boxes that core/geometry/search.hpp and core/query/ walk.
#pragma once

#include <span>

#include "core/geometry/search.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

struct SearchNodes {
  SearchShape shape;
  Buffer<SearchNode> nodes;
  Buffer<uint32_t> order;  // the triangle that each item is
};
SearchNodes build_search_nodes(std::span<const Vec3d> points, std::span<const Triangle> triangles);

}  // namespace sdfbake
