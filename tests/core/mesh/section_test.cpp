#include "core/mesh/section.hpp"

#include <gtest/gtest.h>

#include "tests/core/shapes.hpp"

namespace sdfbake {
namespace {

TEST(Divide, LeavesDeepPartsUncutAndGivesTheSameAreas) {
  const Polygon whole = {{0, 0}, {30, 0}, {12, 25}};
  for (uint64_t seed = 0; seed < 6; ++seed) {
    shapes::Random random(seed);
    Traces traces;
    for (int n = 0; n < 80; ++n) {
      const Vec2 at = {random.between(0, 12), random.between(-5, 12)};
      const Vec2 u = {random.between(5, 12), random.between(-4, 4)}, v = {-u.y, u.x};
      const Vec2 corners[] = {at, at + u, at + u + v, at + v, at};
      const bool is_mirrored = (n % 8 == 0) == (seed % 2 == 0);
      for (int k = 0; k < 4; ++k)
        traces.push_back({corners[k + (is_mirrored ? 1 : 0)], corners[k + (is_mirrored ? 0 : 1)]});
    }
    const auto winding_in = [&](const Polygon& piece) {
      return winding_change(traces, {-50, -51}, middle_of(piece));
    };
    const auto area_and_pieces = [&](std::optional<int> winding) {
      std::vector<Polygon> in, out;
      int pieces = 0;
      const auto is_in = [&](const Polygon& piece) {
        ++pieces;
        return winding_in(piece) != 0;
      };
      divide(whole, traces, is_in, in, out, winding);
      double area = 0;
      for (const Polygon& piece : out) area += area_of(piece);
      return std::pair(area, pieces);
    };
    const auto [area, pieces] = area_and_pieces(std::nullopt);
    const auto [quick_area, quick_pieces] = area_and_pieces(winding_in(whole));
    EXPECT_GT(area, 1) << seed;
    EXPECT_NEAR(quick_area, area, 1e-6) << seed;
    EXPECT_LT(2 * quick_pieces, pieces) << seed;
  }
}

}  // namespace
}  // namespace sdfbake
