// CpuKernels::sign_group for any processor.
#pragma once

#include "core/cpu/kernels.hpp"

namespace sdfbake {

void sign_portable(const OpenStage& stage, size_t group, std::atomic<int>& taken);

}  // namespace sdfbake
