// Which pieces of a triangle have air on one side. --union and --solid both rest on this.
#pragma once

#include "core/solid/bodies.hpp"
#include "core/surface/remains.hpp"

namespace sdfbake {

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

}  // namespace sdfbake
