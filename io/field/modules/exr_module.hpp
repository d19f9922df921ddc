// Between sdfbake and the module that links OpenEXR, which is loaded when an EXR file turns up.
// The module throws OpenEXR's exceptions, and passes on whatever a callback throws.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace sdfbake {

struct ExrImage {
  int64_t width, height;
  bool is_half;
};

// An image with one channel of distances.
struct ExrReader {
  ExrImage image;
  // Rows are counted from the top.
  std::function<void(int64_t first_row, int64_t rows, float* values)> read_rows;
};

struct ExrModule {
  using ReadAt = std::function<void(uint64_t offset, char* into, size_t bytes)>;
  using WriteAt = std::function<void(uint64_t offset, std::string_view bytes)>;
  // Returns one or more whole rows from this one on, as the image's type.
  using NextRows = std::function<std::string_view(int64_t first_row)>;

  const char* version;  // of sdfbake
  // `check` sees the image before anything of its size is allocated.
  ExrReader (*open)(const ReadAt& read_at, const std::function<void(const ExrImage&)>& check);
  void (*write)(const ExrImage& image, bool zip, const NextRows& next_rows,
                const WriteAt& write_at);
};

// The name of the module's ExrModule.
constexpr const char* kExrModuleSymbol = "sdfbake_exr_module";

}  // namespace sdfbake
