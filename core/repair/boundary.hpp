// Where a mesh is open, and caps that close it for the sake of counting crossings.
#pragma once

#include "core/repair/patches.hpp"

namespace sdfbake {

struct OpenEdge {
  uint32_t from, to;
  auto operator<=>(const OpenEdge&) const = default;
};

// The edges that triangles run along more often one way than the other, once for each time. As
// many leave each vertex as reach it. `left_out` has a flag for each triangle, or is empty.
std::vector<OpenEdge> boundary_of(Triangles triangles, const Edges& edges,
                                  std::span<const uint8_t> left_out);

// Joins open edges into loops that visit no vertex twice. Each loop runs against its edges, as the
// polygon that closes it has to.
std::vector<std::vector<uint32_t>> closing_loops(std::vector<OpenEdge> boundary);

// As in Repaired.
struct Closure {
  Buffer<Triangle> closed;
  CapTree caps;
  Shortcut shortcut;
  uint64_t holes = 0;
};

// These caps never show in a field, so their shape does not matter.
Closure close_mesh(Points points, Buffer<Triangle> triangles, const Edges& edges,
                   const Patches& patches);

}  // namespace sdfbake
