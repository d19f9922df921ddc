// --solid: the one closed shape that a person sees in a mesh. docs/solids.md states the rules.
#pragma once

#include "core/surface/surface.hpp"

namespace sdfbake {

// Replaces the mesh's triangles by the exposed surface of its solids, and gives the surface its
// closed bodies and its sheets.
void make_solid(Surface& surface, const Plan& plan);

}  // namespace sdfbake
