// The hash of a field. Users keep these in their CI, so the recipe never changes.
#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

#include "core/field/field.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

static_assert(std::endian::native == std::endian::little, "fields are hashed and stored as is");

std::string hash_of(const SparseField& field) {
  Buffer<uint64_t> words(field.bricks.size());
  parallel_for(words.size(), 256, [&](size_t i) {
    const Brick& brick = field.bricks[i];
    const size_t bytes = brick.active.count() * sizeof(float);
    const BrickMask masks[] = {brick.active, brick.inside};
    const uint64_t parts[] = {XXH3_64bits(masks, sizeof masks), XXH3_64bits(brick.values, bytes),
                              field.has_faces ? XXH3_64bits(brick.faces, bytes) : 0};
    words[i] = XXH3_64bits(parts, sizeof parts);
  });

  std::vector<uint64_t> summary = {XXH3_64bits(words.data(), words.size() * sizeof(uint64_t)),
                                   field.blocks.size(), field.is_signed};
  const Vec3d origin = field.grid.origin_world;
  for (const double number : {field.grid.voxel_size, origin.x, origin.y, origin.z,
                              double{field.inside_limit}, double{field.outside_limit}}) {
    summary.push_back(std::bit_cast<uint64_t>(number + 0.0));  // the sum turns -0 into +0
  }
  const auto add_index = [&](Index3 index) {
    for (int axis = 0; axis < 3; ++axis) summary.push_back(static_cast<uint64_t>(index[axis]));
  };
  for (const Block& block : field.blocks) {
    add_index(block.first);
    summary.push_back(XXH3_64bits(&block.stored, sizeof block.stored));
    summary.push_back(XXH3_64bits(&block.inside, sizeof block.inside));
  }
  for (const Index3 first : field.solid_blocks) add_index(first);

  const XXH128_hash_t hash = XXH3_128bits(summary.data(), summary.size() * sizeof(uint64_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace sdfbake
