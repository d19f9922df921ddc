// Other formats place samples with any affine map; a field has cubic voxels along the axes.
#pragma once

#include <array>

#include "core/field/grid.hpp"
#include "io/file/input_file.hpp"

namespace sdfbake {

struct AffineMap {
  std::array<Vec3d, 3> steps;  // from a sample to the next along each index
  Vec3d origin_world;
};

// The map as a grid with an empty box. Fails, saying why, if there is no such grid.
Grid lattice_of(const AffineMap& map, const InputFile& file);

}  // namespace sdfbake
