// An OpenEXR image with one channel, R. The z slices are its tiles, from the top left and row by
// row, and y runs down each. OpenEXR itself is in modules/, so that other runs do not load it.
#include <fmt/core.h>

#include <algorithm>

#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "io/field/modules/exr_module.hpp"
#include "io/field/texture/texture.hpp"
#include "io/helper/module.hpp"

namespace sdfbake {
namespace {

// OpenEXR counts the bytes of a block of rows, and twice the height, in an int.
constexpr int64_t kWidestImage = int64_t{1} << 24;
constexpr int64_t kTallestImage = (int64_t{1} << 30) - 2;

const ExrModule& openexr() {
  static const void* module = load_module({SDFBAKE_EXR_MODULE, kExrModuleSymbol, "EXR files"});
  return *static_cast<const ExrModule*>(module);
}

ExrImage image_of(Index3 dims, int64_t tiles, bool is_half) {
  return {dims.x * tiles, dims.y * ((dims.z + tiles - 1) / tiles), is_half};
}

void check_exr(const FieldLayout& layout, const Storage& storage, Warnings& /*warnings*/) {
  check_sides(layout.grid, storage, kWidestImage);
  const ExrImage image = image_of(layout.grid.dims(), storage.tiles, storage.half);
  if (image.width > kWidestImage || image.height > kTallestImage) {
    throw Error(Fault::kInput, {},
                fmt::format("the exr format holds {} x {} pixels, and the image would have {} x {}",
                            kWidestImage, kTallestImage, image.width, image.height),
                "use other --tiles, or a smaller grid");
  }
  openexr();
}

double estimate_exr_bytes(const Plan& plan, const Storage& storage) {
  constexpr int kRowBytes = 16;  // its place in the table, its number and its size
  const ExrImage image = image_of(plan.layout.grid.dims(), storage.tiles, storage.half);
  return static_cast<double>(image.height) *
         static_cast<double>(image.width * (image.is_half ? 2 : 4) + kRowBytes);
}

template <class T>
std::string_view bytes_in(const Buffer<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

void write_exr(const OutputFile& file, const WriteRequest& request) {
  constexpr int64_t kStripPixels = 1 << 17;
  constexpr size_t kGrainPixels = 1 << 14;
  const SparseField& field = request.field;
  const Index3 dims = field.grid.dims();
  const int64_t tiles = request.storage.tiles;
  const ExrImage image = image_of(dims, tiles, field.is_half);
  Buffer<float> values;
  Buffer<uint16_t> halves;
  const auto next_rows = [&](int64_t first_row) {
    check_cancelled();
    report_progress("writing", static_cast<double>(first_row) / static_cast<double>(image.height));
    const int64_t rows = std::min(image.height - first_row, 1 + kStripPixels / image.width);
    values.resize(rows * image.width);
    // Tiles past the last slice lie beyond the box, where all is outside.
    parallel_for(rows * tiles, 1 + kGrainPixels / dims.x, [&](size_t i) {
      const int64_t row = first_row + static_cast<int64_t>(i) / tiles;
      const Index3 start = {0, row % dims.y,
                            row / dims.y * tiles + static_cast<int64_t>(i) % tiles};
      copy_x_row(field, field.grid.box.low + start, std::span(values).subspan(i * dims.x, dims.x));
    });
    if (!image.is_half) return bytes_in(values);
    halves.resize(values.size());
    parallel_for(values.size(), kGrainPixels, [&](size_t i) { halves[i] = to_half(values[i]); });
    return bytes_in(halves);
  };
  openexr().write(image, request.storage.compression == Compression::kZip, next_rows,
                  [&](uint64_t offset, std::string_view bytes) { file.write_at(offset, bytes); });
}

// The tiles in a row follow from the image's width.
void check_image(const ExrImage& image, Index3 dims, const InputFile& file) {
  const bool has_tiles = dims.x > 0 && dims.x <= image.width && image.width % dims.x == 0 &&
                         dims.y <= image.height && dims.z / image.width <= image.height;
  if (!has_tiles || image.height != image_of(dims, image.width / dims.x, false).height) {
    file.fail(fmt::format("its {} x {} pixels are not the slices of the {} samples in its sidecar",
                          image.width, image.height, dims_text(dims)));
  }
  constexpr uint64_t kMostPixelsInAByte = 1 << 14;
  if (static_cast<uint64_t>(image.width * image.height) / kMostPixelsInAByte > file.size()) {
    file.fail("the file is truncated: it is too short for its pixels");
  }
}

SparseField read_slices(const InputFile& file, const FieldLayout& layout) {
  const Index3 dims = layout.grid.dims();
  const ExrReader reader = openexr().open(
      [&](uint64_t offset, char* into, size_t bytes) { file.read_at(offset, into, bytes); },
      [&](const ExrImage& image) { check_image(image, dims, file); });
  const int64_t width = reader.image.width;
  const int64_t tiles = width / dims.x;
  Buffer<float> row_of_tiles(width * dims.y);
  int64_t z = 0;
  SparseField field =
      read_planes(layout, kXFastest, [&](std::span<float> values, std::span<int32_t> /*faces*/) {
        for (float* out = values.data(); out < values.data() + values.size(); ++z) {
          check_cancelled();
          if (z % tiles == 0) reader.read_rows(z / tiles * dims.y, dims.y, row_of_tiles.data());
          for (int64_t y = 0; y < dims.y; ++y) {
            out = std::copy_n(&row_of_tiles[y * width + z % tiles * dims.x], dims.x, out);
          }
        }
      });
  field.is_half |= reader.image.is_half;
  return field;
}

FileContent read_exr(const ReadRequest& request) {
  const InputFile& file = request.file;
  file.require_magic("v/1\x01", "an OpenEXR image");
  const FieldRecord& record = texture_sidecar(request).record;
  try {
    return {read_slices(file, record.layout), {}, record};
  } catch (const Error&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    // OpenEXR names the stream first, which has no name here.
    const std::string_view said = error.what();
    const size_t name = said.rfind("\"\". ");
    file.fail("it is damaged, or holds no distances: " +
              excerpt(name == std::string_view::npos ? said : said.substr(name + 4)));
  }
}

}  // namespace

const FormatRow kExrFormat = {.id = FieldFormat::kExr,
                              .name = "exr",
                              .is_dense = true,
                              .has_sidecar = true,
                              .has_half = true,
                              .faces = FacesIn::kNowhere,
                              .is_texture = true,
                              .check = check_exr,
                              .estimate_bytes = estimate_exr_bytes,
                              .write = write_exr,
                              .read_record = nullptr,
                              .read = read_exr};

}  // namespace sdfbake
