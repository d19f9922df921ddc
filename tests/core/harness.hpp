// Bakes a test's mesh on each back end, and holds the field against the oracle.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/pipeline/compute_field.hpp"
#include "tests/core/shapes.hpp"
#include "tests/samples.hpp"

namespace sdfbake {

using oracle::Point;
using oracle::Soup;

TriangleMesh mesh_of(const Soup& soup);
// A voxel size of 1, so that a sample's index is its position.
BakeOptions unit_voxels();

struct Baked {
  SparseField field;
  Warnings warnings;
};
Baked bake_on(Backend& backend, TriangleMesh mesh, const BakeOptions& options);
Baked bake_on(Backend& backend, const Soup& soup, const BakeOptions& options = unit_voxels());

// "reference", "cuda", or one of the CPU's instruction sets; null where this machine has none such.
Backend* backend_named(const std::string& name);

// A suite that runs on each back end, and is skipped on those that the machine lacks.
class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  Baked baked(const Soup& soup, const BakeOptions& options = unit_voxels()) const;
};
#define SDFBAKE_ON_EACH_BACKEND(Suite)                                             \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("cpu", "reference", "cuda"), \
                           [](const auto& test) { return test.param; })

// What a field should hold. Distances are to `surface`, and sides by the winding of `solid`.
struct Truth {
  Soup surface;
  Soup solid;  // empty for no inside
  double offset_voxels = 0;
  double tolerance_voxels = 0.001;
};

// Seeded samples of the field's box: half of them anywhere, half in stored bricks.
std::vector<Index3> some_samples(const SparseField& field, size_t count);
testing::AssertionResult agrees(const SparseField& field, const Truth& truth,
                                size_t samples = 3000);

// The largest difference between neighbouring samples, in voxels.
double largest_step(const SparseField& field);

}  // namespace sdfbake
