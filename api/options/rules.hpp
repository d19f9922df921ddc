// How a wrong option is refused, in the same words for the command and for the library.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sdfbake/error.hpp"

namespace sdfbake {

// All three throw usage Errors. Names have their dashes; `place` is in a configuration file.
[[noreturn]] void refuse_together(const std::string& name, const std::string& other,
                                  const Place& place = {});
[[noreturn]] void refuse_without(const std::string& name, const std::vector<std::string>& others,
                                 const std::string& command = "bake", const Place& place = {});

// Calls take(text). If that throws a usage Error, the option and the text go before its cause.
void take_value(const std::string& name, const std::string& text,
                const std::function<void(const std::string&)>& take, const Place& place = {});

// The remedy for a mistake that the list of options explains.
std::string see_help(const std::string& command);

}  // namespace sdfbake
