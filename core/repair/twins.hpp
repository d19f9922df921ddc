// Repair 2: triangles on the same three vertices.
#pragma once

#include "core/repair/edges.hpp"

namespace sdfbake {

// A polygon and its reversed copy start from different corners, and so are cut along different
// diagonals. This gives each polygon the triangles of the first one with the same outline.
void cut_twin_polygons_alike(std::span<Triangle> triangles, std::span<const int32_t> faces);

// Copies that face the same way become one. In each connected part, opposite twins cancel (they are
// walls between solids) if that leaves some triangles and fewer odd edges than keeping the first of
// each pair (a double-sided surface) does.
struct Untwinned {
  Buffer<uint32_t> kept;       // the numbers of the triangles that stay
  Buffer<uint32_t> two_sided;  // of those, the ones that stand for a double-sided pair
};
Untwinned resolve_twins(Triangles triangles, const Edges& edges, Defects& defects);

}  // namespace sdfbake
