// First hits of many rays that run the same way. Seen along them the triangles fall into the cells
// of a grid, and a ray is a point in one cell.
#pragma once

#include "core/mesh/oriented_tree.hpp"

namespace sdfbake {

// It refers to the tree, and gives the same hits as that.
class ParallelRays {
 public:
  // The tree may have no more. This keeps a grid to about half a megabyte.
  static constexpr uint32_t kMostTriangles = 1 << 13;

  ParallelRays() = default;
  ParallelRays(const OrientedTree& tree, Vec3d run);

  Hit first_hit(Vec3d from) const;

 private:
  // Along the rays, in runs.
  struct Depths {
    double nearest, furthest;
  };

  // x and y count cells, and z is a depth.
  Vec3d seen(Vec3d point) const;
  Corners seen(uint32_t triangle) const;
  void choose_cells();
  template <class Visit>
  void for_each_cell(uint32_t triangle, Visit visit) const;

  const OrientedTree* tree_ = nullptr;
  Vec3d run_ = {};
  Vec3d origin_ = {};
  Vec3d axes_[3] = {};
  int side_ = 0;
  Buffer<Depths> depths_;
  Buffer<uint32_t> starts_;   // for each cell, and one more
  Buffer<uint16_t> members_;  // a cell's triangles, nearest first
};

}  // namespace sdfbake
