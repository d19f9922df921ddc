// The back ends: each computes the same field, bit for bit.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/field/field.hpp"
#include "core/plan/plan.hpp"

namespace sdfbake {

struct Surface;

// What may differ from run to run without changing the field.
struct RunControl {
  // Told the share of the work that is done, from 0 to 1. Any thread may call it.
  std::function<void(double)> progress = {};
  // A job that turns out to need more host memory than this stops with a machine Error.
  uint64_t max_memory_bytes = UINT64_MAX;
};

struct Computed {
  SparseField field;
  bool found_overlap = false;       // some sample is inside twice over
  std::optional<double> device_ms;  // the card's own time, on CUDA
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::string name() const = 0;
  // Several threads may call this at once. Throws a machine Error or std::bad_alloc.
  virtual Computed compute(const Surface& surface, const Plan& plan, const RunControl& control) = 0;
};

// The vector instructions that the CPU back end can use here, best first. "portable" is last.
std::vector<std::string> cpu_instruction_sets();

// `instruction_set` is one of the above, or empty for the best.
std::unique_ptr<Backend> make_cpu_backend(const std::string& instruction_set = {});
std::unique_ptr<Backend> make_reference_backend();

}  // namespace sdfbake
