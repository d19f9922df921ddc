// What a user can ask of a bake. Everything here changes the field; nothing else does.
#pragma once

#include <optional>

#include "core/field/grid.hpp"

namespace sdfbake {

constexpr int kMaxResolution = 16384;

// The first of `like`, `fit`, `voxel_size` and `resolution` that is set decides the voxel size.
// The command line refuses combinations with no meaning.
struct GridOptions {
  int resolution = 256;  // voxels along the longest side of the mesh
  std::optional<double> voxel_size;
  std::optional<int> fit;  // exactly this many samples a side, centred on the mesh
  // Voxels between the mesh and the box's sides, with `fit` or with no outside band.
  int padding = 3;
  // With `voxel_size`: the first sample's position, and the number of samples. Without `dims`, an
  // origin only places the lattice, and the box covers the mesh.
  std::optional<Vec3d> origin_world;
  std::optional<Index3> dims;
  std::optional<Box<double>> bounds_world;  // exactly the samples in here
  // The lattice of another field, and its box unless that is empty (a sparse field's sets no
  // limit).
  std::optional<Grid> like;
};

enum class Units { kVoxels, kWorld };

struct BakeOptions {
  GridOptions grid;
  double scale = 1;  // multiplies the coordinates first; not zero

  // Positive, or kNoLimit. Unset means 3 voxels, whatever the units. --full is kNoLimit for both.
  std::optional<double> inside_band;
  std::optional<double> outside_band;
  Units band_units = Units::kVoxels;

  double offset = 0;  // subtracted after signing
  Units offset_units = Units::kWorld;

  bool is_unsigned = false;
  bool unite = false;
  bool fill_holes = false;
  bool closest_face = false;
};

}  // namespace sdfbake
