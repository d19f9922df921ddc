// The CPU's hot loops, compiled once for each set of vector instructions.
#pragma once

#include <atomic>
#include <span>
#include <string>

#include "core/pipeline/pair_and_sign.hpp"
#include "core/query/answer.hpp"

namespace sdfbake {

struct CpuKernels {
  const char* name;
  bool (*is_supported)();
  // Fills in a chosen brick's record. Its `values` and `faces` point to room for 512 each, and
  // it may scribble on a row more of values.
  void (*finish_brick)(const BakeJob& job, const SignedRegion& region, size_t brick);
  // Threads may share a group. `taken` starts at zero.
  void (*sign_group)(const OpenStage& stage, size_t group, std::atomic<int>& taken);
  void (*sign_stacks)(const StackStage& stage, size_t begin, size_t end);
  Outcome (*answer_query)(const QueryJob& job, const Queries& queries, Doubt& doubt,
                          QueryHint& hint);
};

// Best first; the last runs anywhere.
std::span<const CpuKernels> cpu_kernels();

}  // namespace sdfbake
