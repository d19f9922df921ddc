// Refuses a job that would not fit the machine, before it starts.
#pragma once

#include <cstdint>
#include <optional>

#include "core/plan/plan.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

struct Room {
  uint64_t memory_bytes;
  uint64_t disk_bytes;  // UINT64_MAX if nothing is to be written
  int fields = 1;       // how many are in memory at once
};

// Throws a machine Error with the size needed and, where there is one, a setting that would fit.
void admit(const Plan& plan, const MeshMeasures& mesh, const BakeOptions& options,
           const Storage& storage, const Room& room);

}  // namespace sdfbake
