#include "api/bake.hpp"

#include <utility>

#include "api/placing.hpp"
#include "core/pipeline/compute_field.hpp"
#include "core/plan/estimate.hpp"
#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

void make_room(const Plan& plan, const MeshMeasures& measures, const BakeRequest& request,
               Warnings& warnings) {
  if (request.output) check_storage(plan.layout, request.output->storage, warnings);
  admit(plan, measures, request.recipe, request.output, request.memory_need);
}

void wait_for_turn(const Plan& plan, const BakeRequest& request) {
  if (!request.on_admitted) return;
  request.on_admitted(plan, request.memory_need(plan));
}

// A mesh full of cracks takes far longer than its size lets on.
bool needs_gpu_after_all(const Surface& surface, const Plan& plan, const BakeRequest& request,
                         Backends& backends) {
  const bool has_shortcut = !surface.shortcut.closed.empty();
  const Estimate estimate =
      with_caps(plan.estimate, has_shortcut ? surface.shortcut.caps : surface.caps);
  return estimate.cpu_seconds > 2 * plan.estimate.cpu_seconds &&
         backends.choose_gpu(estimate, request.bakes_left);
}

// To join layers, to find a limit, to round, or to keep faces beside them.
bool needs_values_on_host(const Surface& surface, const Plan& plan, const BakeOptions& options) {
  const Band& band = plan.layout.band;
  return surface.sheets || band.inside_voxels == kNoLimit || band.outside_voxels == kNoLimit ||
         options.half || options.closest_face;
}

SparseField compute(const Surface& surface, const Plan& plan, bool on_gpu, Backends& backends,
                    BakeNotes& notes, Warnings& about_input) {
  Computed computed;
  backends.run(on_gpu, notes.warnings, [&](Backend& backend) {
    notes.backend = backend.name();
    computed = compute_field(surface, plan, backend, about_input);
  });
  notes.device_ms = computed.device_ms;
  notes.card_values = computed.card_values;
  return std::move(computed.field);
}

}  // namespace

SparseField bake_mesh(TriangleMesh mesh, const BakeRequest& request, Backends& backends,
                      BakeNotes& notes) {
  const BakeOptions& options = request.recipe.options;
  Warnings found;
  const auto note_warnings = [&] { notes.add_about_input(std::exchange(found, {}), options); };

  notes.mesh_to_field = place_mesh(mesh, request.declared, options);
  const MeshMeasures measures = measure(mesh);
  Plan plan = plan_bake(measures, options, found, request.recipe.like);
  notes.voxel_size = plan.layout.grid.voxel_size;
  note_warnings();

  make_room(plan, measures, request, notes.warnings);
  // Chosen now, the GPU starts beside the surface's preparation.
  bool on_gpu = backends.choose_gpu(plan.estimate, request.bakes_left);
  wait_for_turn(plan, request);

  report_progress("preparing");
  const Surface surface = prepare_surface(std::move(mesh), plan, found);
  note_warnings();

  plan.stays_on_card = request.may_stay_on_card && !needs_values_on_host(surface, plan, options);
  on_gpu = on_gpu || needs_gpu_after_all(surface, plan, request, backends);
  SparseField field = compute(surface, plan, on_gpu, backends, notes, found);
  note_warnings();

  if (request.cross_check) request.cross_check(surface, plan, field);
  round_for_storage(field,
                    request.output ? request.output->storage : Storage{.half = options.half});
  return field;
}

void BakeNotes::add_about_input(const Warnings& found, const BakeOptions& options) {
  warnings.add(found);
  if (options.strict) found.refuse_any();
}

}  // namespace sdfbake
