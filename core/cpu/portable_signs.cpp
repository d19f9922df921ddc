// Apart from kernels.cpp, so that its quick sums fuse nothing where that would be a call.
#include "core/cpu/portable_signs.hpp"

#include "core/cpu/signs/open_signs.hpp"

namespace sdfbake {

void sign_portable(const OpenStage& stage, size_t group, std::atomic<int>& taken) {
  sign_group(stage, group, taken);
}

}  // namespace sdfbake
