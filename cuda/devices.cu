// Which GPUs there are.
#include <unistd.h>

#include <cstdlib>

#include "cuda/check.cuh"
#include "cuda/cuda_backend.hpp"

namespace sdfbake {

std::string cuda_architectures() { return SDFBAKE_CUDA_ARCHITECTURES; }

void configure_cuda() {
  // Kernels then load while CUDA starts, beside the reading, and not at their first launch.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  // The driver sets up eight work queues unless told otherwise, and each takes time.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 0);
}

bool cuda_may_be_present() {
  return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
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
