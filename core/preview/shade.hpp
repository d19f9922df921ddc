// A lit view of a field's surface, found by marching rays through it.
#pragma once

#include "core/field/field.hpp"
#include "core/preview/canvas.hpp"

namespace sdfbake {

// From above and to the right of +z, with y up. A field with no inside is shown as a thin shell.
void draw_shaded(Picture& picture, Panel panel, const SparseField& field);

}  // namespace sdfbake
