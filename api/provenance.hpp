// What an output records of how it was made, which is what --skip-unchanged compares.
#pragma once

#include <string>
#include <string_view>

#include "api/options/recipe.hpp"

namespace sdfbake {

// 32 hexadecimal digits, whatever the thread count.
std::string hash_bytes(std::string_view bytes);

// The options that change the output, in one spelling: in a fixed order, without those that say
// what is the default anyway, and with the grid of --like in place of its path.
std::string canonical_options(const Recipe& recipe, const Storage& storage);

}  // namespace sdfbake
