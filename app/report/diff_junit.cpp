#include "app/report/diff_junit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace sdfbake {
namespace {

// The length of the UTF-8 character that starts the text, if XML allows it; otherwise 0.
size_t xml_character_bytes(std::string_view text) {
  const auto [code, bytes, is_valid] = first_character(text);
  const bool is_control = code < ' ' && code != '\n' && code != '\t';
  return is_valid && !is_control && code != 0xfffe && code != 0xffff ? bytes : 0;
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
