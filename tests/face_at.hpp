// The closest face of one sample. The program only ever expands whole bricks.
#pragma once

#include "core/field.hpp"

namespace sdfbake {

inline int32_t face_at(const Field& field, Index3 index) {
  const Brick* brick = brick_at(field, index).brick;
  const int n = sample_number(index);
  if (brick == nullptr || brick->faces == nullptr || !brick->active[n]) return kNoFace;
  return brick->faces[brick->active.rank(n)];
}

}  // namespace sdfbake
