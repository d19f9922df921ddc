// The command's operator new. --max-memory is a limit on the whole process, so what containers and
// other libraries take is held to it too, at the place where they take it.
#include <cstdlib>
#include <new>

#include "core/support/memory_budget.hpp"
#include "core/support/scope.hpp"

namespace {

// A thread asks the budget each time that it has allocated this much.
constexpr size_t kStepBytes = size_t{256} << 10;

constinit thread_local size_t bytes_until_asking = kStepBytes;

}  // namespace

void* operator new(size_t bytes) {
  if (bytes < bytes_until_asking) {
    bytes_until_asking -= bytes;
  } else {
    bytes_until_asking = kStepBytes;
    sdfbake::MemoryBudget* budget = sdfbake::current_scope().memory;
    if (budget != nullptr && budget->covers_process()) budget->require(bytes);
  }
  void* memory = std::malloc(bytes > 0 ? bytes : 1);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
