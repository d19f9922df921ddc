// What sdfbake info says of one file.
#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "app/report/json.hpp"
#include "core/plan/options.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

// One file's facts, for people and as JSON.
struct Description {
  std::string text;
  JsonObject json;
  Warnings warnings;

  void line(std::string_view label, const std::string& value) {
    text += fmt::format("\n  {:<13} {}", label, value);
  }
};

// `options` are those of the bake that is estimated.
void describe_mesh(const std::filesystem::path& path, const BakeOptions& options,
                   uint64_t max_memory_bytes, Description& out);

void describe_field(const std::filesystem::path& path, Description& out);

}  // namespace sdfbake
