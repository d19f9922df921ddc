// Meshes for tests, in voxels. They are made from exactly rounded arithmetic and a fixed generator,
// so they are the same on every machine.
#pragma once

#include <cstdint>
#include <random>

#include "tests/core/oracle.hpp"

namespace shapes {

using oracle::Face;
using oracle::Point;
using oracle::Soup;

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  size_t below(size_t count) { return engine_() % count; }
  Point point(double reach) {
    return {between(-reach, reach), between(-reach, reach), between(-reach, reach)};
  }

 private:
  std::mt19937_64 engine_;
};

// Facing outward, each side cut into `cuts` by `cuts` squares. The sides come in the order -x, +x,
// -y, +y, -z, +z.
Soup box(Point low, Point high, int cuts = 1);
// A closed, lumpy ball of 12 cuts^2 faces.
Soup blob(double radius, int cuts, uint64_t seed);
// Along z, facing outward. The last 2 `sides` faces are its ends.
Soup cylinder(double radius, double half_height, int sides);
// In the plane z = 0, facing up, and waving along x by `amplitude`.
Soup sheet(double half_x, double half_y, double amplitude = 0);
// Three quarters of a tube along x, without ends: one rim runs round both and down the slit.
Soup channel(double half_length, double radius, int sides);
Soup loose(size_t count, double spread, double size, uint64_t seed);

Soup joined(Soup first, const Soup& second);
Soup reversed(Soup soup);
Soup moved(Soup soup, Point by);
// Turned so that no side of a box is aligned with the grid.
Soup tilted(Soup soup);
// Turned at random.
Soup turned(Soup soup, uint64_t seed);
// As an exporter saves it, to whole multiples of `step`.
Soup rounded(Soup soup, double step);
// Each face shrunk about its centre, which opens a crack along every edge.
Soup cracked(Soup soup, double share = 0.01);
// Without the faces whose first corner is above this height.
Soup cut_off(Soup soup, double z);

}  // namespace shapes
