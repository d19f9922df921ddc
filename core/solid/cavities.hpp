// --fill-cavities: air that is sealed off at this resolution.
#pragma once

#include "core/solid/roles.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

// Finds the samples of `solid` that are outside but have no way out along the grid's axes, and adds
// a body that fills their air and reaches into its walls. Returns whether there are any.
bool add_plug(const Surface& solid, const Plan& plan, Buffer<Vec3d>& points, Roles& roles);

}  // namespace sdfbake
