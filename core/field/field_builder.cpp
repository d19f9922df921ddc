#include "core/field/field_builder.hpp"

#include <algorithm>
#include <utility>

#include "core/support/scope.hpp"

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
  Brick brick = {active, mask_where(values, [](float value) { return value < 0; }), nullptr,
                 nullptr};
  float* value = brick.values = static_cast<float*>(reserve(active.count()));
  active.for_each([&](int n) { *value++ = values[n] + 0.0F; });  // the sum turns -0 into +0
  if (field_.has_faces) {
    int32_t* face = brick.faces = static_cast<int32_t*>(reserve(active.count()));
    active.for_each([&](int n) { *face++ = faces[n]; });
  }
  add_brick(first, brick);
}

void FieldBuilder::add_brick(Index3 first, const Brick& brick) {
  check_cancelled();
  if (brick.active.none() && brick.inside.none()) return;
  if (brick.active.none() && brick.inside.all()) return add_inside_brick(first);
  PendingBlock& block = blocks_[cell_start(first, kBlockSide)];
  block.stored.set(brick_number(first));
  bricks_.push_back({brick, &block, brick_number(first)});
}

void FieldBuilder::add_inside_brick(Index3 first) {
  blocks_[cell_start(first, kBlockSide)].inside.set(brick_number(first));
}

void FieldBuilder::add_inside_block(Index3 first) { field_.solid_blocks.push_back(first); }

SparseField FieldBuilder::finish() && {
  size_t count = 0;
  for (auto& [first, pending] : blocks_) {
    if (pending.stored.none() && pending.inside.all()) {
      field_.solid_blocks.push_back(first);
      continue;
    }
    pending.first_brick = std::exchange(count, count + pending.stored.count());
    Block block = {first, pending.stored, pending.inside, pending.first_brick};
    pending.stored.for_each([&](int number) { block.inside.set(number, false); });
    field_.blocks.push_back(block);
  }
  field_.bricks.resize(count);
  for (const auto& [brick, block, number] : bricks_) {
    field_.bricks[block->first_brick + block->stored.rank(number)] = brick;
  }
  std::sort(field_.solid_blocks.begin(), field_.solid_blocks.end());
  return std::move(field_);
}

SparseField copy_of(const SparseField& field) {
  SparseField copy = field;
  const auto take_over = [&]<class T>(T* Brick::* channel) {
    const auto kept = std::make_shared<Buffer<T>>(count_active(field));
    T* next = kept->data();
    for (Brick& brick : copy.bricks) {
      check_cancelled();
      brick.*channel = std::exchange(next, std::copy_n(brick.*channel, brick.active.count(), next));
    }
    copy.storage.push_back(kept);
  };
  copy.storage.clear();
  take_over(&Brick::values);
  if (field.has_faces) take_over(&Brick::faces);
  return copy;
}

}  // namespace sdfbake
