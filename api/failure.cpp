#include "api/failure.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <new>

#include "core/support/memory_budget.hpp"
#include "core/support/text.hpp"

namespace sdfbake {

Error current_error(const std::string& file) {
  try {
    throw;
  } catch (const Error& error) {
    return error.in_file(file);
  } catch (const Cancelled&) {
    throw;
  } catch (const OverBudget& over) {
    return {Fault::kMachine,
            {file},
            fmt::format("this job needs {} {} of memory, and only {} is available",
                        over.foreseen_bytes > 0 ? "about" : "at least",
                        size_text(over.needed_bytes + over.foreseen_bytes),
                        size_text(over.limit_bytes)),
            "allow more memory (--max-memory, ulimit, the cgroup); a bake also needs less with a "
            "coarser grid or a narrower band"};
  } catch (const std::bad_alloc&) {
    return {Fault::kMachine,
            {file},
            "ran out of memory",
            "use a lower resolution, a narrower band or fewer --threads, or allow more memory"};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Fault::kMachine,
            {error.path1().empty() ? file : error.path1().string()},
            errno_text(error.code().value())};
  } catch (const std::exception& error) {
    return {Fault::kMachine, {file}, error.what()};
  }
}

void throw_typed(const Error& error) {
  if (error.fault() == Fault::kUsage) throw UsageError(error);
  if (error.fault() == Fault::kInput) throw InputError(error);
  throw MachineError(error);
}

}  // namespace sdfbake
