// Which pieces of a triangle have air on one side. --union and --solid both rest on this.
#pragma once

#include "core/solid/bodies.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// A piece that another face touches. With both gone, a sample in the hairline gap between them
// would be outside and far from any surface, so a thin solid slab is laid over it.
struct Seal {
  Polygon piece;
  int sense;  // as in Bodies::sense_at
};

// In voxels. A narrower triangle that its own body crosses many times in such a step is in a
// tangle, as where the corners of slivers were rounded by more than their width.
constexpr double kTangleStep = 0.25;

struct Exposure {
  std::vector<Polygon> open;
  std::vector<Polygon> covered = {};
  bool wants_seals = false;
  bool may_give_up = false;  // on the first body that is asked, if that is a tangle here
  bool is_tangled = false;   // so it did, and there are no pieces
  std::vector<Seal> seals = {};
  // All of it is open, but for slivers along its edges.
  bool whole = false;
  bool faces_a_fold = false;  // somewhere the first body that was asked winds negatively
};

// Moves the open pieces that one body holds to the covered ones. A strip along an edge of the
// triangle goes with what is beside it: where flush faces were rounded apart, each neighbour would
// otherwise shave it a little more.
void subtract_body(const Bodies& bodies, uint32_t body, const Section& section, Exposure& exposure);

// The same for all bodies. `own` is tried first.
Exposure subtract_bodies(const Bodies& bodies, const Section& section, Exposure exposure,
                         uint32_t own);

// Of the whole triangle. What opens only into a hairline gap counts as covered. It gives up
// if `own` is a tangle there.
Exposure expose(const Bodies& bodies, const Section& section, uint32_t own);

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
