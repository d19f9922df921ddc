// The sparse search for jumps, against a visit to every sample.
#include "core/field/check.hpp"

#include <cmath>

#include "core/field/half.hpp"
#include "tests/fields.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

FieldCheck by_every_sample(const SparseField& field) {
  FieldCheck check;
  for_each_sample(field.grid.box, [&](Index3 index) {
    const double value = value_at(field, index);
    for (const Index3 step : {Index3{1, 0, 0}, Index3{0, 1, 0}, Index3{0, 0, 1}}) {
      if (!field.grid.box.holds(index + step)) continue;
      const double jump = std::abs(value_at(field, index + step) - value) / field.grid.voxel_size;
      check.largest_jump_voxels = std::max(check.largest_jump_voxels, jump);
      check.jumps += jump > kMaxStepVoxels ? 1 : 0;
    }
  });
  return check;
}

// The distance to a ball that the box cuts, with its sign turned from `wall` on along x.
SparseField cut_ball(Band band, int64_t wall = INT64_MAX) {
  return sampled(layout_for({{-19, -12, -9}, {20, 6, 11}}, 0.5, band), [&](Index3 index) {
    const double distance = 0.5 * (length(index.as<double>() - 0.3) - 14);
    return TestSample{static_cast<float>(index.x >= wall ? std::abs(distance) : distance)};
  });
}

TEST(CheckField, UnequalBandsAndACutBoxAreNoJumps) {
  for (const Band band : {Band{3, 3}, {1.5, 6}, {7, 0.5}, {kNoLimit, 2}}) {
    const FieldCheck check = check_field(cut_ball(band));
    EXPECT_EQ(check.jumps, 0U) << band.inside_voxels;
    EXPECT_NEAR(check.largest_jump_voxels, 1, 0.01);
    EXPECT_TRUE(check.has_inside);
  }
}

TEST(CheckField, CountsEachJumpOnceWithinAndBetweenBricksAndBlocks) {
  for (const int64_t wall : {-8, -3, 0, 1, 8}) {
    const SparseField field = cut_ball({4, 3}, wall);
    const FieldCheck check = check_field(field);
    const FieldCheck truth = by_every_sample(field);
    ASSERT_GT(truth.jumps, 0U);
    EXPECT_EQ(check.jumps, truth.jumps) << wall;
    EXPECT_NEAR(check.largest_jump_voxels, truth.largest_jump_voxels, 1e-6);
    EXPECT_EQ(check.worst->x, wall - 1);
  }
}

TEST(CheckField, ASolidBlockInPlainAirJumpsOnAllSixSides) {
  SparseField field;
  static_cast<FieldLayout&>(field) = layout_for({{-1, -1, -1}, {256, 128, 128}}, 2);
  field.solid_blocks = {{0, 0, 0}, {128, 0, 0}};
  const FieldCheck check = check_field(field);
  EXPECT_EQ(check.jumps, 10U * kBlockSide * kBlockSide);
  EXPECT_EQ(check.largest_jump_voxels, 6);
}

TEST(CheckField, RoundingToFloat16IsNoJumpButARealOneStays) {
  for (const float step : {0.0F, 3.0F}) {
    SparseField field =
        sampled(layout_for({{0, 0, 0}, {40, 3, 3}}, 0.3, {3, 900}), [&](Index3 index) {
          return TestSample{0.3F * (static_cast<float>(600 + index.x) + (index.x > 20 ? step : 0))};
        });
    round_to_half(field);
    ASSERT_GT(by_every_sample(field).jumps, 16U);
    const FieldCheck check = check_field(field);
    EXPECT_EQ(check.jumps, step > 0 ? 16U : 0U);
    EXPECT_FALSE(check.has_inside);
  }
}

TEST(CheckField, AnotherToolsNarrowerSideIsNoJump) {
  SparseField field = cut_ball({1.5, 6});
  field.inside_limit = field.outside_limit;
  EXPECT_GT(check_field(field).jumps, 0U);
  EXPECT_EQ(check_field(field, Limits::kGuessed).jumps, 0U);
  EXPECT_GT(check_field(cut_ball({3, 3}, 2), Limits::kGuessed).jumps, 0U);
}

}  // namespace
}  // namespace sdfbake
