// Finds out whether a field has lost surface: sheets, and parts too thin to hold a sample.
#pragma once

#include <span>

#include "core/surface/surface.hpp"

namespace sdfbake {

// False where sheets are thickened, or where the surface is not meant to be kept.
bool can_lose_surface(const Plan& plan);

// For Surface::witnesses.
std::vector<Vec3d> pick_witnesses(std::span<const Vec3d> points,
                                  std::span<const Triangle> triangles);

// Warns if many witnesses have no inside sample within two voxels.
void warn_of_losses(const Surface& surface, const Plan& plan, const SparseField& field,
                    Warnings& warnings);

}  // namespace sdfbake
