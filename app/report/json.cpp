#include "app/report/json.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/report/console.hpp"

namespace sdfbake {
namespace {
// Goes up only when a field is removed or changes its meaning.
constexpr int kSchema = 1;
}  // namespace

std::string json_text(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_text(double number) { return nlohmann::json(number).dump(); }

std::string json_text(const JsonObject& object) { return "{" + object.fields() + "}"; }

void print_json(const JsonObject& object) {
  print_result(fmt::format("{{\"schema\":{},{}}}", kSchema, object.fields()));
}

}  // namespace sdfbake
