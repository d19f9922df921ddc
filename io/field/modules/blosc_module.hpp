// Between sdfbake and the module that links Blosc, which is loaded when such values are first read.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace sdfbake {

struct BloscModule {
  const char* version;  // of sdfbake
  // Returns the size of what it unpacked, or 0 if the chunk is damaged or does not fit.
  size_t (*unpack)(std::string_view chunk, std::span<char> room);
};

// The name of the module's BloscModule.
constexpr const char* kBloscModuleSymbol = "sdfbake_blosc_module";

}  // namespace sdfbake
