// How far a node's dipole can be from its caps' winding number. DipoleFit's bound decides which
// terms the shared sum has, and so must stay. This one is several times lower.
#pragma once

#include "core/geometry/caps.hpp"

namespace sdfbake {

// At `gap` or more from the node's sphere, and so at d from its centre. The multipole series' terms
// from degree 4 on are at most n r^(n - 1) / d^(n + 1) for each bit of area at a radius r, which
// is summed in closed form.
SDFBAKE_SHARED float dipole_error(const CapNode& node, float gap) {
  const float apart = gap + node.radius;
  const float rest = node.second_error * node.radius * (1.0F / 3) * (4 * gap + node.radius);
  return ((node.quadrupole * apart + node.octupole) * (gap * gap) + rest) /
         (apart * apart * (apart * apart) * (gap * gap));
}

}  // namespace sdfbake
