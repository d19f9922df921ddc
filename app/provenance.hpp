// What an output records of how it was made, which is what --skip-unchanged compares.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/options/values.hpp"
#include "core/plan/options.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

inline constexpr auto kCompressions = std::to_array<Named<Compression>>({
    {"blosc", Compression::kBlosc},
    {"zip", Compression::kZip},
    {"none", Compression::kNone},
});

// 32 hexadecimal digits, whatever the thread count.
std::string hash_bytes(std::string_view bytes);

// The options that change the output, in one spelling: in a fixed order, without those that say
// what is the default anyway, and with the grid of --like in place of its path.
std::string canonical_options(const BakeOptions& options, const Storage& storage);

}  // namespace sdfbake
