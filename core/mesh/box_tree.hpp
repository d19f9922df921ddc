// A bounding volume hierarchy over boxes. core/geometry/bvh.hpp walks it.
#pragma once

#include <cstdint>
#include <span>

#include "core/mesh/tree_order.hpp"

namespace sdfbake {

class BoxTree : public TreeOrder {
 public:
  BoxTree() = default;
  explicit BoxTree(std::span<const Box<float>> boxes);

  // Calls visit(number of the box) for each box for which test(box) holds. The test has to hold
  // for any box around such a box.
  template <class Test, class Visit>
  void find(Test test, Visit visit) const {
    shape.walk([&](uint32_t node) { return test(node_boxes[node]); },
               [&](uint32_t item) {
                 if (test(item_boxes[item])) visit(order[item]);
               });
  }
  template <class Visit>
  void find_touching(const Box<float>& box, Visit visit) const {
    find([&](const Box<float>& other) { return !other.within(box).empty(); }, visit);
  }

  Buffer<Box<float>> node_boxes;
  Buffer<Box<float>> item_boxes;
};

BoxTree tree_of_triangles(std::span<const Vec3d> points, std::span<const Triangle> triangles);

}  // namespace sdfbake
