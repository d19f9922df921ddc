// Every CUDA call goes through here.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <string>

#include "core/support/error.hpp"

namespace sdfbake {

// `doing` completes "the GPU failed to ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // so that the next job does not inherit it
  throw Error(Fault::kMachine, {},
              std::string("the GPU failed to ") + doing + ": " + cudaGetErrorString(status),
              "use --backend cpu, or another --device");
}

// Owners of CUDA's handles. A release cannot throw; if one fails, so does the next checked call.
template <auto Release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const {
    Release(handle);
  }
};
using DeviceMemory = std::unique_ptr<char, Releaser<cudaFree>>;
using PinnedMemory = std::unique_ptr<char, Releaser<cudaFreeHost>>;
using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream");
  return Stream(stream);
}

inline PinnedMemory make_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "pin host memory");
  return PinnedMemory(static_cast<char*>(memory));
}

}  // namespace sdfbake
