#include "io/field/lattice.hpp"

#include <fmt/core.h>

#include "io/field/record.hpp"

namespace sdfbake {

Grid lattice_of(const AffineMap& map, const InputFile& file) {
  const char* remedy = "resample it to cubic voxels along the x, y and z axes";
  const Vec3d sides = {map.steps[0].x, map.steps[1].y, map.steps[2].z};
  // Enough for a map that has been through float32.
  const double slack = 2e-7 * std::abs(sides.x);
  for (int axis = 0; axis < 3; ++axis) {
    Vec3d astray = map.steps[axis];
    astray[axis] = 0;
    if (!(length(astray) <= slack)) file.fail("its transform is rotated or sheared", remedy);
    if (sides[axis] < 0) file.fail("its transform mirrors or rotates an axis", remedy);
  }
  const Grid grid = {sides.x, map.origin_world};
  check_grid(grid, file);
  if (!(std::abs(sides.y - sides.x) <= slack && std::abs(sides.z - sides.x) <= slack)) {
    file.fail(fmt::format("its transform is not uniform: a voxel is {:g} x {:g} x {:g}", sides.x,
                          sides.y, sides.z),
              remedy);
  }
  return grid;
}

}  // namespace sdfbake
