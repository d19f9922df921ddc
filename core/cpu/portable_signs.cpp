// Apart from kernels.cpp, so that its quick sums fuse nothing where that would be a call.
#include "core/cpu/portable_signs.hpp"

#include "core/cpu/signs/open_signs.hpp"

namespace sdfbake {
namespace {

__attribute__((noinline)) bool prepare_portable(CapSum& sum, const CapTreeView& tree,
                                                const CapSum* around, Vec3i first, float tolerance,
                                                size_t most_near) {
  return sum.prepare(tree, around, first, tolerance, most_near);
}

}  // namespace

void sign_portable(const OpenStage& stage, size_t group, std::atomic<int>& taken) {
  sign_group(stage, group, taken, prepare_portable);
}

}  // namespace sdfbake
