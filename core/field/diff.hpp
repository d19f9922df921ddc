// Compares two fields, visiting only the bricks that either one stores.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/field/field.hpp"

namespace sdfbake {

struct DiffOptions {
  double tolerance_voxels = 0;
  bool common_band = false;  // clamp both fields to the narrower band first
};

struct SamplePair {
  Index3 index;  // in the first field
  float a, b;
};

// What was found among the samples that are active in either field, or differ in sign.
struct SampleCounts {
  uint64_t compared = 0;
  uint64_t over_tolerance = 0;
  uint64_t sign_flips = 0;
  uint64_t not_finite = 0;  // these are over any tolerance, and left out of the errors below
  uint64_t other_faces = 0;
  double max_error_voxels = 0;
  double squared_errors = 0;
  // A sample that is not finite, or else the one with the largest error, or else one with another
  // face. Empty if there is no such thing.
  std::optional<SamplePair> worst;

  double rms_error_voxels() const;
};

struct Difference {
  // Add it to an index of the first field to get the second's. Empty if the grids do not line up,
  // and then no samples were compared.
  std::optional<Index3> offset;
  SampleCounts samples;
  std::vector<std::string> reasons;  // why the fields differ, in words

  bool equal() const { return reasons.empty(); }
};

// The result does not depend on the thread count.
Difference diff_fields(const SparseField& a, const SparseField& b, const DiffOptions& options);

// The values that a comparison clamps samples to; infinite without `common_band`.
ValueRange compared_range(const FieldLayout& a, const FieldLayout& b, const DiffOptions& options);

}  // namespace sdfbake
