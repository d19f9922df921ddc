// Judges by rays whether points see the backs of sheets nearly all around.
#pragma once

#include "core/mesh/parallel_rays.hpp"
#include "core/solid/bodies.hpp"

namespace sdfbake {

// An enclosed point.
struct Seed {
  Vec3d point;
  double gap;  // between the two backs that it lies between
};

// It refers to its arguments.
class SheetBacks {
 public:
  SheetBacks(Points points, const Groups& sheets);

  double size() const { return size_; }

  // Halfway from a sheet's back to the back that it faces, or a little way if it faces none. The
  // sheets' own thickness fills a gap that is narrower than that.
  std::vector<Seed> seeds(double thickness);

  // Calls found(i) for each point_at(i) that the sheets enclose, on all threads.
  void find_enclosed(size_t count, FunctionRef<Vec3d(size_t)> point_at,
                     FunctionRef<void(size_t)> found);

  struct Boundary {
    Vec3d point;
    Vec3d normal;  // zero where no sheet bounds the space
    int32_t face;
  };
  Boundary boundary_between(Vec3d outside, Vec3d inside) const;

 private:
  void expect(size_t points);
  void judge(size_t count, FunctionRef<Vec3d(size_t)> point_at, int most_misses,
             FunctionRef<void(size_t)> found) const;
  std::array<uint32_t, 2> meet_backs(int line, std::span<const Vec3d> points) const;

  std::span<const int32_t> faces_;
  OrientedTree tree_;
  double size_;
  std::vector<Vec3d> directions_;
  std::vector<ParallelRays> views_;  // for each of those, or none
  size_t judged_ = 0;
};

}  // namespace sdfbake
