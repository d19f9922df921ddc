// What the repairs found.
#pragma once

#include <cstdint>

namespace sdfbake {

// Counts of triangles, unless named otherwise.
struct Defects {
  uint64_t vertices = 0;  // in use, after welding
  uint64_t patches = 0;
  uint64_t degenerate = 0;      // two corners at one position
  uint64_t duplicates = 0;      // the same corners as another, facing the same way
  uint64_t opposite_twins = 0;  // pairs on the same corners that face opposite ways
  uint64_t shared_walls = 0;    // of those pairs, the ones that cancelled
  uint64_t reversed = 0;        // turned to agree with their patch
  uint64_t unorientable_patches = 0;
  uint64_t non_manifold_edges = 0;  // shared by more than two triangles
  uint64_t open_edges = 0;
  uint64_t holes = 0;  // loops of open edges
  uint64_t mirrored_parts = 0;
  bool inside_out = false;
};

}  // namespace sdfbake
