// The GPU back end. This header is free of CUDA's types, and works in a build without CUDA too.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/pipeline/backend.hpp"

namespace sdfbake {

// Such as "sm_75 sm_90 compute_90"; empty in a build without CUDA.
std::string cuda_architectures();

// Whether this build has CUDA and the machine an NVIDIA driver. Starts nothing; takes no time.
bool cuda_may_be_present();

struct Gpu {
  int number;
  std::string name;
  int compute_capability;  // 90 for sm_90
  uint64_t memory_bytes;
};

struct GpuList {
  std::vector<Gpu> gpus;
  std::string why_none;  // set when the list is empty
};
GpuList list_gpus();

struct CudaOptions {
  int device = 0;
  // The most of the card's memory to take. A field that needs more is computed in slabs.
  uint64_t max_memory_bytes = UINT64_MAX;
};

// Starts CUDA, which takes some 200 ms: call it beside other work, and once. Throws a machine
// Error if there is no such GPU or it cannot be used.
std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options);

}  // namespace sdfbake
