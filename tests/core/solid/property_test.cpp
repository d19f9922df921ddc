// Parts that touch, overlap or nearly touch at every scale, turned and rounded as exporters do.
#include <algorithm>

#include "core/field/check.hpp"
#include "tests/core/harness.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

constexpr double kHalfThickness = 0.875;

struct Scene {
  std::vector<Soup> solids;  // closed, whatever the mesh leaves out of them
  Soup sheets;
  std::vector<Soup> parts;  // as the mesh has them

  template <class Change>
  void change(Change apply) {
    for (Soup& soup : solids) soup = apply(soup);
    for (Soup& soup : parts) soup = apply(soup);
    sheets = apply(sheets);
  }

  // Each part has vertices of its own, as in an OBJ; or each face has, as in an STL.
  TriangleMesh mesh(bool is_indexed) const {
    Soup all;
    for (const Soup& part : parts) all = joined(all, part);
    TriangleMesh result = mesh_of(all);
    size_t begin = 0;
    for (const Soup& part : parts) {
      const auto first = result.points.begin() + static_cast<ptrdiff_t>(3 * begin);
      for (size_t i = begin; i < begin + part.size() && is_indexed; ++i) {
        for (uint32_t* corner :
             {&result.triangles[i].a, &result.triangles[i].b, &result.triangles[i].c}) {
          *corner =
              static_cast<uint32_t>(std::find(first, result.points.end(), result.points[*corner]) -
                                    result.points.begin());
        }
      }
      begin += part.size();
    }
    return result;
  }
};

double random_gap(Random& random) {
  constexpr std::array kScales = {0.0, 1e-6, 1e-5, 1e-4, 1e-3, 2e-3, 4e-3, 1e-2, 0.1, 1.0};
  return kScales[random.below(kScales.size())] * random.between(-1, 1.5);
}

void export_it(Scene& scene, uint64_t seed) {
  constexpr std::array kSteps = {1e-9, 1e-5, 1e-4, 1e-3};
  if (seed % 3 != 0) scene.change([&](const Soup& soup) { return turned(soup, seed); });
  scene.change([&](const Soup& soup) { return rounded(soup, kSteps[seed / 3 % kSteps.size()]); });
}

// A pile: each part sits on the last, or beside it, across a gap that may be a wedge.
Scene pile(uint64_t seed, bool is_tidy) {
  Random random(seed);
  Scene scene;
  double floor = -12;
  for (size_t count = 3 + random.below(3); count > 0; --count) {
    const double half = 2 + static_cast<double>(random.below(3));
    const auto wide = [&] { return 4 + static_cast<double>(random.below(6)); };
    const bool is_round = random.below(3) == 0;
    const double x = wide();
    const double y = wide();
    Soup solid = is_round
                     ? cylinder(x, half, 16)
                     : box({-x, -y, -half}, {x, y, half}, 1 + static_cast<int>(random.below(2)));
    const double lean = random.below(2) == 0 ? 0 : random_gap(random) / 10;
    for (Face& face : solid) {
      for (Point& corner : face) corner[2] += lean * corner[0];
    }
    const double shift = static_cast<double>(random.below(5)) - 2;
    solid = moved(
        solid, {shift + random_gap(random), random_gap(random), floor + half + random_gap(random)});
    scene.solids.push_back(solid);
    if (!is_tidy && !is_round && random.below(3) == 0)
      solid.resize(solid.size() * 5 / 6);
    else if (!is_tidy && random.below(5) == 0)
      solid = reversed(solid);
    scene.parts.push_back(solid);
    if (random.below(4) == 0) {
      scene.solids.push_back(
          moved(box({0, -3, 0}, {5, 3, 2 * half}), {shift + x + random_gap(random), 0, floor}));
      scene.parts.push_back(scene.solids.back());
    }
    floor += 2 * half;
    if (!is_tidy && random.below(3) == 0) {
      scene.parts.push_back(moved(sheet(13.5, 11.5), {0, 0, floor + random_gap(random)}));
      scene.sheets = joined(scene.sheets, scene.parts.back());
    }
  }
  export_it(scene, seed);
  return scene;
}

// Each sample is at least as deep as in any one solid. One in none is no nearer to zero than its
// distance to the parts allows, and no further either.
testing::AssertionResult is_sound(const SparseField& field, const Scene& scene) {
  constexpr double kTolerance = 0.012;
  const FieldCheck check = check_field(field);
  if (check.jumps > 0) {
    return testing::AssertionFailure()
           << "a jump of " << check.largest_jump_voxels << " at " << check.worst->x << ", "
           << check.worst->y << ", " << check.worst->z;
  }
  for (const Index3 index : some_samples(field, 1500)) {
    const Point point = {static_cast<double>(index.x), static_cast<double>(index.y),
                         static_cast<double>(index.z)};
    double of_solids = 3;
    for (const Soup& solid : scene.solids) {
      const double distance = oracle::distance(solid, point);
      of_solids = std::min(of_solids, oracle::winding(solid, point) > 0.5 ? -distance : distance);
    }
    const double to_sheets = scene.sheets.empty() ? 9 : oracle::distance(scene.sheets, point);
    const double value = value_at(field, index);
    const double most = std::max(std::min(of_solids, to_sheets), -3.0);
    const double least = std::min(of_solids, to_sheets - kHalfThickness);
    if (value > most + kTolerance || (least > kTolerance && value < least - kTolerance)) {
      return testing::AssertionFailure()
             << "sample " << index.x << ", " << index.y << ", " << index.z << " is " << value
             << ", not from " << least << " to " << most;
    }
  }
  return testing::AssertionSuccess();
}

bool has_inside_near(const SparseField& field, Vec3d point) {
  bool found = false;
  for_each_cell(samples_in(Box<double>{point, point}.grown(2)), 1, [&](Vec3i sample) {
    found = found ||
            (length(sample.as<double>() - point) <= 2 && value_at(field, sample.as<int64_t>()) < 0);
  });
  return found;
}

uint64_t seed_count() {
  const char* asked = std::getenv("SDFBAKE_SEEDS");
  return asked != nullptr ? std::stoull(asked) : 48;
}

class AnyPile : public OnBackend {};
INSTANTIATE_TEST_SUITE_P(On, AnyPile, testing::Values("cpu", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(AnyPile, UnitesSoundly) {
  BakeOptions options = unit_voxels();
  options.unite = true;
  for (uint64_t seed = 0; seed < seed_count(); ++seed) {
    const Scene scene = pile(seed, true);
    EXPECT_TRUE(
        is_sound(bake_on(*backend_named(GetParam()), scene.mesh(true), options).field, scene))
        << seed;
  }
}

TEST_P(AnyPile, BecomesOneSoundSolid) {
  BakeOptions options = unit_voxels();
  options.solid = true;
  for (uint64_t seed = 0; seed < seed_count(); ++seed) {
    const Scene scene = pile(seed, false);
    const SparseField field =
        bake_on(*backend_named(GetParam()), scene.mesh(seed % 2 == 0), options).field;
    EXPECT_TRUE(is_sound(field, scene)) << seed;
    for (const Soup& part : scene.parts) {
      for (const Face& face : part) {
        const Vec3d centre = {(face[0][0] + face[1][0] + face[2][0]) / 3,
                              (face[0][1] + face[1][1] + face[2][1]) / 3,
                              (face[0][2] + face[1][2] + face[2][2]) / 3};
        ASSERT_TRUE(has_inside_near(field, centre)) << seed;
      }
    }
  }
}

TEST_P(AnyPile, OfHundredsOfBoxesIsSound) {
  for (uint64_t seed = 0; seed < seed_count() / 24; ++seed) {
    Random random(seed);
    Scene scene;
    for (uint64_t n = 0; n < 300; ++n) {
      const Soup part = n % 10 == 0 ? box({-20, -2, -2}, {20, 2, 2}) : box({-4, -4, -4}, {4, 4, 4});
      scene.parts.push_back(moved(turned(part, 300 * seed + n), random.point(8)));
    }
    scene.solids = scene.parts;
    BakeOptions options = unit_voxels();
    (seed % 2 == 0 ? options.solid : options.unite) = true;
    const SparseField field = bake_on(*backend_named(GetParam()), scene.mesh(false), options).field;
    EXPECT_TRUE(is_sound(field, scene)) << seed;
    // No buried face is left.
    EXPECT_EQ(value_at(field, {0, 0, 0}), -3) << seed;
  }
}

// With the rounding below the width that counts as touching, no wall between them may show.
TEST_P(AnyPile, OfTouchingBoxesIsOneBox) {
  for (uint64_t seed = 0; seed < seed_count() / 4; ++seed) {
    Random random(seed);
    Scene scene;
    for (int n = 0; n < 64; ++n) {
      const Vec3d low = lane_offset(n).as<double>() * 6 - 12.0;
      scene.parts.push_back(moved(box({low.x, low.y, low.z}, {low.x + 6, low.y + 6, low.z + 6}),
                                  random.point(seed % 2 == 0 ? 0 : 3e-4)));
    }
    scene.solids = {box({-12, -12, -12}, {12, 12, 12})};
    if (seed % 3 != 0)
      scene.change([&](const Soup& soup) { return rounded(turned(soup, seed), 5e-4); });
    for (const bool solid : {false, true}) {
      BakeOptions options = unit_voxels();
      (solid ? options.solid : options.unite) = true;
      EXPECT_TRUE(is_sound(
          bake_on(*backend_named(GetParam()), scene.mesh(seed % 4 < 2), options).field, scene))
          << seed << (solid ? " as a solid" : " united");
    }
  }
}

}  // namespace
}  // namespace sdfbake
