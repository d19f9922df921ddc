#include "io/mesh/input.hpp"

#include <fmt/core.h>

#include "core/support/memory_budget.hpp"

namespace sdfbake::mesh_io {

void check_memory(std::string_view what, double bytes) {
  const auto allowed = static_cast<double>(memory_limit_bytes());
  if (bytes <= allowed) return;
  throw Error(Fault::kMachine, {},
              fmt::format("reading {} needs {} of memory, and {} is available", what,
                          size_text(bytes), size_text(allowed)),
              "raise --max-memory if the machine has more, or simplify the mesh");
}

void warn_of_surplus(const Input& input, std::string_view rest) {
  if (rest.empty()) return;
  if (rest.find_first_not_of('\0') == std::string_view::npos) {
    input.warnings.add("trailing-zeros",
                       "ignored zero bytes at the end of the file; check that it was copied whole",
                       input.place(begin_of(rest)));
  } else if (rest.find_first_not_of("\r\n") != std::string_view::npos) {
    input.warnings.add("surplus-data",
                       "ignored data beyond what the header counts; check that no face is missing",
                       input.place(begin_of(rest)));
  }
}

}  // namespace sdfbake::mesh_io
