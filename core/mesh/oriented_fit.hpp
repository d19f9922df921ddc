// Fits an oriented box around each node of a tree of triangles.
#pragma once

#include "core/geometry/oriented_box.hpp"
#include "core/mesh/tree_order.hpp"

namespace sdfbake {

// By the numbers of the nodes. The tree is not empty.
Buffer<OrientedBox<double>> fit_oriented_boxes(std::span<const Vec3d> points,
                                               std::span<const Triangle> triangles,
                                               const TreeOrder& tree);

}  // namespace sdfbake
