// The rules of --solid, one at a time.
#include <algorithm>
#include <utility>

#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class Solid : public OnBackend {
 protected:
  Solid() { options_.solid = true; }

  SparseField field_of(const Soup& soup) const {
    const Baked result = baked(soup, options_);
    EXPECT_LE(largest_step(result.field), 1.02);
    EXPECT_TRUE(result.warnings.all().empty());
    return result.field;
  }

  // A box without its top.
  static Soup tub(Point low, Point high) {
    Soup soup = box(low, high);
    soup.resize(10);
    return soup;
  }

  // A box without its underside, and a brim that falls from the first height to the second.
  static Soup hat(double inner, double outer) {
    Soup soup = box({-6, -6, inner}, {6, 6, 8});
    soup.erase(soup.begin() + 8, soup.begin() + 10);
    for (double x = 1, y = 1; soup.size() < 18; x = -std::exchange(y, x)) {
      const Point a = {6 * x, 6 * y, inner}, b = {-6 * y, 6 * x, inner};
      const Point c = {20 * x, 20 * y, outer}, d = {-20 * y, 20 * x, outer};
      soup.insert(soup.end(), {{a, c, d}, {a, d, b}});
    }
    return soup;
  }

  BakeOptions options_ = unit_voxels();
};
SDFBAKE_ON_EACH_BACKEND(Solid);

TEST_P(Solid, ClosedMeshKeepsItsBits) {
  const Soup ball = blob(15, 6, 2);
  EXPECT_EQ(hash_of(field_of(ball)), hash_of(baked(ball).field));
}

TEST_P(Solid, FlatOpeningIsCappedExactly) {
  const Soup whole = tilted(box({-14, -12, -2}, {14, 12, 2}));
  options_.closest_face = true;
  const SparseField field = field_of(tilted(tub({-14, -12, -2}, {14, 12, 2})));
  EXPECT_TRUE(agrees(field, {whole, whole}));
}

TEST_P(Solid, TriangleWithoutAreaOnAnEdgeIsNoWire) {
  const Soup whole = box({-14, -12, -4}, {14, 12, 4});
  for (size_t n = 0; n < 30; ++n) {
    // One edge is split in its middle, and such a triangle mends the T-junction.
    Soup soup = tub({-14, -12, -4}, {14, 12, 4});
    const Point a = soup[n / 3][n % 3], b = soup[n / 3][(n + 1) % 3], c = soup[n / 3][(n + 2) % 3];
    const Point middle = {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2};
    soup[n / 3] = {a, middle, c};
    soup.insert(soup.end(), {{middle, b, c}, {a, b, middle}});
    EXPECT_TRUE(agrees(field_of(soup), {whole, whole})) << n;
    const Soup saved = rounded(turned(whole, n), 1e-4);
    EXPECT_TRUE(agrees(field_of(rounded(turned(soup, n), 1e-4)), {saved, saved, 0, 0.01}, 500))
        << n;
  }
}

TEST_P(Solid, AddedSurfaceIsFaceMinusTwo) {
  options_.closest_face = true;
  const SparseField field =
      field_of(joined(tub({-9, -9, -4}, {9, 9, 4}), moved(sheet(9, 9), {0, 0, -12})));
  const auto face_at = [&](Index3 index) {
    std::array<int32_t, kBrickSamples> faces = {};
    expand_faces(brick_at(field, index), faces);
    return faces[sample_number(index)];
  };
  EXPECT_EQ(face_at({0, 0, 5}), kCapFace);
  EXPECT_EQ(face_at({4, -4, -13}), 10);
}

TEST_P(Solid, FlagIsASheetWithAirInItsFolds) {
  const Soup flag = tilted(sheet(24, 10, 5));
  EXPECT_TRUE(agrees(field_of(flag), {flag, {}, 0.875}));
  EXPECT_TRUE(agrees(field_of(joined(flag, reversed(flag))), {flag, {}, 0.875}));
  options_.thickness = 5;
  EXPECT_TRUE(agrees(field_of(flag), {flag, {}, 2.5}));
}

TEST_P(Solid, OffsetMovesSolidsAndSheetsAlike) {
  options_.offset_voxels = 1;
  const SparseField field =
      field_of(joined(box({-4, -4, -4}, {4, 4, 4}), moved(sheet(9, 9), {0, 0, 14})));
  EXPECT_FLOAT_EQ(value_at(field, {0, 0, 6}), 1);
  EXPECT_FLOAT_EQ(value_at(field, {0, 0, 17}), 1.125);
}

TEST_P(Solid, PaneAndWireGrowToTheThickness) {
  const SparseField pane = field_of(box({-12, -12, 0.2}, {12, 12, 0.4}));
  EXPECT_NEAR(value_at(pane, {1, 2, 2}), 1.7 - 0.875, 0.01);
  EXPECT_NEAR(value_at(pane, {1, 2, 0}), 0.3 - 0.875, 0.01);
  const SparseField wire = field_of(moved(cylinder(0.15, 14, 8), {0.5, 0, 0}));
  EXPECT_NEAR(value_at(wire, {2, 0, 3}), 1.5 - 0.875, 0.05);
}

TEST_P(Solid, PaneWithoutDepthGrowsHoweverItIsRounded) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const Soup pane =
        rounded(turned(box({-12, -9, 0}, {12, 9, seed % 2 == 0 ? 0 : 1e-4}), seed), 1e-4);
    EXPECT_TRUE(agrees(field_of(pane), {pane, {}, 0.875, 0.01}, 500)) << seed;
  }
}

TEST_P(Solid, SpireKeepsItsTip) {
  Soup spire = box({-3, -3, 0}, {3, 3, 60});
  for (Face& face : spire) {
    for (Point& corner : face) corner = corner[2] > 0 ? Point{0.4, 0.4, 60} : corner;
  }
  const SparseField field = field_of(spire);
  EXPECT_LT(value_at(field, {0, 0, 58}), 0);
  EXPECT_NEAR(value_at(field, {4, 0, 2}), 1.085, 0.01);
}

TEST_P(Solid, DoubleSidedBoxIsSolidAndDoubleSidedCupIsEmpty) {
  const Soup whole = box({-9, -8, -7}, {9, 8, 7});
  // The backs are cut along the other diagonals.
  Soup backs = whole;
  for (size_t i = 0; i < backs.size(); i += 2) {
    const Face first = whole[i];
    const Face second = whole[i + 1];
    const auto only_in = [](const Face& face, const Face& other) {
      return static_cast<size_t>(
          std::ranges::find_if(
              face, [&](const Point& corner) { return std::ranges::count(other, corner) == 0; }) -
          face.begin());
    };
    const size_t k = only_in(first, second);
    const Point far = second[only_in(second, first)];
    backs[i] = {first[k], far, first[(k + 1) % 3]};
    backs[i + 1] = {first[k], first[(k + 2) % 3], far};
  }
  const Soup solid = rounded(tilted(whole), 1e-4);
  EXPECT_TRUE(agrees(field_of(rounded(tilted(joined(whole, backs)), 1e-4)), {solid, solid}));
  const Soup cup = tub({-9, -8, -7}, {9, 8, 7});
  EXPECT_TRUE(agrees(field_of(joined(cup, reversed(cup))), {cup, {}, 0.875}));
}

TEST_P(Solid, ThinPlateOnASolidDoesNotSwellIt) {
  const Soup block = box({-9, -9, -9}, {9, 9, 0});
  EXPECT_NEAR(value_at(field_of(joined(block, box({-5, -5, 0}, {5, 5, 0.2}))), {0, 0, 1}), 0.8,
              0.01);
  EXPECT_NEAR(value_at(field_of(joined(block, moved(sheet(5, 5), {0, 0, 0.2}))), {0, 0, 1}), 0.8,
              0.01);
}

TEST_P(Solid, FlushShimMakesNoRidge) {
  const Soup parts = joined(box({-8, -8, -8}, {0.3, 8, 8}), box({0.3015, -8, -8}, {8, 8, 8}));
  const Soup shim = box({0.3, -8, -8}, {0.3015, 8, 8});
  const Soup whole = tilted(box({-8, -8, -8}, {8, 8, 8}));
  // With corners of its own, as in an OBJ: welding would close it up.
  TriangleMesh mesh = mesh_of(tilted(joined(parts, shim)));
  const auto first = mesh.points.begin() + std::ssize(parts) * 3;
  for (Triangle& t : std::span(mesh.triangles).subspan(parts.size())) {
    for (uint32_t* corner : {&t.a, &t.b, &t.c})
      *corner = static_cast<uint32_t>(std::find(first, mesh.points.end(), mesh.points[*corner]) -
                                      mesh.points.begin());
  }
  EXPECT_TRUE(
      agrees(bake_on(*backend_named(GetParam()), mesh, options_).field, {whole, whole, 0, 0.01}));
}

TEST_P(Solid, SharpEdgeDoesNotGrow) {
  Soup wedge = box({-14, -8, -4}, {14, 8, 4}, 12);
  for (Face& face : wedge) {
    for (Point& corner : face) corner[2] *= (14.01 - corner[0]) / 14;
  }
  EXPECT_TRUE(agrees(field_of(wedge), {wedge, wedge, 0, 0.01}));
}

TEST_P(Solid, PitTakesNoSpaceFromABarInIt) {
  const SparseField field =
      field_of(joined(reversed(tub({-14, -14, -14}, {14, 14, 0})), box({-8, -3, -10}, {8, 3, -4})));
  EXPECT_FLOAT_EQ(value_at(field, {0, 1, -7}), -2);
  EXPECT_FLOAT_EQ(value_at(field, {0, 9, -7}), 3);
  EXPECT_FLOAT_EQ(value_at(field, {0, 14, -7}), -0.875);
}

TEST_P(Solid, OpenTubeKeepsItsBore) {
  Soup outer = box({-12, -12, -8}, {12, 12, 8});
  Soup inner = reversed(box({-6, -6, -8}, {6, 6, 8}));
  outer.resize(8);
  inner.resize(8);
  const SparseField field = field_of(joined(outer, inner));
  EXPECT_FLOAT_EQ(value_at(field, {0, 0, 8}), 3);
  EXPECT_FLOAT_EQ(value_at(field, {9, 0, 7}), -1);
}

TEST_P(Solid, SamplesBetweenABrimAndItsCapAreInASheet) {
  const SparseField field = field_of(hat(0.001, -0.0005));
  EXPECT_NEAR(value_at(field, {12, 0, 0}), -0.875, 0.002);
  EXPECT_NEAR(value_at(field, {12, 0, 1}), 0.125, 0.002);
}

TEST_P(Solid, BrimThatAllButTouchesASolidStandsInForItsFace) {
  const Soup block = box({-24, -24, -8}, {24, 24, 0.5});
  const SparseField field = field_of(joined(block, hat(0.5032, 0.5015)));
  EXPECT_NEAR(value_at(field, {12, 0, 0}), -0.5, 0.004);
  EXPECT_NEAR(value_at(field, {12, 0, 1}), 0.5, 0.004);
}

TEST_P(Solid, WallsThatOnlyCrossEachOtherEncloseASolid) {
  Soup walls;
  for (ptrdiff_t side = 0; side < 6; ++side) {
    Point high = {12.5, 12.5, 12.5};
    high[side / 2] = 9.3;
    const Soup larger = box({-high[0], -high[1], -high[2]}, high);
    walls.insert(walls.end(), larger.begin() + 2 * side, larger.begin() + 2 * side + 2);
  }
  const SparseField field = field_of(walls);
  EXPECT_FLOAT_EQ(value_at(field, {0, 0, 0}), -3);
  EXPECT_NEAR(value_at(field, {11, 1, 2}), 1.7, 0.01);
}

TEST_P(Solid, InwardPartIsTurnedUnlessNormalsAreTrusted) {
  const Soup room = reversed(box({-9, -8, -7}, {9, 8, 7}));
  EXPECT_TRUE(agrees(field_of(room), {room, room}));
  options_.trust_normals = true;
  EXPECT_TRUE(agrees(field_of(room), {room, {}, 0.875}));
}

TEST_P(Solid, TrustedNormalsWorkWithoutIt) {
  const Soup parts = joined(box({-19, -8, -7}, {-1, 8, 7}), reversed(box({1, -8, -7}, {22, 8, 7})));
  options_ = unit_voxels();
  options_.trust_normals = true;
  const SparseField field = baked(parts, options_).field;
  EXPECT_FLOAT_EQ(value_at(field, {-10, 0, 0}), -3);
  EXPECT_FLOAT_EQ(value_at(field, {10, 0, 0}), 3);
}

TEST_P(Solid, CavityStaysUnlessItIsToBeFilled) {
  const Soup outer = box({-12, -12, -12}, {12, 12, 12});
  const Soup chest = joined(outer, reversed(box({-8, -8, -8}, {8, 8, 8})));
  EXPECT_TRUE(agrees(field_of(chest), {chest, chest}));
  EXPECT_TRUE(agrees(field_of(reversed(chest)), {chest, chest}));
  options_.fill_cavities = true;
  EXPECT_TRUE(agrees(field_of(chest), {outer, outer}));
}

TEST_P(Solid, AirBetweenSeparateWallsIsACavityToo) {
  const auto room = [](double lid_height) {
    Soup walls = box({-12.3, -12.3, lid_height}, {12.3, 12.3, 12.3});
    for (const int side : {0, 1, 2, 3, 4}) {
      Point low = {-12.3, -12.3, -12.3};
      Point high = {12.3, 12.3, 8.2};
      (side % 2 == 0 ? high : low)[side / 2] = side % 2 == 0 ? -8.2 : 8.2;
      walls = joined(walls, box(low, high));
    }
    return walls;
  };
  options_.fill_cavities = true;
  const Soup outer = tilted(box({-12.3, -12.3, -12.3}, {12.3, 12.3, 12.3}));
  EXPECT_TRUE(agrees(field_of(tilted(room(8.2))), {outer, outer, 0, 0.01}));
  // A slit that holds no sample lets no air in at this resolution, but a wider one does.
  EXPECT_FLOAT_EQ(value_at(field_of(room(8.6)), {0, 7, 0}), -3);
  EXPECT_FLOAT_EQ(value_at(field_of(room(9.6)), {0, 0, 0}), 3);
}

}  // namespace
}  // namespace sdfbake
