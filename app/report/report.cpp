#include "app/report/report.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace sdfbake {
namespace {

double to_microseconds(double ms) { return std::round(ms * 1000) / 1000; }

JsonObject timings_json(const Timings& timings) {
  JsonObject json;
  json.add("read", to_microseconds(timings.read_ms))
      .add("compute", to_microseconds(timings.compute_ms))
      .add("write", to_microseconds(timings.write_ms))
      .add("total", to_microseconds(timings.total_ms));
  if (timings.device_ms) json.add("device", to_microseconds(*timings.device_ms));
  return json;
}

}  // namespace

Warnings warnings_beside_error(const Report& report) {
  Warnings others;
  for (const Warning& warning : report.warnings.all()) {
    if (report.error && report.error->cause() == warning.message) continue;
    others.add(warning.kind, warning.message, warning.place, warning.count);
  }
  return others;
}

void add_report(JsonObject& json, const Report& report, const std::string& input) {
  constexpr std::array kStatusNames = {"ok", "skipped", "different", "failed"};
  json.add("status", kStatusNames[static_cast<size_t>(report.status)])
      .add("backend", report.backend)
      .add("triangles", report.triangles)
      .add("voxel_size", report.voxel_size)
      .add("active_voxels", report.active_voxels)
      .add("hash", report.hash)
      .add("warnings", report.warnings.texts(input))
      .add("error", report.error ? std::optional<std::string>(report.error->what()) : std::nullopt)
      .add("timings_ms", timings_json(report.timings));
}

std::string timings_text(const Timings& timings) {
  const std::string device =
      timings.device_ms ? fmt::format(" (device {:.2f} ms)", *timings.device_ms) : "";
  return fmt::format("read {:.1f} ms, compute {:.1f} ms{}, write {:.1f} ms", timings.read_ms,
                     timings.compute_ms, device, timings.write_ms);
}

}  // namespace sdfbake
