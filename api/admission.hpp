// Refuses a job that would not fit the machine, before it starts.
#pragma once

#include <filesystem>
#include <optional>

#include "api/options/recipe.hpp"
#include "core/plan/plan.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

struct Output {
  std::filesystem::path path;
  Storage storage;
};

// Throws a machine Error, with the size needed and if possible a setting that would fit, unless the
// scope's memory holds `fields` such fields at once and the disk holds the output.
void admit(const Plan& plan, const MeshMeasures& mesh, const Recipe& recipe,
           const std::optional<Output>& output, int fields);

// The same for the disk alone, for a field that is made already.
void admit_output(const SparseField& field, const Output& output);

}  // namespace sdfbake
