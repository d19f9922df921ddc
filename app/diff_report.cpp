#include "app/diff_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.hpp"

namespace sdfbake {
namespace {

const char* status_of(const PairReport& report) {
  if (report.error) return "failed";
  if (report.b.empty()) return "missing";
  if (report.a.empty()) return "extra";
  return report.difference.equal() ? "equal" : "different";
}

std::string reasons_text(const PairReport& report) {
  return fmt::format("{}", fmt::join(report.difference.reasons, "; "));
}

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

// The length of the UTF-8 character that starts the text, if XML allows it; otherwise 0.
size_t xml_character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' || lead == '\n' || lead == '\t' ? 1 : 0;
  const size_t bytes = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return 0;
  uint32_t code = lead & (0x7f >> bytes);
  for (const unsigned char next : text.substr(1, bytes - 1)) {
    if (next >> 6 != 2) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const bool allowed = bytes == 4 ? code >= 0x10000 && code <= 0x10ffff
                                  : bytes == 2 || (code >= 0x800 && code < 0xd800) ||
                                        (code >= 0xe000 && code < 0xfffe);
  return allowed ? bytes : 0;
}

std::string xml_text(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const size_t bytes = xml_character_bytes(text);
    if (bytes == 0) {
      escaped += "&#xfffd;";
    } else if (std::string_view("<>&\"\n\t").find(text[0]) != std::string_view::npos) {
      escaped += fmt::format("&#{};", int{text[0]});
    } else {
      escaped += text.substr(0, bytes);
    }
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return escaped;
}

}  // namespace

Exit PairReport::exit() const {
  if (error) return exit_of(*error);
  return difference.equal() ? Exit::kSuccess : Exit::kDifferent;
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

JsonObject report_json(const PairReport& report) {
  const SampleCounts& samples = report.difference.samples;
  const auto measured = [&](auto value) {
    return report.difference.offset ? std::optional(value) : std::nullopt;
  };
  const auto path = [](const std::filesystem::path& file) {
    return file.empty() ? std::nullopt : std::optional(file);
  };
  return JsonObject()
      .add("a", path(report.a))
      .add("b", path(report.b))
      .add("status", status_of(report))
      .add("equal", report.exit() == Exit::kSuccess)
      .add("max_error", measured(samples.max_error_voxels))
      .add("rms_error", measured(samples.rms_error_voxels()))
      .add("compared", measured(samples.compared))
      .add("over_tolerance", measured(samples.over_tolerance))
      .add("sign_flips", measured(samples.sign_flips))
      .add("not_finite", measured(samples.not_finite))
      .add("other_faces", measured(samples.other_faces))
      .add("worst_position", report.worst_position)
      .add("reasons", report.difference.reasons)
      .add("warnings", report.warnings.texts())
      .add("error", report.error ? std::optional<std::string>(report.error->what()) : std::nullopt);
}

std::string junit_text(const std::vector<PairReport>& reports) {
  std::string cases;
  size_t failures = 0;
  size_t errors = 0;
  for (const PairReport& report : reports) {
    std::string outcome;
    if (report.error) {
      ++errors;
      outcome = fmt::format(R"(<error message="{}"/>)", xml_text(report.error->what()));
    } else if (!report.difference.equal()) {
      ++failures;
      outcome = fmt::format(R"(<failure message="{}">{}</failure>)", xml_text(reasons_text(report)),
                            xml_text(report_text(report)));
    }
    cases += fmt::format("    <testcase classname=\"sdfbake.diff\" name=\"{}\">{}</testcase>\n",
                         xml_text(report.name), outcome);
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
      "  <testsuite name=\"sdfbake diff\" {0}>\n{1}  </testsuite>\n</testsuites>\n",
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", reports.size(), failures, errors),
      cases);
}

}  // namespace sdfbake
