// Turns whatever was thrown into one clear Error.
#pragma once

#include <string>

#include "core/support/error.hpp"

namespace sdfbake {

// Call it inside `catch (...)`. The Error names `file` unless it names a file already;
// std::bad_alloc and other failures of the system are the machine's fault. Cancelled is thrown on.
Error current_error(const std::string& file = {});

// Throws it as a UsageError, an InputError or a MachineError.
[[noreturn]] void throw_typed(const Error& error);

}  // namespace sdfbake
