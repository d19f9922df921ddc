// Where a field's samples lie, and which of them hold a distance.
#pragma once

#include <array>
#include <cstdint>

#include "core/geometry/vector.hpp"
#include "sdfbake/options.hpp"

namespace sdfbake {

using Index3 = Vec3<int64_t>;
using IndexBox = Box<int64_t>;

// Between the public headers' triples and ours.
template <class T>
Vec3<T> vector_of(const std::array<T, 3>& triple) {
  return {triple[0], triple[1], triple[2]};
}
template <class T>
std::array<T, 3> triple_of(Vec3<T> vector) {
  return {vector.x, vector.y, vector.z};
}

// The sample with index i lies at origin_world + i * voxel_size.
struct Grid {
  double voxel_size = 1;
  // Zero, unless --fit, --origin or --like placed the samples. Then the box starts at index 0.
  Vec3d origin_world = {0, 0, 0};
  // The samples that were asked for: what a dense file holds.
  IndexBox box = IndexBox::none();

  Index3 dims() const { return box.empty() ? Index3{0, 0, 0} : box.high - box.low + 1; }
  Vec3d position(Index3 index) const { return origin_world + index.as<double>() * voxel_size; }
  bool operator==(const Grid&) const = default;
};

// How far from the surface samples are active, on each side; kNoLimit for all the way.
struct Band {
  double inside_voxels = 3;
  double outside_voxels = 3;

  bool operator==(const Band&) const = default;
};

}  // namespace sdfbake
