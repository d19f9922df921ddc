#include "core/mesh/box_tree.hpp"

#include <algorithm>
#include <cmath>

#include "core/geometry/distance.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

struct Item {
  Vec3f centre;
  uint32_t number;
};

// Puts the items below `middle` first, along the axis on which their centres spread the most.
void split(Item* begin, Item* middle, Item* end) {
  Box<float> spread = Box<float>::none();
  for (const Item* item = begin; item != end; ++item) spread = spread.with(item->centre);
  const Vec3f size = spread.high - spread.low;
  const auto axis =
      size.x == largest(size) ? &Vec3f::x : (size.y == largest(size) ? &Vec3f::y : &Vec3f::z);
  std::nth_element(begin, middle, end, [axis](const Item& a, const Item& b) {
    return a.centre.*axis != b.centre.*axis ? a.centre.*axis < b.centre.*axis : a.number < b.number;
  });
}

float float_below(double value) {
  // One part in 2^23 is at least a whole step.
  return static_cast<float>(value - std::abs(value) * 0x1p-23);
}

}  // namespace

Box<float> outer_box(const Box<double>& box) {
  return {{float_below(box.low.x), float_below(box.low.y), float_below(box.low.z)},
          {-float_below(-box.high.x), -float_below(-box.high.y), -float_below(-box.high.z)}};
}

BoxTree::BoxTree(std::span<const Box<float>> boxes)
    : shape{static_cast<uint32_t>(boxes.size()), 0}, order(boxes.size()), item_boxes(boxes.size()) {
  while (uint64_t{kLeafItems} << shape.depth < shape.items) ++shape.depth;
  Buffer<Item> items(boxes.size());
  parallel_for(items.size(), 1 << 14,
               [&](size_t i) { items[i] = {boxes[i].centre(), static_cast<uint32_t>(i)}; });

  const auto for_each_node = [&](int level, const auto& body) {
    const uint32_t count = 1U << level;
    const size_t grain = 1 + (size_t{2048} << level) / (shape.items + 1);
    parallel_for(count, grain, [&](size_t i) { body(count + static_cast<uint32_t>(i)); });
  };
  for (int level = 0; level < shape.depth; ++level) {
    for_each_node(level, [&](uint32_t node) {
      split(items.data() + shape.start(node, level),
            items.data() + shape.start(2 * node + 1, level + 1),
            items.data() + shape.start(node + 1, level));
    });
  }

  node_boxes.resize(shape.nodes());
  node_boxes[0] = Box<float>::none();
  for_each_node(shape.depth, [&](uint32_t node) {
    const uint32_t begin = shape.start(node, shape.depth);
    const uint32_t end = shape.start(node + 1, shape.depth);
    for (uint32_t i = begin; i < end; ++i) order[i] = items[i].number;
    std::sort(order.begin() + begin, order.begin() + end);
    node_boxes[node] = Box<float>::none();
    for (uint32_t i = begin; i < end; ++i) {
      item_boxes[i] = boxes[order[i]];
      node_boxes[node] = node_boxes[node].with(item_boxes[i]);
    }
  });
  for (int level = shape.depth - 1; level >= 0; --level) {
    for_each_node(level, [&](uint32_t node) {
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
