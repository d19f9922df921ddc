#include "io/picture/png.hpp"

#include <png.h>

#include "core/os/output_file.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

void write_png(const std::filesystem::path& path, const Picture& picture) {
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = picture.width();
  image.height = picture.height();
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  Buffer<char> bytes(size);
  // With room for the worst case, memory is all that it can lack.
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels().data(), 0,
                                nullptr) == 0) {
    throw std::bad_alloc();
  }
  write_whole_file(path, {bytes.data(), size});
}

}  // namespace sdfbake
