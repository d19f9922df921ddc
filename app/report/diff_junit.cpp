#include "app/report/diff_junit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sdfbake {
namespace {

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
