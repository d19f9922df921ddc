// The process's start and end: signals, limits, and leaving quickly.
#pragma once

#include <cstdint>
#include <optional>

namespace sdfbake {

// Call it first. After it, Ctrl-C and its like remove unfinished outputs, and a closed pipe or
// `ulimit -f` makes a write fail instead of ending the process.
void prepare_process();

struct Limits {
  std::optional<int> threads;
  std::optional<uint64_t> memory_bytes;
};

// Limits the threads, further if they would not fit `ulimit -v`. Returns the memory left for work.
uint64_t apply_limits(const Limits& limits);

// Ends the process and leaves its memory and the GPU for the kernel to reclaim, which is quicker
// than freeing them. Under the sanitizers, which want to see that done, it returns instead.
void exit_quickly(int exit_code);

}  // namespace sdfbake
