// Which sdfbake this is.
#pragma once

#include <string>

#include "sdfbake/sdfbake.hpp"

namespace sdfbake {

// The version, and the CUDA architectures and the OpenVDB that are built in; a line each.
std::string version_report();

}  // namespace sdfbake
