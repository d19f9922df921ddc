#include "io/mesh/helper/decompress.hpp"

#include <draco/attributes/attribute_quantization_transform.h>
#include <draco/compression/decode.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include <array>

#include "io/mesh/helper/messages.hpp"
#include "io/mesh/input.hpp"
#include "io/mesh/parsing/binary.hpp"

namespace sdfbake::mesh_io {
namespace {

template <class T>
T take(std::string_view& bytes) {
  const T value = load<T>(begin_of(bytes), std::endian::native);
  bytes.remove_prefix(sizeof(T));
  return value;
}

template <class T>
void append(Buffer<char>& bytes, T value) {
  const auto* first = reinterpret_cast<const char*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof value);
}

// Draco's own formula. Its builds for Arm fuse the product and the sum, and so get other bits.
float dequantized(const draco::AttributeQuantizationTransform& steps, int axis, double value) {
  const auto count = static_cast<float>((1U << steps.quantization_bits()) - 1);
  return static_cast<float>(value) * (steps.range() / count) + steps.min_value(axis);
}

void append_attribute(Buffer<char>& bytes, draco::Mesh& mesh, DracoAttribute wanted) {
  const int index = mesh.GetAttributeIdByUniqueId(wanted.id);
  if (index < 0 || mesh.attribute(index)->num_components() != wanted.components) {
    refuse({}, fmt::format("the Draco data has no attribute {} of {} components", wanted.id,
                           wanted.components));
  }
  draco::PointAttribute& attribute = *mesh.attribute(index);
  attribute.set_normalized(false);  // that is for the accessor to say
  draco::AttributeQuantizationTransform steps;
  const bool is_quantized = steps.InitFromAttribute(attribute);
  for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
    std::array<double, 4> values = {};
    if (!attribute.ConvertValue(attribute.mapped_index(point), values.data())) {
      refuse({}, "the Draco data is damaged: an attribute cannot be read", kCopyAgain);
    }
    for (int i = 0; i < attribute.num_components(); ++i)
      append<double>(bytes, is_quantized ? dequantized(steps, i, values.at(i)) : values.at(i));
  }
}

// The decoders only assert these.
bool is_sound(const MeshoptRequest& request) {
  using enum MeshoptRequest::Filter;
  const uint64_t stride = request.stride;
  if (request.mode != MeshoptRequest::Mode::kAttributes) {
    return (stride == 2 || stride == 4) && request.filter == kNone &&
           (request.mode == MeshoptRequest::Mode::kIndices || request.count % 3 == 0);
  }
  return stride > 0 && stride <= 256 && stride % 4 == 0 &&
         (request.filter != kOctahedral || stride <= 8) &&
         (request.filter != kQuaternion || stride == 8);
}

}  // namespace

Buffer<char> decode_draco(std::string_view request) {
  std::vector<DracoAttribute> attributes(take<DracoRequest>(request).attribute_count);
  for (DracoAttribute& attribute : attributes) attribute = take<DracoAttribute>(request);
  draco::DecoderBuffer source;
  source.Init(begin_of(request), request.size());
  draco::Decoder decoder;
  decoder.SetSkipAttributeTransform(draco::GeometryAttribute::POSITION);
  decoder.SetSkipAttributeTransform(draco::GeometryAttribute::GENERIC);  // a skin's weights
  const auto decoded = decoder.DecodeMeshFromBuffer(&source);
  if (!decoded.ok()) {
    refuse({}, "the Draco data is damaged: " + excerpt(decoded.status().error_msg()), kCopyAgain);
  }
  draco::Mesh& mesh = *decoded.value();
  Buffer<char> bytes;
  append<uint32_t>(bytes, mesh.num_points());
  append<uint32_t>(bytes, 3 * mesh.num_faces());
  for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
    for (const draco::PointIndex& corner : mesh.face(face)) append<uint32_t>(bytes, corner.value());
  }
  for (const DracoAttribute attribute : attributes) append_attribute(bytes, mesh, attribute);
  return bytes;
}

Buffer<char> decode_meshopt(std::string_view request) {
  constexpr uint64_t kBestRatio = 2048;
  const auto wanted = take<MeshoptRequest>(request);
  const auto [count, stride, mode, filter] = wanted;
  if (!is_sound(wanted) || count * stride > kBestRatio * request.size()) {
    refuse({}, "the meshopt data's count, stride, mode and filter do not go together");
  }
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  constexpr std::array<Decoder, 3> kDecoders = {
      meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
  constexpr std::array kFilters = {meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                   meshopt_decodeFilterExp};
  Buffer<char> bytes(count * stride);
  const auto* source = reinterpret_cast<const unsigned char*>(begin_of(request));
  if (kDecoders.at(static_cast<size_t>(mode))(bytes.data(), count, stride, source,
                                              request.size()) != 0) {
    refuse({},
           fmt::format("the meshopt data is damaged, or too new for meshoptimizer {}.{}",
                       MESHOPTIMIZER_VERSION / 1000, MESHOPTIMIZER_VERSION % 1000 / 10),
           "export it again, with EXT_meshopt_compression or without compression");
  }
  if (filter != MeshoptRequest::Filter::kNone) {
    kFilters.at(static_cast<size_t>(filter) - 1)(bytes.data(), count, stride);
  }
  return bytes;
}

}  // namespace sdfbake::mesh_io
