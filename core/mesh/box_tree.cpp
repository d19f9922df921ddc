#include "core/mesh/box_tree.hpp"

#include "core/geometry/distance.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

template <class Body>
void for_each_node(TreeShape shape, int level, const Body& body) {
  const uint32_t count = 1U << level;
  const size_t grain = 1 + (size_t{2048} << level) / (shape.items + 1);
  parallel_for(count, grain, [&](size_t i) { body(count + static_cast<uint32_t>(i)); });
}

}  // namespace

BoxTree::BoxTree(std::span<const Box<float>> boxes)
    : TreeOrder(order_boxes(boxes)), item_boxes(boxes.size()) {
  node_boxes.resize(shape.nodes());
  node_boxes[0] = Box<float>::none();
  for_each_node(shape, shape.depth, [&](uint32_t node) {
    const uint32_t begin = shape.start(node, shape.depth);
    const uint32_t end = shape.start(node + 1, shape.depth);
    node_boxes[node] = Box<float>::none();
    for (uint32_t i = begin; i < end; ++i) {
      item_boxes[i] = boxes[order[i]];
      node_boxes[node] = node_boxes[node].with(item_boxes[i]);
    }
  });
  for (int level = shape.depth - 1; level >= 0; --level) {
    for_each_node(shape, level, [&](uint32_t node) {
      node_boxes[node] = node_boxes[2 * node].with(node_boxes[2 * node + 1]);
    });
  }
}

BoxTree tree_of_triangles(std::span<const Vec3d> points, std::span<const Triangle> triangles) {
  Buffer<Box<float>> boxes(triangles.size());
  parallel_for(boxes.size(), 1 << 13, [&](size_t i) {
    boxes[i] = outer_box(corners_of(points.data(), triangles[i]).box());
  });
  return BoxTree(boxes);
}

}  // namespace sdfbake
