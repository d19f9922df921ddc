// Which side of a surface many rays meet first, if they are parallel. Seen along them the triangles
// fall into the cells of a grid, and a ray is a point in one cell.
#pragma once

#include <array>

#include "core/mesh/oriented_tree.hpp"

namespace sdfbake {

// It refers to the tree, and gives the same answers as its first_hit. The rays have to end beyond
// it.
class ParallelRays {
 public:
  // The tree may have no more. This keeps a grid to under a megabyte.
  static constexpr uint32_t kMostTriangles = 1 << 13;
  static constexpr size_t kMostRays = 32;

  ParallelRays() = default;
  ParallelRays(const OrientedTree& tree, Vec3d run);

  // Of the rays along the run, and of those against it: a bit for each whose first hit is from
  // behind. For up to kMostRays starts together, since a lone one spends its time waiting for
  // memory.
  std::array<uint32_t, 2> meet_backs(std::span<const Vec3d> starts) const;

 private:
  // A triangle as the rays see it, a little larger than it is.
  struct alignas(64) Shadow {
    // How far a point is within each edge, in cells, and then the most depth that it has there.
    float per_x[4], per_y[4], at_origin[4];
    float thickness;  // it is at most so much nearer
    bool shows_back;

    Shadow() = default;
    explicit Shadow(const Corners& seen);
    // Those four, with the depth counted from the point.
    std::array<float, 4> from(Vec3f point) const;
  };
  // Cells that follow each other, and a shadow that reaches into them.
  struct Stretch {
    uint16_t first, end, shadow;
  };

  // x and y count cells, and z is a depth.
  Vec3d seen(Vec3d point) const;
  std::span<const uint16_t> members_at(Vec3d seen_point) const;
  void choose_cells(std::span<Corners> seen);
  void add_stretches(const Box<double>& box, uint16_t shadow, Buffer<Stretch>& stretches) const;

  const OrientedTree* tree_ = nullptr;
  Vec3d run_ = {};
  Vec3d origin_ = {};
  Vec3d axes_[3] = {};
  int side_ = 0;
  Buffer<Shadow> shadows_;    // for each triangle
  Buffer<uint32_t> starts_;   // for each cell, and one more
  Buffer<uint16_t> members_;  // each cell's shadows
};

}  // namespace sdfbake
