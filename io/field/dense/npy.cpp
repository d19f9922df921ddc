// NumPy's array file: a Python dictionary as the header, then the samples. We write C order, in
// which the last index, z, runs fastest.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/support/text.hpp"
#include "io/field/dense/dense_read.hpp"
#include "io/field/dense/dense_write.hpp"
#include "io/file/npy_header.hpp"

namespace sdfbake {
namespace {

// In the order of Element.
constexpr std::array<std::string_view, 4> kTypeCodes = {"f2", "f4", "f8", "i4"};

void write_npy(const OutputFile& file, const WriteRequest& request) {
  const Element element = element_of(request);
  const std::string header =
      npy_header(kTypeCodes[static_cast<int>(element)], triple_of(request.field.grid.dims()));
  write_dense(file, header, request.field, element, kZFastest);
}

DenseArray describe_npy(const InputFile& file, Channel /*channel*/) {
  const NpyHeader header = read_npy_header(file);
  const auto* code = std::ranges::find(kTypeCodes, header.type);
  if (code == kTypeCodes.end()) {
    file.fail("its elements are of type " + excerpt(header.descr), "save it as float32");
  }
  const std::vector<int64_t> shape = header.shape.value_or(std::vector<int64_t>());
  if (shape.size() != 3) {
    file.fail(fmt::format("its shape is {}, not three axes", excerpt(header.shape_text)),
              "save an array indexed [x, y, z]");
  }
  return {.dims = {shape[0], shape[1], shape[2]},
          .element = static_cast<Element>(code - kTypeCodes.begin()),
          .offset = header.offset,
          .order = header.fortran_order ? kXFastest : kZFastest,
          .big_endian = header.big_endian};
}

FileContent read_npy(const ReadRequest& request) {
  request.file.require_magic(kNpyMagic, "a NumPy array");
  return read_dense(request.file, required_sidecar(request).record, describe_npy);
}

}  // namespace

const FormatRow kNpyFormat = {.id = FieldFormat::kNpy,
                              .name = "npy",
                              .is_dense = true,
                              .has_sidecar = true,
                              .has_half = true,
                              .faces = FacesIn::kCompanion,
                              .signature = kNpyMagic,
                              .check = nullptr,
                              .estimate_bytes = estimate_dense_bytes,
                              .write = write_npy,
                              .read_record = nullptr,
                              .read = read_npy};

}  // namespace sdfbake
