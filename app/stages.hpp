// The stages that bake and verify share: from a mesh file's bytes to its field.
#pragma once

#include "app/backends.hpp"
#include "app/batch/batch.hpp"
#include "app/options/bake_settings.hpp"
#include "app/stopwatch.hpp"
#include "core/pipeline/compute_field.hpp"

namespace sdfbake {

// One job's way through them. Each stage adds what it learns, and its time, to the report, and
// throws an input Error at a warning about the input if the settings are strict.
class Stages {
 public:
  Stages(const BakeSettings& settings, Backends& backends, const Turn& turn, Report& report)
      : settings_(settings), backends_(backends), turn_(turn), report_(report) {}

  TriangleMesh parse(Buffer<char> bytes);

  // Refuses the job unless the machine has room for its output, and for `fields` fields at once.
  Plan plan(const TriangleMesh& mesh, int fields);

  Surface prepare(TriangleMesh mesh, const Plan& plan);

  // On the back end that the settings and the plan call for.
  SparseField compute(const Surface& surface, const Plan& plan);

  // The time since the last stage ended.
  double lap_ms() { return clock_.lap_ms(); }

 private:
  void note(const Warnings& about_input);

  const BakeSettings& settings_;
  Backends& backends_;
  const Turn& turn_;
  Report& report_;
  Stopwatch clock_;
  bool on_gpu_ = false;
};

}  // namespace sdfbake
