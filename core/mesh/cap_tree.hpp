// The tree through which the caps' winding number is summed. core/geometry/caps.hpp walks it.
#pragma once

#include <span>

#include "core/geometry/caps.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

struct CapTree {
  TreeShape shape;
  Buffer<CapNode> nodes;
  Buffer<Cap> caps;

  CapTreeView view() const { return {shape, nodes.data(), caps.data()}; }
};

// `rims` holds Cap::rim for each triangle.
CapTree build_cap_tree(std::span<const Vec3d> points, std::span<const Triangle> caps,
                       std::span<const uint8_t> rims);

}  // namespace sdfbake
