#include "core/field/field.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "core/field/block_view.hpp"
#include "core/support/error.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"

namespace sdfbake {

BrickView brick_at(const SparseField& field, Index3 index) {
  return block_at(field, index).brick_at(field, index);
}

void expand_values(const SparseField& field, BrickView view,
                   std::span<float, kBrickSamples> values) {
  std::fill(values.begin(), values.end(), view.inside ? -field.inside_limit : field.outside_limit);
  if (view.brick == nullptr) return;
  view.brick->inside.for_each([&](int n) { values[n] = -field.inside_limit; });
  const float* next = view.brick->values;
  view.brick->active.for_each([&](int n) { values[n] = *next++; });
}

void expand_faces(BrickView view, std::span<int32_t, kBrickSamples> faces) {
  std::fill(faces.begin(), faces.end(), kNoFace);
  if (view.brick == nullptr || view.brick->faces == nullptr) return;
  const int32_t* next = view.brick->faces;
  view.brick->active.for_each([&](int n) { faces[n] = *next++; });
}

void expand_box(const SparseField& field, std::span<float> values) {
  const IndexBox box = field.grid.box;
  const Index3 dims = field.grid.dims();
  const Vec3d sides = dims.as<double>();
  if (static_cast<double>(values.size()) != sides.x * sides.y * sides.z) {
    throw Error(Fault::kUsage, {},
                "the field has " + dims_text(dims) + " samples, and there is room for " +
                    std::to_string(values.size()),
                "give an entry for each");
  }
  if (values.empty()) return;
  // A task takes a row of bricks along x.
  const Index3 start = cell_start(box.low, kBrickSide);
  const int64_t per_layer = (box.high.y - start.y) / kBrickSide + 1;
  parallel_for(per_layer * ((box.high.z - start.z) / kBrickSide + 1), 1, [&](int64_t row) {
    Index3 first = start + Index3{0, row % per_layer, row / per_layer} * kBrickSide;
    for (; first.x <= box.high.x; first.x += kBrickSide) {
      float brick[kBrickSamples];
      expand_values(field, brick_at(field, first), brick);
      for_each_cell(cell_at(first, kBrickSide).within(box), 1, [&](Index3 index) {
        const Index3 at = index - box.low;
        values[(at.z * dims.y + at.y) * dims.x + at.x] = brick[sample_number(index)];
      });
    }
  });
}

float value_at(const SparseField& field, BrickView view, int number) {
  const auto [brick, all_inside] = view;
  if (brick != nullptr && brick->active[number]) return brick->values[brick->active.rank(number)];
  const bool inside = brick != nullptr ? brick->inside[number] : all_inside;
  return inside ? -field.inside_limit : field.outside_limit;
}

float value_at(const SparseField& field, Index3 index) {
  return value_at(field, brick_at(field, index), sample_number(index));
}

uint64_t count_active(const SparseField& field) {
  const auto counts = map_runs(field.bricks.size(), 1024, [&](size_t begin, size_t end) {
    uint64_t count = 0;
    for (size_t i = begin; i < end; ++i) count += field.bricks[i].active.count();
    return count;
  });
  return std::accumulate(counts.begin(), counts.end(), uint64_t{0});
}

bool has_inside(const SparseField& field) {
  return !field.solid_blocks.empty() ||
         std::any_of(field.blocks.begin(), field.blocks.end(),
                     [](const Block& block) { return !block.inside.none(); }) ||
         std::any_of(field.bricks.begin(), field.bricks.end(),
                     [](const Brick& brick) { return !brick.inside.none(); });
}

ValueRange active_range(const SparseField& field) {
  const auto ranges = map_runs(field.bricks.size(), 256, [&](size_t begin, size_t end) {
    ValueRange range = {FLT_MAX, -FLT_MAX};
    for (size_t i = begin; i < end; ++i) {
      const Brick& brick = field.bricks[i];
      for (const float value : std::span(brick.values, brick.active.count())) {
        range = {lesser(value, range.low), greater(value, range.high)};
      }
    }
    return range;
  });
  ValueRange all = {FLT_MAX, -FLT_MAX};
  for (const ValueRange range : ranges) {
    all = {lesser(range.low, all.low), greater(range.high, all.high)};
  }
  return all.low > all.high ? ValueRange{0, 0} : all;
}

float band_limit(double band_voxels, double voxel_size) {
  const double width = band_voxels * voxel_size;
  if (width > FLT_MAX) return INFINITY;
  const auto nearest = static_cast<float>(width);
  return nearest < width ? std::nextafter(nearest, INFINITY) : nearest;
}

}  // namespace sdfbake
