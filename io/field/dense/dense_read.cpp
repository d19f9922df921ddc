#include "io/field/dense/dense_read.hpp"

#include <fmt/core.h>

#include <array>
#include <cfloat>

#include "core/field/field_builder.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "io/field/dense/sample_stream.hpp"

namespace sdfbake {
namespace {

// The part of the box that lies in one layer of bricks, in the file's order.
struct Slab {
  IndexBox box;
  AxisOrder order;
  Buffer<float> values;
  Buffer<int32_t> faces;

  // Calls visit(index, position in the slab) for each of the slab's samples in a brick.
  template <class Visit>
  void for_each_in(Index3 brick, Visit visit) const {
    const IndexBox part = box.within(cell_at(brick, kBrickSide));
    const Index3 dims = box.high - box.low + 1;
    const bool x_fastest = order.fast == 0;
    for (int64_t slow = part.low[order.slow]; slow <= part.high[order.slow]; ++slow) {
      for (int64_t y = part.low.y; y <= part.high.y; ++y) {
        const int64_t row = (slow - box.low[order.slow]) * dims.y + y - box.low.y;
        const int64_t start = row * dims[order.fast] - box.low[order.fast];
        for (int64_t fast = part.low[order.fast]; fast <= part.high[order.fast]; ++fast) {
          visit(x_fastest ? Index3{fast, y, slow} : Index3{slow, y, fast}, start + fast);
        }
      }
    }
  }
};

// The values that inactive samples hold; NaN, which equals nothing, on a side with no band.
struct InactiveValues {
  float inside, outside;

  explicit InactiveValues(const FieldLayout& layout)
      : inside(layout.band.inside_voxels == kNoLimit ? NAN : -layout.inside_limit),
        outside(layout.band.outside_voxels == kNoLimit ? NAN : layout.outside_limit) {}
};

void add_brick(const Slab& slab, Index3 first, InactiveValues inactive, FieldBuilder& builder) {
  BrickMask active = {};
  std::array<float, kBrickSamples> values = {};
  std::array<int32_t, kBrickSamples> faces = {};
  slab.for_each_in(first, [&](Index3 index, int64_t at) {
    const int n = sample_number(index);
    values[n] = slab.values[at];
    active.set(n, values[n] != inactive.inside && values[n] != inactive.outside);
    if (!slab.faces.empty()) faces[n] = slab.faces[at];
  });
  builder.add_brick(first, active, values, faces);
}

void add_slab(const Slab& slab, InactiveValues inactive, FieldBuilder& builder) {
  const Index3 first = cell_start(slab.box.low, kBrickSide);
  const Index3 span = slab.box.high - first;
  const int64_t per_row = span[slab.order.fast] / kBrickSide + 1;
  const auto place = [&](int64_t i) {
    Index3 brick = first;
    brick[slab.order.fast] += i % per_row * kBrickSide;
    brick.y += i / per_row * kBrickSide;
    return brick;
  };

  // Most bricks hold nothing, and finding that out is most of the work.
  enum class Kind : uint8_t { kOutside, kInside, kMixed };
  std::vector<Kind> kinds(per_row * (span.y / kBrickSide + 1));
  parallel_for(kinds.size(), 256, [&](size_t i) {
    int inside = 0;
    int not_outside = 0;
    slab.for_each_in(place(i), [&](Index3 /*index*/, int64_t at) {
      inside += slab.values[at] == inactive.inside ? 1 : 0;
      not_outside += slab.values[at] != inactive.outside ? 1 : 0;
    });
    if (not_outside > 0) kinds[i] = inside == kBrickSamples ? Kind::kInside : Kind::kMixed;
  });
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i] == Kind::kInside) builder.add_inside_brick(place(i));
    if (kinds[i] == Kind::kMixed) add_brick(slab, place(i), inactive, builder);
  }
}

DenseArray checked_array(const InputFile& file, Channel channel, const Grid& grid,
                         const DescribeArray& describe) {
  const DenseArray array = describe(file, channel);
  if ((array.element == Element::kInt32) != (channel == Channel::kFaces)) {
    file.fail(channel == Channel::kFaces ? "closest faces must be 32-bit integers"
                                         : "it holds integers, not distances",
              "name the field itself, and keep its files together");
  }
  if (array.dims != grid.dims()) {
    file.fail(fmt::format("it has {} samples, but its description says {}", dims_text(array.dims),
                          dims_text(grid.dims())));
  }
  return array;
}

// Where no record gives the limits, they are as a bake with no band would set them.
void set_open_limits(SparseField& field) {
  if (field.inside_limit > 0 && field.outside_limit > 0) return;
  float limit = band_limit(3, field.grid.voxel_size);
  for (const Brick& brick : field.bricks) {
    for (const float value : std::span(brick.values, brick.active.count())) {
      if (std::abs(value) <= FLT_MAX) limit = greater(limit, std::abs(value));
    }
  }
  if (field.inside_limit == 0) field.inside_limit = limit;
  if (field.outside_limit == 0) field.outside_limit = limit;
}

}  // namespace

SparseField read_planes(const FieldLayout& layout, AxisOrder order, const ReadPlanes& read) {
  FieldBuilder builder(layout);
  const IndexBox box = layout.grid.box;
  const int slow = order.slow;
  Slab slab = {box, order, {}, {}};
  for (int64_t plane = box.low[slow]; plane <= box.high[slow]; plane = slab.box.high[slow] + 1) {
    slab.box.low[slow] = plane;
    slab.box.high[slow] = std::min(plane | (kBrickSide - 1), box.high[slow]);
    const Index3 dims = slab.box.high - slab.box.low + 1;
    slab.values.resize(dims.x * dims.y * dims.z);
    if (layout.has_faces) slab.faces.resize(slab.values.size());
    read(slab.values, slab.faces);
    add_slab(slab, InactiveValues(layout), builder);
  }
  SparseField field = std::move(builder).finish();
  set_open_limits(field);
  return field;
}

FileContent read_dense(const InputFile& file, const FieldRecord& record,
                       const DescribeArray& describe) {
  const FieldLayout& layout = record.layout;
  const DenseArray array = checked_array(file, Channel::kValues, layout.grid, describe);
  SampleStream values(file, array);

  std::optional<InputFile> faces_file;
  std::optional<SampleStream> faces;
  if (layout.has_faces) {
    const std::filesystem::path companion = faces_path(file.path());
    if (std::error_code unknown; !std::filesystem::exists(companion, unknown) && !unknown) {
      file.fail(fmt::format("its closest faces, {}, are missing", companion.filename().string()),
                "move and rename a field's files together, or bake it again");
    }
    faces_file.emplace(companion);
    const DenseArray other = checked_array(*faces_file, Channel::kFaces, layout.grid, describe);
    if (other.order.fast != array.order.fast) faces_file->fail("its order is not the field's");
    faces.emplace(*faces_file, other);
  }

  const auto read = [&](std::span<float> next_values, std::span<int32_t> next_faces) {
    values.read(next_values);
    if (faces) faces->read(next_faces);
  };
  FileContent content = {read_planes(layout, array.order, read), {}, record};
  values.finish();
  if (faces) faces->finish();

  content.field.is_half |= array.element == Element::kFloat16;
  if (is_snorm(array.element)) {
    content.integers = {8 * static_cast<int>(bytes_of(array.element)), array.value_scale};
  }
  return content;
}

FieldRecord foreign_record(const Grid& grid) { return {{grid, {kNoLimit, kNoLimit}}, {}, {}, 0}; }

bool same_samples(const Grid& header, const Grid& recorded) {
  return header.voxel_size == recorded.voxel_size && header.dims() == recorded.dims() &&
         header.origin_world == recorded.position(recorded.box.low);
}

const Sidecar& required_sidecar(const ReadRequest& request) {
  if (request.sidecar == nullptr) {
    request.file.fail(fmt::format("its sidecar, {}, is missing",
                                  sidecar_path(request.file.path()).filename().string()),
                      "keep the two files together, or bake it again");
  }
  return *request.sidecar;
}

}  // namespace sdfbake
