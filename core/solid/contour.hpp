// The boundary of the space that sheets enclose, as triangles.
#pragma once

#include "core/solid/sheet_backs.hpp"

namespace sdfbake {

// Adds those around the seeds to `body`, in no group yet. They are about `spacing` voxels long.
void add_contour(SheetBacks& sheets, const std::vector<Seed>& seeds, double spacing,
                 Buffer<Vec3d>& points, Groups& body);

}  // namespace sdfbake
