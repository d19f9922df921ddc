#include "io/mesh/gltf/gltf_shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sdfbake::mesh_io {
namespace {

constexpr size_t kRun = size_t{1} << 14;

}  // namespace

const GltfAccessor& GltfAccessors::get(const GltfValue& index, std::string_view type) {
  const GltfValue accessor = file_.root.member("accessors").at(index.whole());
  return known_.try_emplace({index.whole(), type}, file_, accessor, type).first->second;
}

GltfShape::GltfShape(const Input& input, GltfAccessors& accessors, const GltfValue& mesh,
                     const GltfValue& weights) {
  // A mesh of many materials often has one list of points for all its primitives.
  std::map<const GltfAccessor*, uint64_t> shared_points;
  const GltfValue primitives = mesh.member("primitives");
  for (size_t i = 0; i < primitives.size(); ++i) {
    const GltfValue primitive = primitives.at(i);
    const GltfValue position = primitive.member("attributes").member("POSITION");
    const auto mode = static_cast<Mode>(primitive.member("mode").whole_or(4));
    if (mode > Mode::kFan) primitive.refuse("has a mode that glTF does not define");
    if (mode < Mode::kTriangles || !position) continue;

    const GltfAccessor& positions = accessors.get(position, "VEC3");
    constexpr const char* kDraco = "KHR_draco_mesh_compression";
    if (primitive.member("extensions").member(kDraco) && !positions.has_view()) {
      check_required_extension(kDraco);
    }
    std::vector<Morph> morphs = morphs_of(accessors, primitive, weights, positions.count());
    uint64_t first = counts_.points;
    if (morphs.empty()) first = shared_points.try_emplace(&positions, first).first->second;
    if (first == counts_.points) {
      points_.push_back({&positions, std::move(morphs), first});
      counts_.add({.points = positions.count()});
    }

    const GltfValue index = primitive.member("indices");
    const GltfAccessor* indices = index ? &accessors.get(index, "SCALAR") : nullptr;
    if (indices != nullptr && !indices->holds_indices()) index.refuse("are not unsigned integers");
    add_triangles(input, {mode, indices, first, positions.count(), counts_.triangles, 0});
  }
}

std::vector<GltfShape::Morph> GltfShape::morphs_of(GltfAccessors& accessors,
                                                   const GltfValue& primitive,
                                                   const GltfValue& weights, uint64_t point_count) {
  std::vector<Morph> morphs;
  const GltfValue targets = primitive.member("targets");
  for (size_t i = 0; i < std::min(targets.size(), weights.size()); ++i) {
    const double weight = weights.at(i).number();
    const GltfValue offsets = targets.at(i).member("POSITION");
    if (weight == 0 || !offsets) continue;
    morphs.push_back({&accessors.get(offsets, "VEC3"), weight});
    if (morphs.back().offsets->count() != point_count) offsets.refuse("has the wrong count");
  }
  return morphs;
}

void GltfShape::add_triangles(const Input& input, Primitive primitive) {
  const uint64_t corners =
      primitive.indices != nullptr ? primitive.indices->count() : primitive.point_count;
  const bool separate = primitive.mode == Mode::kTriangles;
  if ((separate || corners < 3) && corners % 3 != 0) warn_of_short_face(input, {});
  primitive.triangle_count = separate || corners < 3 ? corners / 3 : corners - 2;
  if (primitive.triangle_count == 0) return;
  primitives_.push_back(primitive);
  counts_.add({.faces = primitive.triangle_count, .triangles = primitive.triangle_count});
}

uint32_t GltfShape::Primitive::point(const Input& input, uint64_t corner) const {
  if (indices == nullptr) return static_cast<uint32_t>(corner);
  const auto index = static_cast<uint32_t>(indices->component(indices->find(corner), 0));
  if (index >= point_count) {
    refuse(input.place(indices->place_of(corner)),
           fmt::format("index out of range: a face uses vertex {}, but its primitive has {}, "
                       "numbered from 0",
                       index, point_count));
  }
  return index;
}

Triangle GltfShape::Primitive::triangle(const Input& input, uint64_t i) const {
  const auto of = [&](uint64_t a, uint64_t b, uint64_t c) {
    return Triangle{point(input, a), point(input, b), point(input, c)};
  };
  if (mode == Mode::kTriangles) return of(3 * i, 3 * i + 1, 3 * i + 2);
  return mode == Mode::kFan ? of(i + 1, i + 2, 0) : of(i, i + 1 + i % 2, i + 2 - i % 2);
}

void GltfShape::place(const Input& input, const Affine& transform, const Counts& before,
                      TriangleMesh& mesh) const {
  for (const Points& points : points_) {
    Vec3d* out = mesh.points.data() + before.points + points.first;
    parallel_for(points.positions->count(), kRun, [&](size_t i) {
      Vec3d point = points.positions->vector(i);
      for (const Morph& morph : points.morphs)
        point = point + morph.offsets->vector(i) * morph.weight;
      out[i] = checked_point(input, points.positions->place_of(i), transform(point));
    });
  }
  // Mirroring would turn the faces inward.
  const bool reverse = transform.mirrors();
  for (const Primitive& primitive : primitives_) {
    Triangle* out = mesh.triangles.data() + before.triangles + primitive.first_triangle;
    const auto base = static_cast<uint32_t>(before.points + primitive.first_point);
    for_each_item(input, primitive.triangle_count, kRun, [&](size_t i) {
      const Triangle own = primitive.triangle(input, i);
      const Triangle placed{base + own.a, base + own.b, base + own.c};
      out[i] = reverse ? placed.reversed() : placed;
    });
  }
}

}  // namespace sdfbake::mesh_io
