// From a prepared surface to a finished field. api/bake.cpp has the steps around it.
#pragma once

#include "core/pipeline/backend.hpp"
#include "core/plan/plan.hpp"
#include "core/support/error.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// Runs the back end, sets the limits of sides with no band, and warns of what the field shows:
// overlapping solids, or no inside.
Computed compute_field(const Surface& surface, const Plan& plan, Backend& backend,
                       Warnings& warnings);

}  // namespace sdfbake
