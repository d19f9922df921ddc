// A bounding volume hierarchy of oriented boxes over triangles, for exact queries. Only its boxes
// are floats.
#pragma once

#include <span>

#include "core/geometry/distance.hpp"
#include "core/geometry/oriented_box.hpp"
#include "core/mesh/box_tree.hpp"
#include "core/support/function_ref.hpp"

namespace sdfbake {

// The points from + t * run, for t from 0 to 1.
struct Ray {
  Vec3d from, run;
};

struct Hit {
  double t;
  bool from_behind;
  uint32_t triangle;

  bool is_before(const Hit& other) const {
    return t < other.t || (t == other.t && triangle < other.triangle);
  }
};

// It refers to the points and the triangles.
class OrientedTree {
 public:
  OrientedTree() = default;
  OrientedTree(std::span<const Vec3d> points, std::span<const Triangle> triangles);

  uint32_t count() const { return shape_.items; }
  const Box<double>& box() const { return box_; }
  Corners corners(uint32_t triangle) const { return corners_of(points_, triangles_[triangle]); }

  // Calls visit(triangle) for those that may meet a flat box: w is its thin axis.
  void find_near(const OrientedBox<double>& flat, FunctionRef<void(uint32_t)> visit) const;

  // Calls visit(hit) for each triangle that the ray meets, in no order.
  void cast(const Ray& ray, FunctionRef<void(const Hit&)> visit) const;
  // Its `t` is above 1 if there is none.
  Hit first_hit(const Ray& ray) const;
  // Of one triangle, likewise.
  Hit meet(const Ray& ray, uint32_t triangle) const;

  // How often the triangles, which have to be closed, wind around a point. Of the triangles around
  // an edge, the point's ray meets exactly one.
  int count_at(Vec3d point) const;

 private:
  // The boxes of a binary node's four grandchildren, an array for each number, so that one vector
  // test takes them all. Positions count from the middle of `box_`.
  struct alignas(16) WideNode {
    float centre[3][4];
    float axes[3][3][4];
    float half[3][4];
  };
  struct RayTest;
  struct FlatTest;
  template <class Test, class Visit>
  void walk(Test& test, Visit visit) const;

  const Vec3d* points_ = nullptr;
  const Triangle* triangles_ = nullptr;
  Box<double> box_ = Box<double>::none();
  TreeShape shape_;
  Buffer<uint32_t> order_;
  Buffer<WideNode> nodes_;  // empty for so few triangles that a loop is quicker
};

}  // namespace sdfbake
