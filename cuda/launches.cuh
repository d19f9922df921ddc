// The GPU's two stages.
#pragma once

#include "core/pipeline/pair_and_sign.hpp"
#include "cuda/gpu_device.cuh"

namespace sdfbake {

// The stages that the CPU runs too, each as a kernel.
SignedRegion pair_and_sign_on_gpu(GpuDevice& device, const BakeJob& job, const Region& region);

// Where the bricks' values and faces went, packed in no particular order.
struct PackedValues {
  float* values;
  int32_t* faces;  // null unless the job has faces
  unsigned long long* count;
};

// Measures each chosen brick and fills in its record.
PackedValues measure_bricks(GpuDevice& device, const BakeJob& job, const SignedRegion& region);

}  // namespace sdfbake
