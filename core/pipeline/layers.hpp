// A solid's field is the lesser of two: that of its bodies, and that of its thickened sheets. The
// lesser of two fields that do not jump does not jump either.
#pragma once

#include "core/pipeline/backend.hpp"

namespace sdfbake {

// Runs the back end on the surface, and on its sheets if it has any.
Computed compute_layers(const Surface& surface, const Plan& plan, Backend& backend);

}  // namespace sdfbake
