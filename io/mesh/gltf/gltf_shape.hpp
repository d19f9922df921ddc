// The triangles of one glTF mesh, before a node places them.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "io/mesh/gltf/affine.hpp"
#include "io/mesh/gltf/gltf_accessor.hpp"
#include "io/mesh/mesh_builder.hpp"

namespace sdfbake::mesh_io {

// Checks each accessor once, however many use it.
class GltfAccessors {
 public:
  explicit GltfAccessors(const GltfFile& file) : file_(file) {}
  const GltfAccessor& get(const GltfValue& index, std::string_view type);

 private:
  const GltfFile& file_;
  std::map<std::pair<uint64_t, std::string_view>, GltfAccessor> known_;
};

class GltfShape {
 public:
  // `weights` are those of the morph targets.
  GltfShape(const Input& input, GltfAccessors& accessors, const GltfValue& mesh,
            const GltfValue& weights);

  const Counts& counts() const { return counts_; }

  // Writes a copy to the part of the mesh that follows `before`.
  void place(const Input& input, const Affine& transform, const Counts& before,
             TriangleMesh& mesh) const;

 private:
  enum class Mode : uint64_t { kTriangles = 4, kStrip = 5, kFan = 6 };

  struct Morph {
    const GltfAccessor* offsets;
    double weight;
  };
  struct Points {
    const GltfAccessor* positions;
    std::vector<Morph> morphs;
    uint64_t first;
  };
  struct Primitive {
    Mode mode;
    const GltfAccessor* indices;  // null if the points come in order
    uint64_t first_point, point_count;
    uint64_t first_triangle, triangle_count;

    uint32_t point(const Input& input, uint64_t corner) const;
    Triangle triangle(const Input& input, uint64_t i) const;
  };

  static std::vector<Morph> morphs_of(GltfAccessors& accessors, const GltfValue& primitive,
                                      const GltfValue& weights, uint64_t point_count);
  void add_triangles(const Input& input, Primitive primitive);

  std::vector<Points> points_;
  std::vector<Primitive> primitives_;
  Counts counts_;
};

}  // namespace sdfbake::mesh_io
