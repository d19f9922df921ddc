// Compiles core/pipeline's stages for the GPU.
#include "cuda/launches.cuh"

namespace sdfbake {

SignedRegion pair_and_sign_on_gpu(GpuDevice& device, const BakeJob& job, const Region& region) {
  return pair_and_sign(device, job, region);
}

}  // namespace sdfbake
