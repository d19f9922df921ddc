#include "core/field/field_builder.hpp"

#include <algorithm>
#include <utility>

namespace sdfbake {

FieldBuilder::FieldBuilder(const FieldLayout& layout) {
  static_cast<FieldLayout&>(field_) = layout;
}

void* FieldBuilder::reserve(size_t words) {
  if (spare_.size() < words) {
    constexpr size_t kFirstChunkWords = size_t{1} << 14;
    const size_t doublings = std::min<size_t>(field_.storage.size(), 6);
    auto chunk = std::make_shared<Buffer<uint32_t>>(kFirstChunkWords << doublings);
    spare_ = *chunk;
    field_.storage.push_back(std::move(chunk));
  }
  return std::exchange(spare_, spare_.subspan(words)).data();
}

void FieldBuilder::add_brick(Index3 first, const BrickMask& active, std::span<const float> values,
                             std::span<const int32_t> faces) {
  Brick brick = {active, {}, nullptr, nullptr};
  for (int n = 0; n < kBrickSamples; ++n) {
    brick.inside.words[n >> 6] |= uint64_t{values[n] < 0} << (n & 63);
  }
  if (active.none() && brick.inside.none()) return;
  if (active.none() && brick.inside.all()) return add_inside_brick(first);

  float* value = brick.values = static_cast<float*>(reserve(active.count()));
  active.for_each([&](int n) { *value++ = values[n] + 0.0F; });  // the sum turns -0 into +0
  if (field_.has_faces) {
    int32_t* face = brick.faces = static_cast<int32_t*>(reserve(active.count()));
    active.for_each([&](int n) { *face++ = faces[n]; });
  }
  blocks_[cell_start(first, kBlockSide)].bricks[brick_number(first)] = brick;
}

void FieldBuilder::add_inside_brick(Index3 first) {
  blocks_[cell_start(first, kBlockSide)].inside.set(brick_number(first));
}

void FieldBuilder::add_inside_block(Index3 first) { field_.solid_blocks.push_back(first); }

SparseField FieldBuilder::finish() && {
  for (const auto& [first, pending] : blocks_) {
    if (pending.bricks.empty() && pending.inside.all()) {
      field_.solid_blocks.push_back(first);
      continue;
    }
    Block block = {first, {}, pending.inside, field_.bricks.size()};
    for (const auto& [number, brick] : pending.bricks) {
      block.stored.set(number);
      block.inside.set(number, false);
      field_.bricks.push_back(brick);
    }
    field_.blocks.push_back(block);
  }
  std::sort(field_.solid_blocks.begin(), field_.solid_blocks.end());
  return std::move(field_);
}

}  // namespace sdfbake
