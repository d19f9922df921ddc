#include "app/stages.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/admission.hpp"
#include "app/machine.hpp"
#include "app/report/console.hpp"
#include "core/plan/estimate.hpp"
#include "core/support/text.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

// Where the progress bar stands after each stage. The rest is for writing or comparing.
constexpr double kReadShare = 0.1;
constexpr double kPreparedShare = 0.2;
constexpr double kComputedShare = 0.8;

}  // namespace

void Stages::note(const Warnings& about_input) {
  report_.warnings.add(about_input);
  if (settings_.strict) about_input.refuse_any();
}

TriangleMesh Stages::parse(Buffer<char> bytes) {
  Warnings warnings;
  const uint64_t memory_left =
      turn_.max_memory_bytes - lesser<uint64_t>(turn_.max_memory_bytes, bytes.size());
  TriangleMesh mesh =
      parse_mesh({bytes.data(), bytes.size()}, turn_.job.input.string(), warnings, memory_left);
  bytes = Buffer<char>();  // a parameter lives until its caller's statement ends
  report_.triangles = mesh.triangles.size();
  report_.timings.read_ms += lap_ms();
  note(warnings);
  turn_.progress(kReadShare);
  return mesh;
}

Plan Stages::plan(const TriangleMesh& mesh, int fields) {
  Warnings warnings;
  const MeshMeasures measures = measure(mesh);
  const Plan plan = plan_bake(measures, settings_.options, warnings);
  report_.voxel_size = plan.layout.grid.voxel_size;
  note(warnings);

  log_detail(fmt::format(
      "{}: {} triangles, voxel size {}, {} samples, about {:.0f} active, about {} of memory",
      turn_.job.input.string(), measures.triangles, plan.layout.grid.voxel_size,
      dims_text(plan.layout.grid.dims()), plan.estimate.active_voxels,
      size_text(plan.estimate.memory_bytes)));

  Room room = {turn_.max_memory_bytes, UINT64_MAX, fields};
  if (const std::filesystem::path& output = turn_.job.output; !output.empty()) {
    check_storage(plan.layout, settings_.storage, report_.warnings);
    room.disk_bytes = writable_bytes(output);
  }
  admit(plan, measures, settings_.options, settings_.storage, room);
  on_gpu_ = backends_.choose_gpu(plan.estimate, turn_.jobs_left);
  report_.timings.compute_ms += lap_ms();

  turn_.reserve(plan.estimate.memory_bytes * fields);
  lap_ms();  // waiting for memory belongs to no stage
  return plan;
}

Surface Stages::prepare(TriangleMesh mesh, const Plan& plan) {
  Warnings warnings;
  Surface surface = prepare_surface(std::move(mesh), plan, warnings);
  // A mesh full of cracks takes far longer than its size lets on.
  const Estimate estimate = with_caps(plan.estimate, surface.caps);
  if (!on_gpu_ && estimate.cpu_seconds > 2 * plan.estimate.cpu_seconds) {
    on_gpu_ = backends_.choose_gpu(estimate, turn_.jobs_left);
  }
  report_.timings.compute_ms += lap_ms();
  note(warnings);
  turn_.progress(kPreparedShare);
  return surface;
}

SparseField Stages::compute(const Surface& surface, const Plan& plan) {
  const auto progress = [&](double share) {
    turn_.progress(kPreparedShare + share * (kComputedShare - kPreparedShare));
  };
  Warnings warnings;
  Computed computed;
  backends_.run(on_gpu_, report_.warnings, [&](Backend& backend) {
    report_.backend = backend.name();
    computed = compute_field(surface, plan, backend, {progress, turn_.max_memory_bytes}, warnings);
  });
  report_.timings.device_ms = computed.device_ms;
  report_.timings.compute_ms += lap_ms();
  note(warnings);
  progress(1);
  return std::move(computed.field);
}

}  // namespace sdfbake
