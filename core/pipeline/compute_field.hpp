// From a mesh to a field:
//
//   const Plan plan = plan_bake(measure(mesh), options, warnings);
//   const Surface surface = prepare_surface(std::move(mesh), plan, warnings);
//   const Computed computed = compute_field(surface, plan, backend, {}, warnings);
#pragma once

#include "core/pipeline/backend.hpp"
#include "core/plan/plan.hpp"
#include "core/support/error.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// Runs the back end, settles the limits of sides with no band, and warns of what the field shows:
// overlapping solids, or no inside.
Computed compute_field(const Surface& surface, const Plan& plan, Backend& backend,
                       const RunControl& control, Warnings& warnings);

}  // namespace sdfbake
