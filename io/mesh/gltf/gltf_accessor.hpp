// A glTF accessor: an array of numbers or vectors in the binary chunk, read where it lies.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/geometry/vector.hpp"
#include "io/mesh/gltf/gltf_json.hpp"
#include "io/mesh/parsing/binary.hpp"

namespace sdfbake::mesh_io {

struct GltfFile {
  const Input& input;
  GltfValue root;
  std::string_view binary;
};

// Refuses a file that can only be read with this extension, unless sdfbake has no need of it.
void check_required_extension(std::string_view name);

class GltfAccessor {
 public:
  // Checks that it has the `type`, such as "VEC3", and that all of it lies in the binary chunk.
  GltfAccessor(const GltfFile& file, const GltfValue& accessor, std::string_view type);

  uint64_t count() const { return count_; }
  bool has_view() const { return stride_ > 0; }
  bool holds_indices() const { return scale_ == 0 && is_unsigned(scalar_); }

  // Where the item lies, sparse replacements included.
  const char* find(uint64_t index) const {
    const char* replaced = sparse_count_ > 0 ? find_sparse(index) : nullptr;
    return replaced != nullptr ? replaced : data_ + index * stride_;
  }
  // Where to point at the item in a message.
  const char* place_of(uint64_t index) const;

  double component(const char* item, size_t which) const {
    const double value = load_scalar(item + which * size_of(scalar_), scalar_);
    return scale_ == 0 ? value : greater(value / scale_, -1.0);
  }
  Vec3d vector(uint64_t index) const {
    const char* item = find(index);
    return {component(item, 0), component(item, 1), component(item, 2)};
  }

 private:
  static bool is_unsigned(Scalar type) {
    return type == Scalar::kUint8 || type == Scalar::kUint16 || type == Scalar::kUint32;
  }
  void read_sparse(const GltfFile& file, const GltfValue& sparse);
  uint64_t sparse_index(uint64_t position) const;
  const char* find_sparse(uint64_t index) const;

  uint64_t count_;
  Scalar scalar_;
  double scale_ = 0;  // of normalised integers
  size_t item_bytes_;
  const char* data_;
  size_t stride_ = 0;
  const char* file_start_;

  uint64_t sparse_count_ = 0;
  Scalar sparse_scalar_ = Scalar::kUint32;
  const char* sparse_indices_ = nullptr;
  const char* sparse_items_ = nullptr;
};

}  // namespace sdfbake::mesh_io
