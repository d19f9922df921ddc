#include "io/helper/module.hpp"

#include <fmt/core.h>

#include "core/os/module.hpp"
#include "core/support/error.hpp"
#include "io/helper/helper_link.hpp"

namespace sdfbake {

const void* load_module(const ModuleName& name) {
  std::string why = "was not found, or is not executable";
  try {
    if (const auto path = find_helper(name.file)) {
      const void* module = load_symbol(*path, name.symbol);
      if (*static_cast<const char* const*>(module) == std::string_view(SDFBAKE_VERSION))
        return module;
      why = "is from another version";
    }
  } catch (const std::runtime_error& error) {
    why = fmt::format("cannot be loaded: {}", error.what());
  }
  throw Error(Fault::kMachine, {},
              fmt::format("{} need the module {}, which {}", name.serves, name.file, why),
              "install sdfbake again, or copy that module beside it");
}

}  // namespace sdfbake
