#include "app/report/diff_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/support/text.hpp"

namespace sdfbake {
namespace {

std::string measures_text(const PairReport& report) {
  const SampleCounts& samples = report.difference.samples;
  if (!samples.worst) return {};
  return fmt::format(
      "\n  largest error {}, RMS {:.6g}, {}, in {}"
      "\n  worst at {}: {} against {}",
      voxels_text(samples.max_error_voxels), samples.rms_error_voxels(),
      counted(samples.sign_flips, "sign flip", "sign flips"),
      counted(samples.compared, "sample", "samples"), point_text(*report.worst_position),
      samples.worst->a, samples.worst->b);
}

}  // namespace

Exit PairReport::exit() const {
  if (error) return exit_of(*error);
  return difference.equal() ? Exit::kSuccess : Exit::kDifferent;
}

std::string reasons_text(const PairReport& report) {
  return fmt::format("{}", fmt::join(report.difference.reasons, "; "));
}

std::string report_text(const PairReport& report) {
  if (report.a.empty() || report.b.empty()) return report.name + ": " + reasons_text(report);
  const std::string both = fmt::format("{} and {}", report.a.string(), report.b.string());
  if (!report.difference.equal()) {
    return fmt::format("{} differ: {}{}", both, reasons_text(report), measures_text(report));
  }
  const bool exactly = !report.difference.samples.worst;
  return fmt::format("{} are equal{}{}", both, exactly ? "" : " within the tolerance",
                     measures_text(report));
}

}  // namespace sdfbake
