// The compression that VDB and NanoVDB files share.
#pragma once

#include <span>
#include <string_view>

namespace sdfbake {

// Both return the size of what they unpacked, or 0 if the chunk is damaged or does not fit.
size_t unpack_blosc(std::string_view chunk, std::span<char> room);
size_t unpack_zip(std::string_view chunk, std::span<char> room);

}  // namespace sdfbake
