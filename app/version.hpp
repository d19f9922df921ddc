// Which sdfbake this is.
#pragma once

#include <string>

namespace sdfbake {

// Such as "1.0.0".
std::string version_number();

// The version, and the CUDA architectures and the OpenVDB that are built in; a line each.
std::string version_report();

}  // namespace sdfbake
