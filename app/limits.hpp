// The threads and the memory that a run of the command works with.
#pragma once

#include <memory>

#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"
#include "sdfbake/options.hpp"

namespace sdfbake {

// Unlike a Context's, these are the whole process's: they fit `ulimit -v`, and a limit on memory
// that the user gave covers everything in it.
struct ProcessLimits {
  explicit ProcessLimits(const ContextOptions& options);

  Scope scope() { return {&threads, memory.get()}; }

  ThreadPool threads;
  std::shared_ptr<MemoryBudget> memory;
};

}  // namespace sdfbake
