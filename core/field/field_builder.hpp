// Builds a field from bricks that arrive in any order.
#pragma once

#include <array>
#include <bit>
#include <deque>
#include <map>
#include <span>

#include "core/field/field.hpp"

namespace sdfbake {

// The samples of a brick whose values pass the test. The tests vectorise, and a product then
// gathers eight of their bytes into the bits of its top byte.
template <class Test>
BrickMask mask_where(std::span<const float> values, Test test) {
  std::array<uint8_t, kBrickSamples> passes;
  for (int n = 0; n < kBrickSamples; ++n) passes[n] = test(values[n]) ? 1 : 0;
  const auto eights = std::bit_cast<std::array<uint64_t, kBrickSamples / 8>>(passes);
  BrickMask mask = {};
  for (size_t i = 0; i < eights.size(); ++i) {
    mask.words[i / 8] |= (eights[i] * 0x0102040810204080U >> 56) << (i % 8 * 8);
  }
  return mask;
}

// Each place is given at most once. Not for use by several threads.
class FieldBuilder {
 public:
  explicit FieldBuilder(const FieldLayout& layout);

  // A brick with all its 512 values; of an inactive one only the sign counts. `faces` has 512
  // entries too, or none if the layout has no faces.
  void add_brick(Index3 first, const BrickMask& active, std::span<const float> values,
                 std::span<const int32_t> faces = {});
  // A brick that is packed already. Its values stay where they are: give their owner to keep().
  void add_brick(Index3 first, const Brick& brick);
  void keep(std::shared_ptr<void> storage) { field_.storage.push_back(std::move(storage)); }
  // A brick, or a block, whose samples are all inactive and inside.
  void add_inside_brick(Index3 first);
  void add_inside_block(Index3 first);

  SparseField finish() &&;

 private:
  struct PendingBlock {
    BlockMask inside = {};
    BlockMask stored = {};
    size_t first_brick = 0;
  };
  struct PendingBrick {
    Brick brick;
    const PendingBlock* block;
    int number;
  };

  void* reserve(size_t words);

  SparseField field_;
  std::map<Index3, PendingBlock, std::less<>, PageAllocator<std::pair<const Index3, PendingBlock>>>
      blocks_;
  std::deque<PendingBrick, PageAllocator<PendingBrick>> bricks_;
  std::span<uint32_t> spare_;
};

// A field with values of its own: a plain copy would share them.
SparseField copy_of(const SparseField& field);

}  // namespace sdfbake
