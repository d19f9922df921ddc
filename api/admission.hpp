// Refuses a job that would not fit the machine, before it starts.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "api/options/recipe.hpp"
#include "core/plan/plan.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

struct Output {
  std::filesystem::path path;
  Storage storage;
};

// The most memory that a whole job takes, of which the bake with this plan is a part.
using MemoryNeed = std::function<double(const Plan&)>;

// Throws a machine Error, with the size needed and if possible a setting that would fit, unless the
// scope's memory holds what the job needs and the disk holds the output.
void admit(const Plan& plan, const MeshMeasures& mesh, const Recipe& recipe,
           const std::optional<Output>& output, const MemoryNeed& need);

// The same for the disk alone, for a field that is made already.
void admit_output(const SparseField& field, const Output& output);

}  // namespace sdfbake
