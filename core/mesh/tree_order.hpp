// The order of a bounding volume hierarchy's items.
#pragma once

#include <span>

#include "core/geometry/bvh.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

// For a point that has just been rounded to float. Where GCC 12 vectorises that and as<double>()
// together, it drops both.
inline Vec3d widened(Vec3f point) {
  const volatile float stored[] = {point.x, point.y, point.z};
  return {stored[0], stored[1], stored[2]};
}

// A float box that holds a double one.
Box<float> outer_box(const Box<double>& box);

// Items in a row, which a TreeShape halves again and again, along the axis on which their boxes'
// centres spread the most. Ties go by number, and a leaf's items are in order of number. So it
// depends on the boxes alone, and stored hashes rest on that.
struct TreeOrder {
  TreeShape shape;
  Buffer<uint32_t> order;  // the number of the item at each place in the row
};
TreeOrder order_boxes(std::span<const Box<float>> boxes);
TreeOrder order_triangles(std::span<const Vec3d> points, std::span<const Triangle> triangles,
                          uint32_t leaf_items = kLeafItems);

}  // namespace sdfbake
