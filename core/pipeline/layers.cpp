#include "core/pipeline/layers.hpp"

#include "core/field/minimum.hpp"
#include "core/surface/surface.hpp"

namespace sdfbake {

Computed compute_layers(const Surface& surface, const Plan& plan, Backend& backend) {
  if (!surface.sheets) return backend.compute(surface, plan);
  Computed sheets = backend.compute(*surface.sheets, sheets_plan(plan));
  if (surface.triangles.empty()) return sheets;
  Computed both = backend.compute(surface, plan);
  both.field = minimum_of(std::move(both.field), std::move(sheets.field));
  if (both.device_ms) *both.device_ms += *sheets.device_ms;
  return both;
}

}  // namespace sdfbake
