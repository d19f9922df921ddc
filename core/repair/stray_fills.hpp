// --fill-holes: the middle of a ring-shaped hole is capped twice, and is not surface.
#pragma once

#include "core/surface/surface.hpp"

namespace sdfbake {

// Cuts out the parts of the fills (from `first_fill` on) that have outside on both sides. `faces`
// has to be filled in. Stored hashes rest on exactly these cuts, which is why they are not
// core/solid's.
void drop_stray_fills(Surface& surface, size_t first_fill);

}  // namespace sdfbake
