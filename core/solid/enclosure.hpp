// Space that sheets enclose though no caps close it, as between the two sides of a shutter.
#pragma once

#include "core/solid/roles.hpp"

namespace sdfbake {

// Adds a body around the space that sees the backs of sheets in three quarters of all directions,
// and takes the sheets that lie on that body off the list.
void add_enclosed_space(Buffer<Vec3d>& points, Roles& roles, double thickness);

}  // namespace sdfbake
