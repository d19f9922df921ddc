// The union of two shapes, as the lesser of their fields.
#pragma once

#include "core/field/field.hpp"

namespace sdfbake {

// The fields have one layout. On a tie, the closest face is the first one's.
SparseField minimum_of(SparseField first, SparseField second);

}  // namespace sdfbake
