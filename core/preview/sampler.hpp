// Looks a field up between its samples. Positions are indices, and values are in voxels.
#pragma once

#include "core/field/block_view.hpp"

namespace sdfbake {

inline Index3 index_below(Vec3d position) {
  return Vec3d{std::floor(position.x), std::floor(position.y), std::floor(position.z)}
      .as<int64_t>();
}

// For one thread. It remembers the last brick, because the next sample is usually in it.
class Sampler {
 public:
  explicit Sampler(const SparseField& field) : field_(field) {}

  BlockView block(Index3 index) {
    const Index3 first = cell_start(index, kBlockSide);
    if (first != block_first_) block_ = block_at(field_, block_first_ = first);
    return block_;
  }

  BrickView brick(Index3 index) {
    const Index3 first = cell_start(index, kBrickSide);
    if (first != brick_first_) brick_ = block(first).brick_at(field_, brick_first_ = first);
    return brick_;
  }

  // A value that is not finite counts as zero.
  double at(Index3 index) {
    const float value = value_at(field_, brick(index), sample_number(index));
    return std::isfinite(value) ? value / field_.grid.voxel_size : 0;
  }

  // Trilinear. Equal corners give exactly their value.
  double between(Vec3d position) {
    const Index3 low = index_below(position);
    const Vec3d share = position - low.as<double>();
    const auto blend = [](double weight, auto value_at_step) {
      const double first = value_at_step(0);
      return weight == 0 ? first : first + (value_at_step(1) - first) * weight;
    };
    return blend(share.x, [&](int x) {
      return blend(share.y, [&](int y) {
        return blend(share.z, [&](int z) { return at(low + Index3{x, y, z}); });
      });
    });
  }

 private:
  const SparseField& field_;
  Index3 block_first_ = {1, 1, 1};  // no cell starts there
  Index3 brick_first_ = {1, 1, 1};
  BlockView block_ = {};
  BrickView brick_ = {};
};

}  // namespace sdfbake
