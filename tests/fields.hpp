// Analytic fields and scratch folders for the tests of field files.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "io/field/field_file.hpp"
#include "tests/scratch_folder.hpp"

namespace sdfbake {

struct TestSample {
  float value;
  int32_t face = 0;
};

// A layout with limits to match its band.
FieldLayout layout_for(IndexBox box, double voxel_size, Band band = {});

// Samples closer than their side's limit are active.
SparseField sampled(const FieldLayout& layout, const std::function<TestSample(Index3)>& sample);

// Two balls of different sizes, off every axis of symmetry, around the box's middle.
SparseField balls(const FieldLayout& layout);
// Odd sizes that straddle the origin, and so eight upper nodes.
FieldLayout small_layout(Band band = {});

// Every kind of node: a solid block, inside bricks, and a brick of both signs with nothing active.
SparseField sparse_oddities();

std::string contents_of(const std::filesystem::path& path);
void overwrite(const std::filesystem::path& path, const std::string& bytes);

// What `action` throws, as "exit code: message".
std::string failure_of(const std::function<void()>& action);

class FolderTest : public testing::Test {
 protected:
  // Writes the field, in the format of the name's extension.
  std::filesystem::path store(const std::string& name, const SparseField& field,
                              Storage storage = {}) const;
  std::set<std::string> listing() const;

  const Provenance provenance_ = {"1.2.3", "abc", R"(--name "a\b")"};
  const ScratchFolder scratch_;
  const std::filesystem::path folder_ = scratch_.path();
};

}  // namespace sdfbake

#define EXPECT_HOLDS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)
