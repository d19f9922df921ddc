// A bake that loses surface says so, and one that does not stays quiet.
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

Warnings warnings_of(const Soup& soup, const BakeOptions& options = unit_voxels()) {
  return bake_on(*backend_named("cpu"), soup, options).warnings;
}

TEST(Losses, ThinClosedPartIsReported) {
  const Soup ball = blob(10, 4, 1);
  EXPECT_TRUE(warnings_of(ball).all().empty());
  EXPECT_TRUE(warnings_of(joined(ball, box({14, -5, 0.2}, {24, 5, 0.4}))).has("lost-surface"));
}

TEST(Losses, WireIsReportedThoughItHasNoAreaToSpeakOf) {
  EXPECT_TRUE(warnings_of(joined(blob(10, 4, 1), box({0.4, 0.4, 9}, {0.41, 0.41, 40})))
                  .has("lost-surface"));
}

TEST(Losses, ThicknessThatHoldsTooFewSamplesIsReported) {
  BakeOptions options = unit_voxels();
  options.solid = true;
  options.thickness_voxels = 0.4;
  EXPECT_TRUE(warnings_of(joined(blob(10, 4, 1), moved(sheet(5, 5), {20, 0, 0.5})), options)
                  .has("lost-surface"));
}

TEST(Losses, SheetThatCappingFoldsFlatIsReported) {
  BakeOptions options = unit_voxels();
  options.fill_holes = options.unite = true;
  EXPECT_TRUE(warnings_of(cut_off(blob(10, 4, 1), 6), options).all().empty());
  EXPECT_TRUE(warnings_of(joined(blob(10, 4, 1), moved(sheet(5, 5), {20, 0, 0.5})), options)
                  .has("dropped-surface"));
}

TEST(Losses, SurfaceBeyondTheBoxIsNotLost) {
  BakeOptions options = unit_voxels();
  options.grid.bounds_world = Bounds{{0, 0, 0}, {20, 20, 20}};
  EXPECT_TRUE(warnings_of(blob(10, 4, 1), options).all().empty());
}

}  // namespace
}  // namespace sdfbake
