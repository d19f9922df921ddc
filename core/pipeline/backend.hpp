// The back ends: each computes the same field, bit for bit.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/field/field.hpp"
#include "core/plan/plan.hpp"
#include "core/query/queries.hpp"

namespace sdfbake {

class QuerySurface;
struct Surface;

// The stage that back ends report their progress as.
constexpr const char* kMeasuring = "measuring";

struct Computed {
  SparseField field;
  bool found_overlap = false;       // some sample is inside twice over
  std::optional<double> device_ms;  // the card's own time, on CUDA
  // Empty unless Plan::stays_on_card was granted. Then the bricks point into this, on the card,
  // and only a Card can read the field's values.
  std::span<const float> card_values = {};
};

class Backend {
 public:
  virtual ~Backend() = default;
  virtual std::string name() const = 0;
  // Several threads may call this at once. Throws a machine Error or std::bad_alloc.
  virtual Computed compute(const Surface& surface, const Plan& plan) = 0;
  virtual std::unique_ptr<Answerer> load(const QuerySurface& surface) = 0;
  // Whether its work is loops on the host's threads, between which those wait.
  virtual bool runs_on_threads() const { return false; }
  // Whether a failure has left it unable to do any more work.
  virtual bool is_lost() const { return false; }
};

// The vector instructions that the CPU back end can use here, best first. "portable" is last.
std::vector<std::string> cpu_instruction_sets();

// `instruction_set` is one of the above, or empty for the best.
std::unique_ptr<Backend> make_cpu_backend(const std::string& instruction_set = {});
std::unique_ptr<Backend> make_reference_backend();

}  // namespace sdfbake
