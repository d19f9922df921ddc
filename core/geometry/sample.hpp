// From a squared distance and a side to the value that is stored.
#pragma once

#include <cmath>

#include "core/geometry/brick.hpp"

namespace sdfbake {

constexpr float kFar = std::numeric_limits<float>::infinity();

struct ValueRule {
  float voxel_size;
  float offset_voxels;
  float inside_voxels, outside_voxels;
  float inside_limit, outside_limit;  // in mesh units
};

struct Sample {
  float value;  // in mesh units; of an inactive sample only the sign counts
  int active;   // 0 or 1; a bool here stops GCC from vectorising
};

SDFBAKE_SHARED Sample finish_sample(const ValueRule& rule, float squared_voxels, bool inside) {
  const float distance = sqrtf(squared_voxels);
  const float voxels = (inside ? -distance : distance) - rule.offset_voxels;
  const float value = voxels * rule.voxel_size + 0.0F;  // the sum turns -0 into +0
  // Without branches, a loop over samples vectorises.
  return {value, static_cast<int>((voxels > -rule.inside_voxels) & (voxels < rule.outside_voxels) &
                                  (value > -rule.inside_limit) & (value < rule.outside_limit))};
}

// Which samples of the brick's slice `x` are in the box, as a word of a BrickMask.
SDFBAKE_SHARED uint64_t slice_in_box(Vec3i brick_first, int x, const Box<int32_t>& box) {
  const Box<int32_t> part = cell_at(brick_first, kBrickSide).within(box);
  const Vec3i low = part.low - brick_first;
  const Vec3i high = part.high - brick_first;
  if (part.empty() || x < low.x || x > high.x) return 0;
  const uint64_t row = (2U << high.z) - (1U << low.z);
  return (row * 0x0101010101010101U) >> 8 * (7 - high.y + low.y) << 8 * low.y;
}

// Whether a distance and face beat the best so far. The lower face number wins a tie, so the
// order of the triangles does not matter; as unsigned numbers, caps come after all real faces.
SDFBAKE_SHARED bool is_nearer(float squared, uint32_t face, float best, uint32_t best_face) {
  return static_cast<bool>((squared < best) | ((squared == best) & (face < best_face)));
}

}  // namespace sdfbake
