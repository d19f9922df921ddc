// A field one sample at a time. The program only ever takes whole bricks.
#pragma once

#include "core/field/field.hpp"

namespace sdfbake {

template <class Visit>
void for_each_sample(const IndexBox& box, Visit visit) {
  for (int64_t x = box.low.x; x <= box.high.x; ++x) {
    for (int64_t y = box.low.y; y <= box.high.y; ++y) {
      for (int64_t z = box.low.z; z <= box.high.z; ++z) visit(Index3{x, y, z});
    }
  }
}

inline int32_t face_at(const SparseField& field, Index3 index) {
  const Brick* brick = brick_at(field, index).brick;
  const int n = sample_number(index);
  if (brick == nullptr || brick->faces == nullptr || !brick->active[n]) return kNoFace;
  return brick->faces[brick->active.rank(n)];
}

}  // namespace sdfbake
