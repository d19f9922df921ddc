// What only a program may do to its process, and the library never does.
#pragma once

#include <cstddef>
#include <optional>

namespace sdfbake {

// Call it first. After it, Ctrl-C and its like remove unfinished outputs, and a closed pipe or
// `ulimit -f` makes a write fail instead of ending the process.
void prepare_process();

// Sets an environment variable unless the user has. Call it before any thread starts.
void set_default_environment(const char* name, const char* value);

// The width of the terminal that stderr goes to; empty if it goes to none.
std::optional<size_t> terminal_columns();

}  // namespace sdfbake
