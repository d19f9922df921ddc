// A bounding volume hierarchy of oriented boxes over triangles, for exact queries. Floats only
// choose the triangles that are looked at.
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

struct BoxLanes;
struct TriangleLanes;

// It refers to the points and the triangles.
class OrientedTree {
 public:
  OrientedTree();
  OrientedTree(std::span<const Vec3d> points, std::span<const Triangle> triangles);
  OrientedTree(OrientedTree&&) noexcept;
  OrientedTree& operator=(OrientedTree&&) noexcept;
  ~OrientedTree();

  // Call it once the same points and triangles lie elsewhere.
  void refer_to(std::span<const Vec3d> points, std::span<const Triangle> triangles) {
    points_ = points.data();
    triangles_ = triangles.data();
  }

  uint32_t count() const { return count_; }
  const Box<double>& box() const { return box_; }
  Corners corners(uint32_t triangle) const { return corners_of(points_, triangles_[triangle]); }
  const Vec3d& corner(uint32_t triangle, int k) const { return points_[triangles_[triangle][k]]; }

  // Whether something holds for any of the triangles that may meet a flat box: w is its thin axis.
  // They are asked in an order that is the tree's own.
  bool any_near(const OrientedBox<double>& flat, FunctionRef<bool(uint32_t)> holds) const;
  // The same, but it may leave out those that face the way of w.
  bool any_against(const OrientedBox<double>& flat, FunctionRef<bool(uint32_t)> holds) const;

  // Calls visit(hit) for each triangle that the ray meets, in no order.
  void cast(const Ray& ray, FunctionRef<void(const Hit&)> visit) const;
  // Calls visit(triangle) for at least those that come within `margin` of a ray along an axis.
  void find_beside(const Ray& ray, double margin, FunctionRef<void(uint32_t)> visit) const;
  // Its `t` is above 1 if there is none.
  Hit first_hit(const Ray& ray) const;
  // Of one triangle, likewise.
  Hit meet(const Ray& ray, uint32_t triangle) const;

  // How often the triangles, which have to be closed, wind around a point. Of the triangles around
  // an edge, the point's ray meets exactly one.
  int count_at(Vec3d point) const;

 private:
  void fill_nodes(std::span<const OrientedBox<double>> boxes, int depth);
  void fill_leaf(size_t leaf, std::span<const uint32_t> members);
  uint32_t first_child(uint32_t node) const;
  uint32_t used_lanes(uint32_t node) const;
  template <class Test>
  bool any_passes(const OrientedBox<double>& flat, FunctionRef<bool(uint32_t)> holds) const;
  template <class Test, class Visit>
  bool walk(const Test& test, Visit visit) const;
  template <class Test, class Visit>
  void walk_in_order(Test& test, Visit visit) const;

  const Vec3d* points_ = nullptr;
  const Triangle* triangles_ = nullptr;
  uint32_t count_ = 0;
  Box<double> box_ = Box<double>::none();
  double radius_ = 0;  // of that box, from whose middle the lanes' positions count
  // The nodes and then the leaves are in the order of a heap. The root uses only its last lanes,
  // and a few leaves go without nodes.
  uint32_t root_lanes_ = 0;
  Buffer<BoxLanes> nodes_;
  Buffer<TriangleLanes> leaves_;
};

}  // namespace sdfbake
