// The tree through which the caps' winding number is summed. core/geometry/caps.hpp walks it.
#pragma once

#include <span>

#include "core/mesh/cap_series.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

struct CapTree {
  TreeShape shape;
  Buffer<CapNode> nodes;
  Buffer<CapSeries> series;
  Buffer<Cap> caps;

  CapTreeView view() const {
    return {shape, nodes.data(), caps.data(), InsideIs::kNonZero, series.data()};
  }
};

// Another way to the same winding number, for a mesh with long open parts such as bars. Those are
// their own caps, which is slow to sum. Here they are closed at their ends instead: the winding
// number is the usual crossing count, plus that of `closed`, less `caps`. Empty if nothing is
// gained.
struct Shortcut {
  Buffer<Triangle> closed;
  CapTree caps;
};

// `rims` holds Cap::rim for each triangle.
CapTree build_cap_tree(std::span<const Vec3d> points, std::span<const Triangle> caps,
                       std::span<const uint8_t> rims);

}  // namespace sdfbake
