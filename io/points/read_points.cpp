#include "io/points/read_points.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/field/half.hpp"
#include "io/file/npy_header.hpp"
#include "io/mesh/parsing/binary.hpp"
#include "io/mesh/parsing/encoding.hpp"
#include "io/mesh/read_mesh.hpp"
#include "io/points/point_table.hpp"

namespace sdfbake {
namespace {

using mesh_io::load;
using mesh_io::refuse;

constexpr const char* kSaveAgain = "save an N x 3 array of numbers with numpy.save";

struct ElementType {
  char kind;
  size_t bytes;
  double (*read)(const char*, std::endian);
};

template <class T>
constexpr ElementType element(char kind) {
  return {kind, sizeof(T), [](const char* at, std::endian order) {
            return static_cast<double>(load<T>(at, order));
          }};
}

constexpr std::array kElementTypes = {ElementType{'f', 2,
                                                  [](const char* at, std::endian order) -> double {
                                                    return from_half(load<uint16_t>(at, order));
                                                  }},
                                      element<float>('f'),
                                      element<double>('f'),
                                      element<long double>('f'),
                                      element<int8_t>('i'),
                                      element<int16_t>('i'),
                                      element<int32_t>('i'),
                                      element<int64_t>('i'),
                                      element<uint8_t>('u'),
                                      element<uint16_t>('u'),
                                      element<uint32_t>('u'),
                                      element<uint64_t>('u')};

// A lone point may have just one axis.
size_t count_of_points(const NpyHeader& header) {
  const std::vector<int64_t> shape = header.shape.value_or(std::vector<int64_t>());
  if (shape == std::vector<int64_t>{3}) return 1;
  if (shape.size() == 2 && shape[0] >= 0 && shape[1] == 3) return shape[0];
  refuse({}, fmt::format("its shape is {}, not N x 3", excerpt(header.shape_text)),
         shape.size() == 2 && shape[0] == 3 ? "save its transpose" : kSaveAgain);
}

template <class T>
Buffer<Vec3<T>> read_elements(const InputFile& file, const NpyHeader& header, ElementType type,
                              size_t count) {
  constexpr size_t kRun = 1 << 13;
  const std::endian order = header.big_endian ? std::endian::big : std::endian::little;
  Buffer<Vec3<T>> points(count);
  Buffer<char> bytes(3 * kRun * type.bytes);
  for (size_t begin = 0; begin < count; begin += kRun) {
    const size_t run = std::min(kRun, count - begin);
    for (size_t third = 0; third < 3; ++third) {
      const size_t first = header.fortran_order ? third * count + begin : 3 * begin + third * run;
      file.read_at(header.offset + first * type.bytes, &bytes[third * run * type.bytes],
                   run * type.bytes);
    }
    for (size_t i = 0; i < run; ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const size_t at = header.fortran_order ? axis * run + i : 3 * i + axis;
        const double value = type.read(&bytes[at * type.bytes], order);
        if (!(std::abs(value) <= kFarthestCoordinate)) {
          refuse({}, fmt::format("row {}, counted from 0, has the coordinate {}", begin + i, value),
                 "correct the point or leave it out");
        }
        points[begin + i][axis] = static_cast<T>(value);
      }
    }
  }
  return points;
}

Points read_array(const InputFile& file) {
  const NpyHeader header = [&] {
    try {
      return read_npy_header(file);
    } catch (const Error& error) {
      refuse({}, error.cause(), kSaveAgain);
    }
  }();
  const auto* type = std::ranges::find(kElementTypes, header.type, [](const ElementType& each) {
    return fmt::format("{}{}", each.kind, each.bytes);
  });
  if (header.descr.starts_with('[')) refuse({}, "its elements are records", kSaveAgain);
  if (type == kElementTypes.end())
    refuse({}, "its elements are of type " + excerpt(header.descr), kSaveAgain);
  const size_t count = count_of_points(header);
  if (const uint64_t held = (file.size() - header.offset) / (3 * type->bytes); held < count) {
    refuse({}, fmt::format("the file is truncated: it holds {} of its {} points", held, count),
           "save or copy it again");
  }
  if (type->kind == 'f' && type->bytes <= sizeof(float))
    return read_elements<float>(file, header, *type, count);
  return read_elements<double>(file, header, *type, count);
}

Points read_any(const std::filesystem::path& path, Warnings& warnings) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown) || std::filesystem::is_other(path, unknown))
    refuse({}, "it is not a regular file", "name a .npy or .csv file of points");
  const InputFile file(path);
  const std::string start = file.start(4096);
  if (start.starts_with("PK\3\4")) {
    refuse({}, "it is a zip archive, such as an .npz or a spreadsheet",
           "save the points alone, as .npy or .csv");
  }
  if (start.starts_with(kNpyMagic) || is_word(path.extension().string(), ".npy"))
    return read_array(file);
  if (!start.empty() && mesh_io::text_head(start).empty())
    refuse({}, "it is neither text nor a NumPy array", "save the points as .npy or .csv");

  const Buffer<char> bytes = load_file(path);
  Buffer<Vec3d> points;
  mesh_io::read_text({{bytes.data(), bytes.size()}, warnings},
                     [&](const mesh_io::Input& text) { points = read_point_table(text); });
  return points;
}

}  // namespace

Points read_points(const std::filesystem::path& path, Warnings& warnings) {
  try {
    return read_any(path, warnings);
  } catch (const Error& error) {
    throw error.in_file(path.string());
  }
}

}  // namespace sdfbake
