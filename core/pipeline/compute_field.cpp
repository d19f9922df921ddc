#include "core/pipeline/compute_field.hpp"

#include "core/pipeline/layers.hpp"
#include "core/support/scope.hpp"
#include "core/surface/losses.hpp"

namespace sdfbake {
namespace {

void set_open_limits(SparseField& field) {
  const bool inside_open = field.band.inside_voxels == kNoLimit;
  const bool outside_open = field.band.outside_voxels == kNoLimit;
  if (!inside_open && !outside_open) return;
  const ValueRange range = active_range(field);
  const float limit =
      greater(greater(-range.low, range.high), band_limit(3, field.grid.voxel_size));
  if (inside_open) field.inside_limit = limit;
  if (outside_open) field.outside_limit = limit;
}

const char* why_no_inside(const Plan& plan) {
  if (!plan.find_inside || plan.offset_voxels < 0) {
    return "no sample is inside at this offset or level; use a larger one, or a higher resolution";
  }
  if (plan.solid) return "no sample is inside; use a larger --thickness, or a higher resolution";
  if (plan.trust_normals) {
    return "no sample is inside: the mesh faces inward, is open, or is thinner than a voxel; use "
           "--solid, or leave out --trust-normals";
  }
  return "no sample is inside: the mesh is open, or thinner than a voxel; use --solid, or "
         "--unsigned for plain distances";
}

}  // namespace

Computed compute_field(const Surface& surface, const Plan& plan, Backend& backend,
                       Warnings& warnings) {
  report_progress(kMeasuring);
  Computed computed = compute_layers(surface, plan, backend);
  set_open_limits(computed.field);
  if (computed.found_overlap && !plan.unite) {
    warnings.add("overlap",
                 "solids overlap, so faces buried inside them show in the field; use --union to "
                 "leave those out");
  }
  if (plan.layout.is_signed && !plan.crops && !has_inside(computed.field)) {
    warnings.add("no-inside", why_no_inside(plan));
  }
  if (!warnings.has("no-inside")) warn_of_losses(surface, plan, computed.field, warnings);
  return computed;
}

}  // namespace sdfbake
