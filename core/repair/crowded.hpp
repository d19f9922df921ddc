// Looks for outside over a triangle that many others cross, as in a stack of crates. Cutting it up
// wholly would take time with the square of their number, and most of it is far too deep to matter.
#pragma once

#include <optional>

#include "core/mesh/section.hpp"

namespace sdfbake {

// From how many traces a triangle is not cut up, where so many triangles are to be searched. Faces
// that all but touch leave slivers anywhere, in which a probe finds outside or misses it by chance.
// Stored hashes rest on the Cutter's probes, so it gets all that it has time for.
size_t too_many_to_cut(size_t triangles);

// What a search asks about a surface.
struct Crowd {
  bool is_open;
  FunctionRef<double(Vec3d)> winding_at;
  FunctionRef<bool(Vec3d)> is_outside;
  FunctionRef<bool()> is_over;  // so the answer no longer matters
};

// `traces` are the surface's. The pieces where its winding number may be near zero are offered to
// is_outside, until that holds. Returns nothing if the triangle is to be cut up after all.
std::optional<bool> find_outside_in_crowd(const Section& section, const Traces& traces,
                                          size_t too_many, const Crowd& crowd);

}  // namespace sdfbake
