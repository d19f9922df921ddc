#include "core/field/diff.hpp"

#include <array>
#include <random>

#include "core/field/field_builder.hpp"
#include "tests/fields.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

// The same samples at the same positions, under indices that are larger by `offset`.
SparseField reindexed(const SparseField& field, Index3 offset,
                      const std::function<void(Index3, TestSample&)>& edit) {
  FieldLayout layout = field;
  layout.grid.origin_world = field.grid.position(offset * -1);
  layout.grid.box = {field.grid.box.low + offset, field.grid.box.high + offset};
  return sampled(layout, [&](Index3 index) {
    TestSample sample = {value_at(field, index - offset), face_at(field, index - offset)};
    edit(index - offset, sample);
    return sample;
  });
}

SparseField with_sample(const SparseField& field, Index3 where, TestSample changed) {
  return reindexed(field, {0, 0, 0}, [&](Index3 index, TestSample& sample) {
    if (index == where) sample = changed;
  });
}

std::string reasons(const SparseField& a, const SparseField& b, const DiffOptions& options = {}) {
  std::string text;
  for (const std::string& reason : diff_fields(a, b, options).reasons) text += reason + ";";
  return text;
}

constexpr Index3 kDeepInside = {-4, 2, 1};

TEST(Diff, AgreesWithASampleBySampleCountAtAnyOffset) {
  std::mt19937 random(5);
  const SparseField a = balls(small_layout());
  for (int round = 0; round < 12; ++round) {
    const auto step = [&] { return static_cast<int64_t>(random() % 600) - 300; };
    const Index3 offset = Index3{step(), step(), step()} * std::array{8, 1, 1, 128}[round % 4];
    SampleCounts expected;
    const SparseField b = reindexed(a, offset, [&](Index3 /*index*/, TestSample& sample) {
      const float before = sample.value;
      if (random() % 500 == 0) sample.value = static_cast<float>(random() % 59) / 1000 - 0.029F;
      const double error = std::abs(double{before} - sample.value) / 0.01;
      expected.compared += std::abs(sample.value) < a.outside_limit ? 1 : 0;
      expected.over_tolerance += error > 1 ? 1 : 0;
      expected.sign_flips += (before < 0) != (sample.value < 0) ? 1 : 0;
      expected.max_error_voxels = greater(expected.max_error_voxels, error);
      expected.squared_errors += error * error;
    });
    const Difference difference = diff_fields(a, b, {.tolerance_voxels = 1});
    const SampleCounts& found = difference.samples;
    EXPECT_TRUE(difference.offset == offset);
    EXPECT_EQ(found.compared, expected.compared);
    EXPECT_EQ(found.over_tolerance, expected.over_tolerance);
    EXPECT_EQ(found.sign_flips, expected.sign_flips);
    EXPECT_EQ(found.max_error_voxels, expected.max_error_voxels);
    EXPECT_NEAR(found.rms_error_voxels(), expected.rms_error_voxels(), 1e-12);
  }
}

TEST(Diff, FindsOneSampleAmongInactiveOnes) {
  const SparseField a = balls(small_layout());
  EXPECT_EQ(reasons(a, a), "");
  const Difference difference = diff_fields(a, with_sample(a, kDeepInside, {1}), {});
  EXPECT_EQ(difference.samples.over_tolerance, 1U);
  EXPECT_EQ(difference.samples.sign_flips, 1U);
  EXPECT_NEAR(difference.samples.max_error_voxels, 6, 1e-5);
  EXPECT_TRUE(difference.samples.worst->index == kDeepInside);
}

TEST(Diff, CountsASignFlipWithinTheToleranceButLetsItPass) {
  const SparseField base = balls(small_layout());
  const Difference difference = diff_fields(with_sample(base, kDeepInside, {1e-6F}),
                                            with_sample(base, kDeepInside, {-1e-6F}), {0.001});
  EXPECT_EQ(difference.samples.sign_flips, 1U);
  EXPECT_TRUE(difference.equal());
}

TEST(Diff, TakesANanForADifferenceEvenFromItself) {
  const SparseField a = with_sample(balls(small_layout()), kDeepInside, {NAN});
  EXPECT_EQ(reasons(a, a, {1e9, true}), "1 sample is NaN or infinite;");
}

TEST(Diff, ComparesWholeBlocksAtOnce) {
  const auto solid = [](int64_t blocks) {
    FieldBuilder builder(layout_for({{0, 0, 0}, {1 << 24, 127, 127}}, 1));
    for (int64_t x = 0; x < blocks; ++x) builder.add_inside_block({x * kBlockSide, 0, 0});
    return std::move(builder).finish();
  };
  EXPECT_EQ(diff_fields(solid(100'000), solid(50'000), {}).samples.sign_flips,
            uint64_t{50'000} << 21);
}

TEST(Diff, TellsBandsApartUnlessClampedToTheCommonOne) {
  const SparseField narrow = balls(small_layout({2, 3}));
  for (const Band band : {Band{3, 2}, Band{kNoLimit, kNoLimit}}) {
    const SparseField other = balls(small_layout(band));
    EXPECT_HOLDS(reasons(narrow, other, {1000}), "the bands differ");
    EXPECT_EQ(reasons(narrow, other, {0, true}), "");
  }
}

TEST(Diff, TellsSignednessAndFacesApartAtAnyTolerance) {
  FieldLayout layout = small_layout();
  const SparseField plain = balls(layout);
  layout.has_faces = true;
  const SparseField faced = balls(layout);
  layout.is_signed = false;
  EXPECT_EQ(reasons(plain, faced, {100}), "only the second has closest faces;");
  EXPECT_EQ(reasons(balls(layout), faced, {100}), "the second is signed and the first unsigned;");
  EXPECT_EQ(reasons(with_sample(faced, kDeepInside, {0, 1}),
                    with_sample(faced, kDeepInside, {0, 2}), {100}),
            "1 sample has another closest face;");
}

TEST(Diff, LinesGridsUpWithinAThousandthOfAVoxel) {
  const SparseField a = balls(small_layout());
  SparseField b = balls(small_layout());
  b.grid.origin_world.y = 0.0009 * 0.01;
  EXPECT_EQ(reasons(a, b), "");
  b.grid.origin_world.y = 0.0011 * 0.01;
  EXPECT_HOLDS(reasons(a, b), "origins put samples (0, 0.0011, 0) voxels apart");

  b.grid.origin_world.y = 0;
  b.grid.voxel_size = double{0.01F};
  EXPECT_EQ(reasons(a, b), "");
  b.grid.voxel_size = 0.010001;  // 0.003 voxel at the box's far end
  EXPECT_HOLDS(reasons(a, b), "the voxel sizes are 0.01 and 0.010001");
}

}  // namespace
}  // namespace sdfbake
