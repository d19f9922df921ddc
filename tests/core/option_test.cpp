// Each option that changes the field, against the oracle.
#include <cmath>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class Option : public OnBackend {
 protected:
  BakeOptions options_ = unit_voxels();
  Soup ball_ = blob(16, 4, 7);
};
SDFBAKE_ON_EACH_BACKEND(Option);

TEST_P(Option, BandsDifferBySide) {
  for (const auto& [inside, outside] :
       {std::pair(6.5, 1.25), {0.3, 0.2}, {2.0, 30.0}, {kNoLimit, 2.0}}) {
    options_.inside_band = inside;
    options_.outside_band = outside;
    EXPECT_TRUE(agrees(baked(ball_, options_).field, {ball_, ball_})) << inside;
  }
}

TEST_P(Option, WorldUnitsScaleWithTheVoxel) {
  options_.grid.voxel_size = 0.7;
  options_.inside_band = options_.outside_band = 1.4;
  options_.band_units = Units::kWorld;
  options_.offset = 2.1;
  const SparseField field = baked(ball_, options_).field;
  EXPECT_DOUBLE_EQ(field.band.outside_voxels, 2);
  EXPECT_TRUE(agrees(field, {ball_, ball_, 3}));
}

TEST_P(Option, BandFollowsTheOffset) {
  for (const double offset : {0.5, -2.0, -9.0, 7.5, 40.0}) {
    options_.offset_voxels = offset;
    EXPECT_TRUE(agrees(baked(ball_, options_).field, {ball_, ball_, offset})) << offset;
  }
}

TEST_P(Option, UnsignedOffsetMakesAShell) {
  options_.is_unsigned = true;
  options_.offset = 4.5;
  const Soup cup = cut_off(ball_, 0);
  const SparseField field = baked(cup, options_).field;
  EXPECT_TRUE(field.is_signed && has_inside(field));
  EXPECT_TRUE(agrees(field, {cup, {}, 4.5}));
}

TEST_P(Option, FullFitIsExactAndActiveThroughout) {
  options_ = {};
  options_.grid.fit = 37;
  options_.inside_band = options_.outside_band = kNoLimit;
  const Soup soup = joined(cut_off(ball_, 11), moved(blob(3, 2, 1), {60, 0, 0}));
  const SparseField field = baked(soup, options_).field;
  EXPECT_EQ(count_active(field), 37U * 37 * 37);
  EXPECT_EQ(field.background(), active_range(field).high);
  EXPECT_TRUE(agrees(field, {soup, soup}));
}

TEST_P(Option, BoundsKeepTheWholeFieldsBits) {
  const SparseField whole = baked(ball_).field;
  options_.grid.bounds_world = Bounds{{-5, -30, -7}, {9.5, 3, 2}};
  const SparseField part = baked(ball_, options_).field;
  EXPECT_EQ(part.grid.box, (IndexBox{{-5, -30, -7}, {9, 3, 2}}));
  for_each_sample(part.grid.box.grown(9), [&](Index3 index) {
    ASSERT_EQ(value_at(part, index), part.grid.box.holds(index) ? value_at(whole, index) : 3);
  });
}

TEST_P(Option, OriginAndDimsPlaceTheSamples) {
  options_.grid.origin_world = {-3.3, 0.7, -20.1};
  options_.grid.dims = {30, 9, 21};
  const SparseField field = baked(ball_, options_).field;
  EXPECT_EQ(field.grid.position(field.grid.box.low), (Vec3d{-3.3, 0.7, -20.1}));
  EXPECT_EQ(field.grid.dims(), (Index3{30, 9, 21}));
  EXPECT_TRUE(agrees(field, {ball_, ball_}));
}

TEST_P(Option, NegativeScaleMirrorsWithoutAWarning) {
  options_.scale = -2;
  const Soup scaled = box({-6.2, -8.2, -10.2}, {-1, 2, 4});
  const Baked result = baked(box({0.5, -1, -2}, {3.1, 4.1, 5.1}), options_);
  EXPECT_TRUE(agrees(result.field, {scaled, scaled}));
  EXPECT_TRUE(result.warnings.all().empty());
}

TEST_P(Option, ClosestFaceIsANearestOne) {
  options_.closest_face = true;
  for (const double band : {3.0, kNoLimit}) {
    options_.inside_band = options_.outside_band = band;
    const SparseField field = baked(joined(ball_, ball_), options_).field;
    for (const Index3 index : some_samples(field, 2000)) {
      const Vec3d at = index.as<double>();
      const int32_t face = face_at(field, index);
      const double distance = std::abs(value_at(field, index));
      ASSERT_EQ(face == kNoFace, distance >= band);
      if (face == kNoFace) continue;
      ASSERT_LT(static_cast<size_t>(face), ball_.size()) << "the lower number wins a tie";
      ASSERT_NEAR(oracle::distance(ball_[face], {at.x, at.y, at.z}), distance, 0.001);
    }
  }
}

TEST_P(Option, UnionLeavesOutBuriedFaces) {
  options_.unite = true;
  const Soup whole = tilted(box({-15, -7, -6}, {15, 7, 6}));
  const Soup overlapping = joined(box({-15, -7, -6}, {4, 7, 6}), box({-5, -7, -6}, {15, 7, 6}, 3));
  const Soup touching = joined(box({-15, -7, -6}, {0, 7, 6}, 2), box({0, -7, -6}, {15, 7, 6}, 3));
  const Soup nested = joined(box({-15, -7, -6}, {15, 7, 6}), blob(3, 3, 1));
  for (const Soup& parts : {overlapping, touching, nested}) {
    const Baked result = baked(tilted(parts), options_);
    EXPECT_TRUE(agrees(result.field, {whole, whole, 0, 0.01}, 20000));
    EXPECT_LE(largest_step(result.field), 1.02);
    EXPECT_FALSE(result.warnings.has("overlap"));
  }
}

TEST_P(Option, UnionSealsAHairlineGapOnSamples) {
  options_.unite = true;
  const Soup parts = joined(box({-9, -7, -6}, {-1e-3, 7, 6}), box({5e-4, -7, -6}, {9, 7, 6}));
  EXPECT_EQ(value_at(baked(parts, options_).field, {0, 1, 1}), -3);
}

TEST_P(Option, FillAndUnionMakeATrueDistanceField) {
  Soup spout = box({5, -2, -9}, {25, 5, -2}, 2);
  spout.erase(spout.begin(), spout.begin() + 16);
  const Soup kitbash = joined(cut_off(ball_, 9), spout);
  EXPECT_GT(largest_step(baked(kitbash).field), 2);
  options_.unite = options_.fill_holes = true;
  const Baked result = baked(kitbash, options_);
  EXPECT_LE(largest_step(result.field), 1.02);
  EXPECT_EQ(value_at(result.field, {5, 2, -5}), -3);
  EXPECT_TRUE(result.warnings.all().empty());
}

TEST_P(Option, FillPutsBackASideAndNamesItACap) {
  options_.fill_holes = options_.closest_face = true;
  const Soup whole = box({-9.2, -8, -7}, {9, 8, 7.4}, 3);
  const SparseField field = baked({whole.begin(), whole.end() - 18}, options_).field;
  EXPECT_TRUE(agrees(field, {whole, whole}));
  EXPECT_EQ(face_at(field, {0, 0, 8}), kCapFace);
}

TEST_P(Option, FillZipsCracksAndTJunctions) {
  options_.fill_holes = true;
  const Soup whole = tilted(box({-9, -8, -7}, {9, 8, 7}));
  Soup sides;
  for (ptrdiff_t side = 0; side < 6; ++side) {
    const ptrdiff_t cuts = 2 + side;
    const Soup cut = box({-9, -8, -7}, {9, 8, 7}, static_cast<int>(cuts));
    sides.insert(sides.end(), cut.begin() + side * 2 * cuts * cuts,
                 cut.begin() + (side + 1) * 2 * cuts * cuts);
  }
  EXPECT_TRUE(agrees(baked(tilted(sides), options_).field, {whole, whole}));
  EXPECT_TRUE(agrees(baked(cracked(ball_), options_).field, {ball_, ball_, 0, 0.05}));
}

TEST_P(Option, FillStaysInTheCracksBetweenSlivers) {
  options_.fill_holes = true;
  const Soup needles = tilted(box({-60, -3, -3}, {60, 3, 3}, 4));
  EXPECT_TRUE(
      agrees(baked(cracked(needles, 1e-5), options_).field, {needles, needles, 0, 0.01}, 20000));
}

TEST_P(Option, WarnsOfACutOffsetButNotOfAnEmptyTile) {
  options_.grid.bounds_world = Bounds{{14, 14, 14}, {19, 19, 19}};
  EXPECT_TRUE(baked(ball_, options_).warnings.all().empty());
  options_ = {};
  options_.grid.fit = 24;
  options_.offset = 12;
  EXPECT_TRUE(baked(ball_, options_).warnings.has("leaves-box"));
}

TEST_P(Option, FillLeavesThePassageOfAnOpenTube) {
  options_.fill_holes = true;
  Soup outer = box({-12, -12, -8}, {12, 12, 8}, 2);
  Soup inner = reversed(box({-6, -6, -8}, {6, 6, 8}, 2));
  outer.resize(32);
  inner.resize(32);
  const SparseField field = baked(joined(outer, inner), options_).field;
  EXPECT_EQ(value_at(field, {0, 0, 8}), 3);
  EXPECT_EQ(value_at(field, {9, 0, 7}), -1);
}

}  // namespace
}  // namespace sdfbake
