// Stands in for the GPU back end in a build without the CUDA Toolkit.
#include "core/support/error.hpp"
#include "cuda/cuda_backend.hpp"

namespace sdfbake {
namespace {
constexpr const char* kCause = "this sdfbake was built without CUDA";
}

std::string cuda_architectures() { return {}; }

bool cuda_may_be_present() { return false; }

GpuList list_gpus() { return {{}, kCause}; }

std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& /*options*/) {
  throw Error(Fault::kMachine, {}, std::string("no GPU can be used: ") + kCause,
              "use --backend cpu, or install the CUDA Toolkit and build again");
}

}  // namespace sdfbake
