#include "app/version.hpp"

#include <fmt/core.h>

#include "cuda/cuda_backend.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

std::string version_number() { return SDFBAKE_VERSION; }

std::string version_report() {
  const std::string architectures = cuda_architectures();
  return fmt::format("sdfbake {}\nCUDA architectures: {}\nOpenVDB: {}", version_number(),
                     architectures.empty() ? "none (built without CUDA)" : architectures,
                     openvdb_version());
}

}  // namespace sdfbake
