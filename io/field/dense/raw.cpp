// Bare samples, x fastest, described by a sidecar.
#include "core/support/text.hpp"
#include "io/field/dense/dense_read.hpp"
#include "io/field/dense/dense_write.hpp"

namespace sdfbake {
namespace {

void write_raw(const OutputFile& file, const WriteRequest& request) {
  write_dense(file, {}, request.field, element_of(request), kXFastest);
}

Element element_named(const std::string& dtype, const InputFile& file) {
  if (dtype == "float32" || dtype == "<f4" || dtype.empty()) return Element::kFloat32;
  if (dtype == "float16" || dtype == "<f2") return Element::kFloat16;
  if (dtype == "float64" || dtype == "<f8") return Element::kFloat64;
  file.fail("its sidecar's dtype is " + excerpt(dtype), "convert it to float32");
}

FileContent read_raw(const ReadRequest& request) {
  const Sidecar& sidecar = required_sidecar(request);
  return read_dense(request.file, sidecar.record, [&](const InputFile& file, Channel channel) {
    return DenseArray{sidecar.record.layout.grid.dims(), channel == Channel::kFaces
                                                             ? Element::kInt32
                                                             : element_named(sidecar.dtype, file)};
  });
}

}  // namespace

const FormatRow kRawFormat = {.id = FieldFormat::kRaw,
                              .name = "raw",
                              .is_dense = true,
                              .has_sidecar = true,
                              .has_half = true,
                              .faces = FacesIn::kCompanion,
                              .check = nullptr,
                              .estimate_bytes = estimate_dense_bytes,
                              .write = write_raw,
                              .read_record = nullptr,
                              .read = read_raw};

}  // namespace sdfbake
