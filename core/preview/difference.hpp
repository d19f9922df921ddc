// The picture that diff draws.
#pragma once

#include "core/field/diff.hpp"
#include "core/preview/canvas.hpp"

namespace sdfbake {

// Both fields and their difference in the slice with the worst sample, and a close-up of that.
// The grids must line up.
Picture draw_difference(const SparseField& a, const SparseField& b, const DiffOptions& options,
                        const Difference& difference);

}  // namespace sdfbake
