#include "io/field/modules/blosc_module.hpp"

#include <blosc.h>

#include <utility>

namespace sdfbake {
namespace {

size_t unpack(std::string_view chunk, std::span<char> room) {
  size_t bytes = 0;
  const bool is_sound =
      blosc_cbuffer_validate(chunk.data(), chunk.size(), &bytes) == 0 && bytes <= room.size() &&
      std::cmp_equal(blosc_decompress_ctx(chunk.data(), room.data(), bytes, 1), bytes);
  return is_sound ? bytes : 0;
}

}  // namespace
}  // namespace sdfbake

extern "C" __attribute__((visibility("default")))
const sdfbake::BloscModule sdfbake_blosc_module = {SDFBAKE_VERSION, sdfbake::unpack};
