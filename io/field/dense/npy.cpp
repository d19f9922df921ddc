// NumPy's array file: a Python dictionary as the header, then the samples. We write C order, in
// which the last index, z, runs fastest.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/support/text.hpp"
#include "io/field/dense/dense_read.hpp"
#include "io/field/dense/dense_write.hpp"

namespace sdfbake {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
// In the order of Element.
constexpr std::array<std::string_view, 4> kTypeCodes = {"f2", "f4", "f8", "i4"};

void write_npy(const OutputFile& file, const WriteRequest& request) {
  const Element element = element_of(request);
  const Index3 dims = request.field.grid.dims();
  const std::string dictionary =
      fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
                  kTypeCodes[static_cast<int>(element)], dims.x, dims.y, dims.z);
  // Version 1.0, and a length that brings the whole header to 128 bytes.
  constexpr char kLength = 118;
  const std::string header =
      fmt::format("{}\1{}{}{}{:<{}}\n", kMagic, '\0', kLength, '\0', dictionary, kLength - 1);
  write_dense(file, header, request.field, element, kZFastest);
}

// What follows a key, in a dictionary without blanks.
std::string_view after_key(std::string_view dictionary, const char* key, const InputFile& file) {
  const std::string quoted = fmt::format("'{}':", key);
  const size_t at = dictionary.find(quoted);
  if (at == std::string_view::npos) file.fail(fmt::format("its header has no '{}'", key));
  return dictionary.substr(at + quoted.size());
}

Index3 parse_shape(std::string_view text, const InputFile& file) {
  const std::string_view shape = text.substr(0, text.find(')'));
  const auto refuse = [&] {
    file.fail(
        fmt::format("its shape is {}, not three axes", excerpt(text.substr(0, shape.size() + 1))),
        "save an array indexed [x, y, z]");
  };
  Index3 dims = {};
  const char* at = shape.data();
  const char* end = at + shape.size();
  for (int axis = 0; axis < 3; ++axis) {
    if (at == end || *at != (axis == 0 ? '(' : ',')) refuse();
    const auto parsed = std::from_chars(at + 1, end, dims[axis]);
    if (parsed.ec != std::errc()) refuse();
    at = parsed.ptr;
  }
  if (end - at > 1) refuse();
  return dims;
}

DenseArray describe_npy(const InputFile& file, Channel /*channel*/) {
  file.require_magic(kMagic, "a NumPy array");
  FileCursor cursor = {file, kMagic.size()};
  const bool short_length = cursor.get<std::array<char, 2>>()[0] == 1;
  std::string dictionary =
      cursor.text(short_length ? cursor.get<uint16_t>() : cursor.get<uint32_t>());
  std::erase(dictionary, ' ');
  std::replace(dictionary.begin(), dictionary.end(), '"', '\'');

  const std::string_view rest = after_key(dictionary, "descr", file);
  const std::string_view type = rest.substr(0, rest.find(','));  // such as '<f4'
  const auto code = type.size() == 5
                        ? std::find(kTypeCodes.begin(), kTypeCodes.end(), type.substr(2, 2))
                        : kTypeCodes.end();
  if (code == kTypeCodes.end()) {
    file.fail("its elements are of type " + excerpt(type), "save it as float32");
  }
  const bool fortran = after_key(dictionary, "fortran_order", file).starts_with("True");
  return {.dims = parse_shape(after_key(dictionary, "shape", file), file),
          .element = static_cast<Element>(code - kTypeCodes.begin()),
          .offset = cursor.offset,
          .order = fortran ? kXFastest : kZFastest,
          .big_endian = type[1] == '>'};
}

FileContent read_npy(const ReadRequest& request) {
  request.file.require_magic(kMagic, "a NumPy array");
  return read_dense(request.file, required_sidecar(request).record, describe_npy);
}

}  // namespace

const FormatRow kNpyFormat = {.id = FieldFormat::kNpy,
                              .name = "npy",
                              .is_dense = true,
                              .has_sidecar = true,
                              .has_half = true,
                              .faces = FacesIn::kCompanion,
                              .check = nullptr,
                              .estimate_bytes = estimate_dense_bytes,
                              .write = write_npy,
                              .read_record = nullptr,
                              .read = read_npy};

}  // namespace sdfbake
