#include "core/field/minimum.hpp"

#include <algorithm>
#include <array>

#include "core/field/block_view.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Lowers the samples of `brick` to those of `other`. The result's values go to `room`.
Brick merged(const SparseField& field, const Brick& brick, const Brick& other, float* room) {
  std::array<float, kBrickSamples> values, other_values;
  expand_values(field, {&brick, false}, values);
  expand_values(field, {&other, false}, other_values);
  Brick result = {{}, {}, room, nullptr};
  for (int word = 0; word < BrickMask::kWords; ++word) {
    const uint64_t deep = (brick.inside.words[word] & ~brick.active.words[word]) |
                          (other.inside.words[word] & ~other.active.words[word]);
    result.active.words[word] = (brick.active.words[word] | other.active.words[word]) & ~deep;
    result.inside.words[word] = brick.inside.words[word] | other.inside.words[word];
  }
  result.active.for_each([&](int n) { *room++ = lesser(other_values[n], values[n]); });
  if (!field.has_faces) return result;
  std::array<int32_t, kBrickSamples> faces, other_faces;
  expand_faces({&brick, false}, faces);
  expand_faces({&other, false}, other_faces);
  int32_t* face = result.faces = reinterpret_cast<int32_t*>(room);
  result.active.for_each(
      [&](int n) { *face++ = other_values[n] < values[n] ? other_faces[n] : faces[n]; });
  return result;
}

struct MergedBlock {
  Block block;
  Buffer<Brick> bricks;
  std::shared_ptr<Buffer<float>> values;
};

MergedBlock merge_block(const SparseField& first, const SparseField& second, Index3 place) {
  const BlockView ours = block_at(first, place);
  const BlockView theirs = block_at(second, place);
  MergedBlock result = {{place, {}, {}, 0}, {}, {}};
  if (ours.inside || theirs.inside) {
    result.block.inside = BlockMask::filled(true);
    return result;
  }
  const Block none = {};
  const Block& a = ours.block != nullptr ? *ours.block : none;
  const Block& b = theirs.block != nullptr ? *theirs.block : none;
  BlockMask either;
  for (int word = 0; word < BlockMask::kWords; ++word) {
    result.block.inside.words[word] = a.inside.words[word] | b.inside.words[word];
    either.words[word] = a.stored.words[word] | b.stored.words[word];
  }
  struct Source {
    int number;
    const Brick *a, *b;
  };
  std::vector<Source> sources, shared;
  const Brick* next_a = first.bricks.data() + a.first_brick;
  const Brick* next_b = second.bricks.data() + b.first_brick;
  either.for_each([&](int number) {
    const Source source = {number, a.stored[number] ? next_a++ : nullptr,
                           b.stored[number] ? next_b++ : nullptr};
    if (result.block.inside[number]) return;
    sources.push_back(source);
    if (source.a != nullptr && source.b != nullptr) shared.push_back(source);
  });
  const size_t room = size_t{kBrickSamples} * (first.has_faces ? 2 : 1);
  result.values = std::make_shared<Buffer<float>>(room * shared.size());
  Buffer<Brick> lowered(shared.size());
  parallel_for(shared.size(), 32, [&](size_t i) {
    lowered[i] = merged(first, *shared[i].a, *shared[i].b, result.values->data() + i * room);
  });
  result.bricks.reserve(sources.size());
  for (size_t next = 0; const auto [number, from_a, from_b] : sources) {
    const Brick& brick =
        from_a == nullptr ? *from_b : (from_b == nullptr ? *from_a : lowered[next++]);
    if (brick.active.none() && brick.inside.all()) {
      result.block.inside.set(number);
      continue;
    }
    result.block.stored.set(number);
    result.bricks.push_back(brick);
  }
  return result;
}

}  // namespace

SparseField minimum_of(SparseField first, SparseField second) {
  std::vector<Index3> places;
  for (const SparseField* field : {&first, &second}) {
    for (const Block& block : field->blocks) places.push_back(block.first);
    places.insert(places.end(), field->solid_blocks.begin(), field->solid_blocks.end());
  }
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::vector<MergedBlock> blocks(places.size());
  parallel_for(places.size(), 1,
               [&](size_t i) { blocks[i] = merge_block(first, second, places[i]); });

  SparseField field;
  static_cast<FieldLayout&>(field) = first;
  field.storage = std::move(first.storage);
  std::ranges::move(second.storage, std::back_inserter(field.storage));
  field.bricks.reserve(first.bricks.size() + second.bricks.size());
  for (MergedBlock& each : blocks) {
    if (each.block.inside.all()) {
      field.solid_blocks.push_back(each.block.first);
      continue;
    }
    each.block.first_brick = field.bricks.size();
    field.blocks.push_back(each.block);
    field.bricks.insert(field.bricks.end(), each.bricks.begin(), each.bricks.end());
    field.storage.push_back(std::move(each.values));
  }
  return field;
}

}  // namespace sdfbake
