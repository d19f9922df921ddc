// A small bake spends a tenth of its time on starting the scheduler and on clearing its first
// pages. Another core can do both while the command reads its options and its input.
#pragma once

#include <span>
#include <string>

namespace sdfbake {

// Does nothing if the command line may set a limit, which the thread or the pages would count
// against. Nobody waits for that thread, so the process has to end without running destructors.
void warm_up(std::span<const std::string> words);

}  // namespace sdfbake
