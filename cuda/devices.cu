// Which GPUs there are.
#include <filesystem>

#include "cuda/check.cuh"
#include "cuda/cuda_backend.hpp"

namespace sdfbake {

std::string cuda_architectures() { return SDFBAKE_CUDA_ARCHITECTURES; }

bool cuda_may_be_present() {
  std::error_code unknown;
  return std::filesystem::exists("/dev/nvidiactl", unknown) ||
         std::filesystem::exists("/dev/dxg", unknown);
}

GpuList list_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    return {{},
            "there is no NVIDIA driver, or it is too old for CUDA " +
                std::to_string(CUDART_VERSION / 1000)};
  }
  if (status != cudaSuccess) return {{}, cudaGetErrorString(status)};
  GpuList list;
  for (int number = 0; number < count; ++number) {
    cudaDeviceProp properties = {};
    check(cudaGetDeviceProperties(&properties, number), "describe itself");
    list.gpus.push_back({number, properties.name, properties.major * 10 + properties.minor,
                         properties.totalGlobalMem});
  }
  if (count == 0) list.why_none = "the driver lists no GPU";
  return list;
}

}  // namespace sdfbake
