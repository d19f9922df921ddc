// What diff found for one pair of files, and that in words.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/commands/command.hpp"
#include "core/field/diff.hpp"

namespace sdfbake {

struct PairReport {
  std::string name;            // below the folders, or the second file's
  std::filesystem::path a, b;  // one is empty if only the other folder has the file
  Difference difference = {};
  std::optional<Vec3d> worst_position = {};
  std::optional<Error> error = {};
  Warnings warnings = {};

  Exit exit() const;
};

// Why the two differ, on one line.
std::string reasons_text(const PairReport& report);
std::string report_text(const PairReport& report);

}  // namespace sdfbake
