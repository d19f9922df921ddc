#include "api/options/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sdfbake {

void refuse_together(const std::string& name, const std::string& other, const Place& place) {
  throw Error(Fault::kUsage, place, fmt::format("{} and {} have no meaning together", name, other),
              "leave one out");
}

void refuse_without(const std::string& name, const std::vector<std::string>& others,
                    const std::string& command, const Place& place) {
  throw Error(Fault::kUsage, place, fmt::format("{} needs {}", name, fmt::join(others, " or ")),
              see_help(command));
}

void take_value(const std::string& name, const std::string& text,
                const std::function<void(const std::string&)>& take, const Place& place) {
  try {
    take(text);
  } catch (const Error& error) {
    if (error.fault() != Fault::kUsage) throw;
    throw Error(Fault::kUsage, place, fmt::format("{} '{}': {}", name, text, error.cause()),
                error.remedy());
  }
}

std::string see_help(const std::string& command) {
  return fmt::format("see `sdfbake {} --help`", command);
}

}  // namespace sdfbake
