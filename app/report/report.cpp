#include "app/report/report.hpp"

#include <fmt/core.h>

namespace sdfbake {

Warnings warnings_beside_error(const Report& report) {
  Warnings others;
  for (const Warning& warning : report.notes.warnings.all()) {
    if (report.error && report.error->cause() == warning.message) continue;
    others.add(warning.kind, warning.message, warning.place, warning.count);
  }
  return others;
}

std::string timings_text(const Report& report) {
  const Timings& timings = report.timings;
  const std::optional<double> device_ms = report.notes.device_ms;
  const std::string device = device_ms ? fmt::format(" (device {:.2f} ms)", *device_ms) : "";
  return fmt::format("read {:.1f} ms, compute {:.1f} ms{}, write {:.1f} ms", timings.read_ms,
                     timings.compute_ms, device, timings.write_ms);
}

}  // namespace sdfbake
