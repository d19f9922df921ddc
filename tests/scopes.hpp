// Runs the rest of a block under a limit.
#pragma once

#include <memory>

#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

struct WithMemory {
  explicit WithMemory(uint64_t bytes) : budget(std::make_shared<MemoryBudget>(bytes)) {}

  std::shared_ptr<MemoryBudget> budget;
  ScopeGuard guard{{.memory = budget.get()}};
};

struct WithThreads {
  explicit WithThreads(int count) : pool(count) {}

  ThreadPool pool;
  ScopeGuard guard{{.threads = &pool}};
};

}  // namespace sdfbake
