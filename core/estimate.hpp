// Predicts a job's size and time from the mesh's measures.
#pragma once

#include "core/plan.hpp"

namespace sdfbake {

// `mesh_voxels` is the mesh's box in the grid's indices. Reads all of `plan` but its estimate.
Estimate estimate_bake(const MeshMeasures& mesh, const Box<double>& mesh_voxels, const Plan& plan);

}  // namespace sdfbake
