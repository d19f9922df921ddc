// Repair 4: meshes and parts that are inside out.
#pragma once

#include "core/repair/patches.hpp"

namespace sdfbake {

// Reverses the mesh if its volume about its centre is negative, and says whether it did.
bool turn_outward(Points points, std::span<Triangle> triangles);

// Largest first, a closed patch that faces inward and reaches outside the rest of the mesh is a
// mirrored part, not a cavity. Reverses each, with the patches within it, and returns how many.
uint64_t turn_mirrored_parts(Points points, std::span<Triangle> triangles, const Edges& edges,
                             const Patches& patches);

}  // namespace sdfbake
