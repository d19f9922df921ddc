// What a helper program does to its own process. This links into the helpers alone.
#pragma once

#include <cstdio>

namespace sdfbake {

// Returns a stream to what was standard output, or null, and silences both standard streams.
std::FILE* take_standard_output();

}  // namespace sdfbake
