// Turns whatever was thrown into one clear Error.
#pragma once

#include <string>

#include "core/support/error.hpp"

namespace sdfbake {

// Call it inside `catch (...)`. The Error names `file` unless it names a file already;
// std::bad_alloc and other failures of the system are the machine's fault.
Error current_error(const std::string& file = {});

}  // namespace sdfbake
