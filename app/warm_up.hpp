// A small bake spends a tenth of its time on starting the scheduler and on clearing its first
// pages. Another core can do both while the command reads its limits and its input.
#pragma once

#include "sdfbake/options.hpp"

namespace sdfbake {

// Does nothing where the thread or the pages would count against a limit. Nobody waits for that
// thread, so the process has to end without running destructors.
void warm_up(const ContextOptions& options);

}  // namespace sdfbake
