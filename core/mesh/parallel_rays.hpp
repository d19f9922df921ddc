// First hits of many rays that run the same way. Seen along them the triangles fall into the cells
// of a grid, and a ray is a point in one cell.
#pragma once

#include "core/mesh/oriented_tree.hpp"

namespace sdfbake {

// It refers to the tree, and gives the same hits as that.
class ParallelRays {
 public:
  // The tree may have no more. This keeps a grid to under a megabyte.
  static constexpr uint32_t kMostTriangles = 1 << 13;
  static constexpr size_t kMostRays = 32;

  ParallelRays() = default;
  ParallelRays(const OrientedTree& tree, Vec3d run);

  // For up to kMostRays together, since a lone ray spends its time waiting for memory.
  void first_hits(std::span<const Vec3d> starts, Hit* hits) const;

 private:
  // A triangle as the rays see it, a little larger than it is.
  struct Shadow {
    Vec3f per_x, per_y, at_origin;  // how far a point is within each edge, in cells
    float nearest, furthest;        // along the rays, in runs
    uint32_t triangle;

    Shadow() = default;
    Shadow(const Corners& seen, uint32_t number);
    bool may_meet(Vec3f from) const;
  };
  // Cells that follow each other, and a shadow that reaches into them.
  struct Stretch {
    uint16_t first, end, shadow;
  };

  // x and y count cells, and z is a depth.
  Vec3d seen(Vec3d point) const;
  Corners seen(uint32_t triangle) const;
  std::span<const uint16_t> members_at(Vec3d seen_point) const;
  void choose_cells();
  void add_stretches(const Box<double>& box, uint16_t shadow, Buffer<Stretch>& stretches) const;

  const OrientedTree* tree_ = nullptr;
  Vec3d run_ = {};
  Vec3d origin_ = {};
  Vec3d axes_[3] = {};
  int side_ = 0;
  Buffer<Shadow> shadows_;    // the nearest first
  Buffer<uint32_t> starts_;   // for each cell, and one more
  Buffer<uint16_t> members_;  // each cell's shadows, in their order
};

}  // namespace sdfbake
