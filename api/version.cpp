#include "api/version.hpp"

#include <fmt/core.h>

#include "cuda/cuda_backend.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

std::string version() { return SDFBAKE_VERSION; }

std::string version_report() {
  const std::string architectures = cuda_architectures();
  return fmt::format("sdfbake {}\nCUDA architectures: {}\nOpenVDB: {}", version(),
                     architectures.empty() ? "none (built without CUDA)" : architectures,
                     openvdb_version());
}

}  // namespace sdfbake
