// Repair 1: vertices at one position are one vertex.
#pragma once

#include "core/repair/repair.hpp"

namespace sdfbake {

// Each corner becomes the first point at its position. Triangles left with a repeated corner go.
Buffer<Triangle> weld(Points points, Triangles triangles);

uint64_t count_used(size_t points, Triangles triangles);

}  // namespace sdfbake
