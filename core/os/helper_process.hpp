// What a helper program does to its own process. This links into the helpers alone.
#pragma once

#include <cstdint>
#include <cstdio>

namespace sdfbake {

// Returns a stream to what was standard output, or null, and silences both standard streams.
std::FILE* take_standard_output();

struct OwnMemory {
  uint64_t resident_bytes;
  uint64_t data_bytes;  // what limit_own_process counts
};
// Zeros if it cannot be told.
OwnMemory own_memory();

// Allocations fail past `data_bytes`, the process ends after `cpu_seconds`, and it dumps no core.
void limit_own_process(uint64_t data_bytes, uint64_t cpu_seconds);

}  // namespace sdfbake
