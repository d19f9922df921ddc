// Repair 1: vertices at one position are one vertex.
#pragma once

#include "core/repair/repair.hpp"

namespace sdfbake {

// Each corner becomes the first point at its position.
Buffer<Triangle> weld(Points points, Triangles triangles);

inline bool repeats_a_corner(Triangle t) { return t.a == t.b || t.b == t.c || t.c == t.a; }

// Removes the triangles that repeat a corner, and returns how many there were.
uint64_t drop_degenerate(Buffer<Triangle>& triangles);

uint64_t count_used(size_t points, Triangles triangles);

// The items with these numbers.
template <class T>
Buffer<T> picked(const Buffer<T>& items, std::span<const uint32_t> numbers) {
  Buffer<T> some;
  some.reserve(numbers.size());
  for (const uint32_t number : numbers) some.push_back(items[number]);
  return some;
}

// Keeps the first point at each position, in their order, and renumbers the corners.
void merge_equal_points(Buffer<Vec3d>& points, std::span<Triangle> triangles);

}  // namespace sdfbake
