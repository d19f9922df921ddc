#include "core/pipeline/job.hpp"

#include <cmath>

namespace sdfbake {

BakeJob job_settings(const Plan& plan) {
  const FieldLayout& layout = plan.layout;
  BakeJob job = {};
  job.box =
      IndexBox{layout.grid.box.low - plan.base, layout.grid.box.high - plan.base}.as<int32_t>();
  job.rule = {static_cast<float>(layout.grid.voxel_size),
              static_cast<float>(plan.offset_voxels),
              static_cast<float>(layout.band.inside_voxels),
              static_cast<float>(layout.band.outside_voxels),
              layout.inside_limit,
              layout.outside_limit};
  // No two points of mesh and box are further apart than this.
  constexpr double kAllTheWay = 2.0 * kMaxSpanVoxels;
  const auto with_margin = [&](double reach) {
    if (reach == kNoLimit) return kFar;
    return static_cast<float>(clamped(reach, 1.0, kAllTheWay) * 1.00001 + 0.002);
  };
  // An offset moves the band away from the mesh, and may move it across to the other side.
  job.outside_reach = with_margin(layout.band.outside_voxels + plan.offset_voxels);
  job.inside_reach =
      with_margin(plan.find_inside ? layout.band.inside_voxels - plan.offset_voxels : 0);
  job.near_reach = with_margin(0);
  for (const float reach : {job.inside_reach, job.outside_reach}) {
    if (reach != kFar) job.near_reach = greater(job.near_reach, reach);
  }
  job.with_faces = layout.has_faces;
  job.search = plan.search;
  return job;
}

BakeJob make_host_job(const Surface& surface, const Plan& plan) {
  BakeJob job =
      make_job(surface, plan, [](auto array) { return array.empty() ? nullptr : array.data(); });
  job.caps.series = surface.caps.series.data();
  job.shortcut = surface.shortcut.closed.data();
  job.shortcut_count = static_cast<uint32_t>(surface.shortcut.closed.size());
  job.shortcut_caps = surface.shortcut.caps.view();
  return job;
}

}  // namespace sdfbake
