// From a mesh to a field:
//
//   const Plan plan = plan_bake(measure(mesh), options, warnings);
//   const Surface surface = prepare_surface(std::move(mesh), plan, warnings);
//   const Computed computed = bake(surface, plan, backend, {}, warnings);
#pragma once

#include "core/backend.hpp"
#include "core/error.hpp"
#include "core/plan.hpp"
#include "core/surface.hpp"

namespace sdfbake {

// Runs the back end, settles the limits of sides with no band, and warns of what the field shows:
// overlapping solids, or no inside.
Computed bake(const Surface& surface, const Plan& plan, Backend& backend, const RunControl& control,
              Warnings& warnings);

}  // namespace sdfbake
