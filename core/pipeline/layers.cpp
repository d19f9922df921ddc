#include "core/pipeline/layers.hpp"

#include "core/field/minimum.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

Computed compute_layers(const Surface& surface, const Plan& plan, Backend& backend) {
  if (!surface.sheets) return backend.compute(surface, plan);
  if (surface.triangles.empty()) return backend.compute(*surface.sheets, sheets_plan(plan));
  // Short loops leave some of many threads idle. A longer bake has progress to show, and memory to
  // mind.
  const bool is_short = plan.estimate.cpu_seconds < 0.5 && memory_limit_bytes() >= kAmpleBytes;
  Computed sheets, both;
  parallel_pair(
      is_short && backend.runs_on_threads() && thread_count() >= 8,
      [&] { both = backend.compute(surface, plan); },
      [&] { sheets = backend.compute(*surface.sheets, sheets_plan(plan)); });
  both.field = minimum_of(std::move(both.field), std::move(sheets.field));
  if (both.device_ms) *both.device_ms += *sheets.device_ms;
  return both;
}

}  // namespace sdfbake
