// What diff found, as the JUnit XML that CI servers read.
#pragma once

#include <string>
#include <vector>

#include "app/report/diff_report.hpp"

namespace sdfbake {

// A test for each pair.
std::string junit_text(const std::vector<PairReport>& reports);

}  // namespace sdfbake
