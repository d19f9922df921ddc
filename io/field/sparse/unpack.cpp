#include "io/field/sparse/unpack.hpp"

#include <zlib.h>

#include "io/field/modules/blosc_module.hpp"
#include "io/helper/module.hpp"

namespace sdfbake {

size_t unpack_blosc(std::string_view chunk, std::span<char> room) {
  static const auto* blosc = static_cast<const BloscModule*>(
      load_module({SDFBAKE_BLOSC_MODULE, kBloscModuleSymbol,
                   "VDB and NanoVDB files that are compressed with Blosc"}));
  return blosc->unpack(chunk, room);
}

size_t unpack_zip(std::string_view chunk, std::span<char> room) {
  uLongf bytes = room.size();
  const int result = uncompress(reinterpret_cast<Bytef*>(room.data()), &bytes,
                                reinterpret_cast<const Bytef*>(chunk.data()), chunk.size());
  return result == Z_OK ? bytes : 0;
}

}  // namespace sdfbake
