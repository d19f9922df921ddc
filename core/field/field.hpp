// A sparse distance field: what every back end makes and every format stores.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/field/grid.hpp"
#include "core/geometry/brick.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

constexpr int32_t kNoFace = -1;
constexpr int32_t kCapFace = -2;

struct Brick {
  BrickMask active;
  BrickMask inside;  // the negative samples, active or not
  // One for each active sample, in order of sample number. Mesh units; zero is +0.
  float* values;
  int32_t* faces;  // likewise; null unless the field has faces
};

struct Block {
  Index3 first;        // the index of its first sample
  BlockMask stored;    // the bricks that are in SparseField::bricks
  BlockMask inside;    // of the others, those whose samples are all inside
  size_t first_brick;  // where its bricks start in SparseField::bricks
};

// Everything about a field but its samples.
struct FieldLayout {
  Grid grid;
  Band band;
  // The magnitudes, in mesh units, that inactive samples hold on each side: the band's width
  // rounded up to the stored type. A baked sample is active exactly when it is below its side's
  // limit. On a side with no band, the limit is the field's largest magnitude, at least 3 voxels.
  float inside_limit = 0;
  float outside_limit = 0;
  bool is_signed = true;
  bool has_faces = false;
  bool is_half = false;  // values and limits are exact in float16

  float background() const { return greater(inside_limit, outside_limit); }
  bool operator==(const FieldLayout&) const = default;
};

// A field has one form for one content, so equal fields have equal bytes and hashes:
// - a brick is stored only if it has an active sample or samples of both signs;
// - a block is listed only if it stores a brick or has bricks of both signs, and is a solid block
//   if all its samples are inactive and inside;
// - both lists are sorted by first sample, and a block's bricks by their numbers;
// - every other sample, and so every sample outside the grid's box, is inactive and outside.
struct SparseField : FieldLayout {
  std::vector<Block> blocks;
  std::vector<Index3> solid_blocks;
  Buffer<Brick> bricks;
  std::vector<std::shared_ptr<void>> storage;  // owns what the bricks point to

  std::span<const Brick> bricks_of(const Block& block) const {
    return {bricks.data() + block.first_brick, static_cast<size_t>(block.stored.count())};
  }
};

// What a field holds at one brick's place.
struct BrickView {
  const Brick* brick;  // null where every sample is inactive and on one side
  bool inside;         // that side
};
BrickView brick_at(const SparseField& field, Index3 index);

// All 512 samples, with inactive ones at their side's limit, or at kNoFace.
void expand_values(const SparseField& field, BrickView view,
                   std::span<float, kBrickSamples> values);
void expand_faces(BrickView view, std::span<int32_t, kBrickSamples> faces);

// Every sample of the box, x fastest. Throws a usage Error unless there is just room for them.
void expand_box(const SparseField& field, std::span<float> values);

// One sample. For many, expand their brick.
float value_at(const SparseField& field, BrickView view, int number);
float value_at(const SparseField& field, Index3 index);

uint64_t count_active(const SparseField& field);
bool has_inside(const SparseField& field);

struct ValueRange {
  float low, high;
};
// Of the active samples; both zero if there are none.
ValueRange active_range(const SparseField& field);

// A band's width in mesh units, rounded up to float32.
float band_limit(double band_voxels, double voxel_size);

// 32 hexadecimal digits that stand for the sample positions, signs, values and closest faces.
std::string hash_of(const SparseField& field);

}  // namespace sdfbake
