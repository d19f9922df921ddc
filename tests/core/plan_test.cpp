// Grids, limits and estimates.
#include "core/plan/estimate.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

Plan plan_for(const Soup& soup, const BakeOptions& options) {
  Warnings warnings;
  return plan_bake(measure(mesh_of(soup)), options, warnings);
}

std::string refusal(const Soup& soup, const BakeOptions& options) {
  try {
    plan_for(soup, options);
  } catch (const Error& error) {
    return error.fault() == Fault::kInput ? error.what() : "not an input error";
  }
  return "accepted";
}

Soup slab() { return shapes::box({-1, 0, 2}, {3, 1, 2.5}); }

TEST(Planning, ResolutionCountsVoxelsAlongTheLongestSide) {
  const Grid grid = plan_for(slab(), {}).layout.grid;
  EXPECT_EQ(grid.voxel_size, 4.0 / 256);
  EXPECT_EQ(grid.box, (IndexBox{{-67, -3, 125}, {195, 67, 163}}));
}

TEST(Planning, FitCentresTheSamplesOnTheMesh) {
  BakeOptions options;
  options.grid.fit = 21;
  options.grid.padding = 2;
  const Grid grid = plan_for(slab(), options).layout.grid;
  EXPECT_EQ(grid.voxel_size, 0.25);
  EXPECT_EQ(grid.dims(), (Index3{21, 21, 21}));
  EXPECT_EQ(grid.position({10, 10, 10}), (Vec3d{1, 0.5, 2.25}));
}

TEST(Planning, BoundsIncludeEndsThatAreSamplesButForRounding) {
  BakeOptions options;
  options.grid.voxel_size = 0.1;
  options.grid.bounds_world = Bounds{{-0.3, 0.05, 2.1}, {0.3, 0.7, 2.3}};
  EXPECT_EQ(plan_for(slab(), options).layout.grid.box, (IndexBox{{-3, 1, 21}, {3, 7, 23}}));
}

TEST(Planning, TheLargestResolutionIsAllowedForAnyLength) {
  BakeOptions options;
  options.grid.resolution = kMaxResolution;
  for (const double length : {0.1, 0.7, 1.3, 1e6 / 3}) {
    EXPECT_EQ(refusal(shapes::box({0, 0, 0}, {length, 0.1, 0.1}), options), "accepted");
  }
}

TEST(Planning, RefusalsNameASettingThatFits) {
  BakeOptions options;
  options.grid.voxel_size = 1e-9;
  EXPECT_NE(refusal(slab(), options).find("--voxel-size 0.000245"), std::string::npos);
  options.grid.voxel_size = 0.000245;
  EXPECT_EQ(refusal(slab(), options), "accepted");
  options.outside_band = 1e6;
  EXPECT_NE(refusal(slab(), options).find("--band"), std::string::npos);
  EXPECT_NE(refusal(shapes::moved(slab(), {2e12, 0, 0}), unit_voxels()).find("2^40"),
            std::string::npos);
  EXPECT_NE(refusal(shapes::box({1, 1, 1}, {1, 1, 1}), {}).find("no extent"), std::string::npos);
  EXPECT_NE(refusal(shapes::box({-1e300, 0, 0}, {1e300, 1, 1}), {}).find("float32"),
            std::string::npos);
}

TEST(Planning, EstimatesAreWithinAQuarter) {
  const Soup soup = shapes::blob(90, 8, 1);
  for (const double inside_band : {3.0, 12.0, kNoLimit}) {
    BakeOptions options = unit_voxels();
    options.inside_band = inside_band;
    const auto active =
        static_cast<double>(count_active(bake_on(*backend_named("cpu"), soup, options).field));
    EXPECT_NEAR(plan_for(soup, options).estimate.active_voxels, active, active / 4) << inside_band;
  }
}

TEST(Planning, CapsArePricedByTheTermsOfTheirSum) {
  const auto added_for = [](const Soup& soup) {
    Warnings warnings;
    const Plan plan = plan_for(soup, unit_voxels());
    const CapTree caps = prepare_surface(mesh_of(soup), plan, warnings).caps;
    return with_caps(plan.estimate, caps).cpu_seconds - plan.estimate.cpu_seconds;
  };
  const Soup ball = shapes::blob(30, 16, 1);
  const double of_a_hole = added_for(shapes::cut_off(ball, 5));
  EXPECT_EQ(added_for(ball), 0);
  EXPECT_GT(of_a_hole, 0);
  EXPECT_GT(added_for(shapes::cracked(ball)), 10 * of_a_hole);
}

}  // namespace
}  // namespace sdfbake
