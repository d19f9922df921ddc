// Gathers what is left of triangles that were cut, into a surface.
#pragma once

#include "core/mesh/section.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// A piece that another face touches. With both gone, a sample in the hairline gap between them
// would be outside and far from any surface, so a thin solid slab is laid over it.
struct Seal {
  Polygon piece;
  int sense;  // as in Bodies::sense_at
};

// Surface that a run of triangles leaves behind. Runs are joined in order, so the result does not
// depend on the threads.
class Remains {
 public:
  void keep(Triangle triangle, int32_t face) { whole_.push_back({triangle, face}); }
  void keep(const Section& section, const Polygon& piece, int32_t face);
  void keep(const Polygon& piece, FunctionRef<Vec3d(Vec2)> place_of, int32_t face);
  void keep_line(Vec3d from, Vec3d to, int32_t face);
  void seal(const Section& section, const Seal& seal);

  // Adds run(0), run(1) and so on to the measured triangles and to the closed ones.
  static void join(size_t runs, FunctionRef<const Remains&(size_t)> run, Surface& surface);

 private:
  struct Numbered {
    Triangle triangle;
    int32_t face;
  };
  Buffer<Numbered> whole_;
  // These count from the first of `points_`.
  Buffer<Numbered> pieces_;
  Buffer<Triangle> slabs_;
  Buffer<Vec3d> points_;
};

}  // namespace sdfbake
