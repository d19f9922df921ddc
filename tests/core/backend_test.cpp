// The same bits on every back end, however the work is cut.
#include <cmath>

#include "cuda/cuda_backend.hpp"
#include "tests/core/harness.hpp"
#include "tests/scopes.hpp"

namespace sdfbake {
namespace {

using namespace shapes;

class SameBits : public OnBackend {};
INSTANTIATE_TEST_SUITE_P(On, SameBits,
                         testing::Values("reference", "portable", "avx2", "avx512", "neon", "cuda"),
                         [](const auto& test) { return test.param; });

struct Golden {
  const char* name;
  Soup soup;
  void (*set)(BakeOptions&);
  const char* hash;
};

// Users keep hashes like these in their CI: one may change only to correct a wrong field.
TEST_P(SameBits, GiveTheGoldenHashes) {
  const Soup open = cut_off(blob(22, 6, 3), 12);
  const Soup kitbash = joined(open, moved(blob(9, 4, 4), {18, 3, 0}));
  Soup trough = box({-4000.3, -100.2, -8.2}, {4000.3, 100.2, 8.2});
  trough.resize(trough.size() - 2);
  const Golden goldens[] = {
      {"closed", blob(40, 8, 1), [](BakeOptions&) {}, "41096e824e84efc1d18be91c28b95ce4"},
      {"large faces", tilted(box({-70, -50, -30}, {70, 50, 30})), [](BakeOptions&) {},
       "37348a0b3f88437b1b725ea012f03085"},
      {"tiny faces", blob(9, 20, 2), [](BakeOptions& o) { o.closest_face = true; },
       "3b2bceb7c1b81089612e0af972c15298"},
      {"unsigned", loose(257, 30, 8, 5), [](BakeOptions& o) { o.is_unsigned = true; },
       "dcfd50864f09b0e38bdbb873b9d0ff62"},
      {"open", open, [](BakeOptions& o) { o.offset = 1.5; }, "704b2a6612ad15aab1f2234fe15c96cc"},
      {"cracked", cracked(blob(14, 8, 6)), [](BakeOptions&) {}, "29e8a6569af52fc9306c2842e5c20a1c"},
      {"long open edges, with winding numbers in the slack", trough,
       [](BakeOptions& o) { o.grid.bounds_world = Bounds{{-60, -60, -30}, {60, 60, 30}}; },
       "6ceddf7ecb1bdb1bc8a384cf6ecc9f13"},
      {"mended", kitbash, [](BakeOptions& o) { o.unite = o.fill_holes = o.closest_face = true; },
       "1348ff579cf6bc1cde90b20faa3bc51a"},
      {"full", kitbash,
       [](BakeOptions& o) {
         o.grid = {.fit = 29};
         o.inside_band = o.outside_band = kNoLimit;
         o.closest_face = true;
       },
       "9bc1e900ecbba109d1ef12336e151653"},
  };
  for (const Golden& golden : goldens) {
    BakeOptions options = unit_voxels();
    golden.set(options);
    EXPECT_EQ(hash_of(baked(golden.soup, options).field), golden.hash) << golden.name;
  }
}

BakeOptions random_options(Random& random) {
  BakeOptions options = unit_voxels();
  options.grid.voxel_size = random.between(0.6, 2);
  options.inside_band = random.below(6) == 0 ? kNoLimit : random.between(0.1, 6);
  options.outside_band = random.between(0.1, 6);
  options.offset = random.below(2) == 0 ? 0 : random.between(-4, 4);
  options.unite = random.below(3) == 0;
  options.fill_holes = random.below(3) == 0;
  options.closest_face = random.below(2) == 0;
  if (random.below(3) == 0) options.grid.bounds_world = Bounds{{-9, -30, -4}, {30, 5, 11}};
  return options;
}

class AnyOptions : public OnBackend {};
INSTANTIATE_TEST_SUITE_P(On, AnyOptions, testing::Values("cpu", "cuda"),
                         [](const auto& test) { return test.param; });

TEST_P(AnyOptions, GiveTheReferencesBits) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Soup soup =
        joined(cut_off(blob(14, 3, seed), random.between(0, 25)), loose(seed % 4, 12, 10, seed));
    const BakeOptions options = random_options(random);
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// Wide ones, needles and slivers, with corners anywhere or on samples.
TEST_P(SameBits, GiveTheReferencesBitsAlongLargeTriangles) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Soup soup = loose(3, 20, 70, seed);
    for (int sliver = 0; sliver < 4; ++sliver) {
      const double length = random.between(20, 90), width = std::pow(10, random.between(-4, 1.3));
      const double apex = sliver % 2 == 0 ? length : random.between(-length, length);
      const Soup flat = {{Point{-length, 0, 0}, Point{length, 0, 0}, Point{apex, width, 0}}};
      soup = joined(soup,
                    moved(sliver == 0 ? flat : turned(flat, 4 * seed + sliver), random.point(20)));
    }
    if (seed % 3 == 0) soup = rounded(soup, 1);
    BakeOptions options = unit_voxels();
    options.is_unsigned = true;
    options.closest_face = seed % 2 == 0;
    options.outside_band = random.between(0.5, 6);
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// Corners on samples put samples right on caps and rims, and open bars have caps of two kinds.
TEST_P(AnyOptions, GiveTheReferencesSignsAmongOpenParts) {
  for (uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed);
    Soup soup = seed % 6 == 5 ? cracked(blob(9, 9, seed), 0.3) : Soup();
    for (size_t part = 2 + random.below(9); part > 0; --part) {
      const Point low = random.point(14);
      Soup open = box(low, {low[0] + random.between(2, 40), low[1] + random.between(2, 20),
                            low[2] + random.between(2, 9)});
      open.erase(open.begin(), open.begin() + static_cast<ptrdiff_t>(2 + 2 * random.below(4)));
      soup = joined(soup, random.below(5) == 0 ? reversed(open) : open);
    }
    soup = seed % 3 == 0 ? turned(soup, seed) : rounded(soup, seed % 3 == 1 ? 1 : 0.25);
    BakeOptions options = unit_voxels();
    options.trust_normals = seed % 5 == 0;
    if (seed % 4 == 0) options.grid.bounds_world = Bounds{{-9, -30, -4}, {30, 5, 11}};
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// The quick sum closes these in its own way, and so with other crossing counts.
TEST_P(AnyOptions, GiveTheReferencesSignsAmongChannels) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    Soup soup = box({-30, -30, -20}, {30, 30, -12});
    soup.resize(10);
    for (int bar = 0; bar < 5; ++bar) {
      const Soup one = channel(random.between(10, 40), random.between(0.4, 6), 3 + bar);
      soup = joined(soup, moved(seed % 2 == 0 ? one : turned(one, seed + bar), random.point(20)));
    }
    // No column of samples crosses an upright tube's sides.
    Soup post = box({42.3, 1.2, -40}, {random.between(44, 52), 5.4, 40});
    post.resize(8);
    soup = joined(soup, post);
    if (seed % 4 == 0) soup = rounded(soup, 0.25);
    BakeOptions options = unit_voxels();
    if (seed % 3 == 0) options.grid.bounds_world = Bounds{{-19, -30, -14}, {30, 5, 11}};
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// Holes this wide have bricks far enough from their rims for each size of cube to interpolate.
TEST_P(AnyOptions, GiveTheReferencesSignsAroundWideHoles) {
  for (uint64_t seed = 0; seed < 4; ++seed) {
    Random random(seed);
    Soup tray = box({-60, -45, 0}, {50, 45, random.between(3, 12)}, 1 + static_cast<int>(seed));
    tray.resize(tray.size() * 5 / 6);
    Soup soup = joined(tray, moved(cut_off(blob(25, 6, seed), 5), random.point(20)));
    if (seed % 2 == 1) soup = turned(soup, seed);
    EXPECT_EQ(hash_of(baked(soup).field), hash_of(bake_on(*backend_named("reference"), soup).field))
        << seed;
  }
}

// There the winding number passes the threshold so slowly that whole bricks settle in the slack.
TEST_P(AnyOptions, GiveTheReferencesSignsInTheMiddleOfAVastHole) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    const double half = 110 + 40 * static_cast<double>(seed);
    Soup tub = box({-half, -half, -half}, {half, half, 0});
    tub.resize(10);
    BakeOptions options = unit_voxels();
    options.grid.bounds_world = Bounds{{-32, -32, -32}, {31, 31, 31}};
    const Soup soup = turned(tub, seed);
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// Smooth, cracked, rough and doubled ones, beside large ones that tie with them.
TEST_P(AnyOptions, GiveTheReferencesBitsAmongTinyTriangles) {
  const Soup kinds[] = {blob(6, 30, 7), cracked(blob(17, 20, 1), 0.2), loose(5000, 12, 1.5, 3),
                        joined(box({-9, -9, -1}, {9, 9, 1}, 16), box({-9, -9, -1}, {9, 9, 1}, 16))};
  for (uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    BakeOptions options = random_options(random);
    options.closest_face = seed < 8;
    options.fill_holes = false;
    if (seed % 4 == 1 || seed % 4 == 2)
      options = {.grid = options.grid, .is_unsigned = true, .closest_face = seed < 8};
    const Soup soup = joined(kinds[seed % 4], box({-9, -9, -1}, {9, 9, 1}));
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

// There the CPU clusters triangles that are too large for that elsewhere.
TEST_P(AnyOptions, GiveTheReferencesBitsInACrowd) {
  BakeOptions options = unit_voxels();
  options.is_unsigned = options.closest_face = true;
  const Soup soup = loose(6000, 25, 2.6, 1);
  EXPECT_EQ(hash_of(baked(soup, options).field),
            hash_of(bake_on(*backend_named("reference"), soup, options).field));
}

TEST_P(AnyOptions, GiveTheReferencesBitsForSolids) {
  Soup pit = reversed(box({-12, -12, -9}, {12, 12, 0}));
  pit.resize(10);
  for (uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const Soup soup = joined(joined(pit, moved(sheet(16, 6, 3), random.point(6))),
                             joined(cut_off(blob(7, 3, seed), 4), box({-15, -2, -6}, {15, 2, -3})));
    BakeOptions options = random_options(random);
    options.solid = true;
    options.fill_cavities = seed % 4 == 0;
    if (seed % 3 == 0) options.thickness_voxels = random.between(0.5, 9);
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << seed;
  }
}

TEST_P(AnyOptions, GiveTheSameBitsByWindowsAndBySearch) {
  BakeOptions options = unit_voxels();
  options.closest_face = true;
  options.outside_band = 9;
  Warnings warnings;
  const TriangleMesh mesh = mesh_of(blob(20, 12, 1));
  Plan plan = plan_bake(measure(mesh), options, warnings);
  const auto hash_with = [&](bool search) {
    plan.search = search;
    const Surface surface = prepare_surface(mesh, plan, warnings);
    return hash_of(compute_field(surface, plan, *backend_named(GetParam()), warnings).field);
  };
  EXPECT_EQ(hash_with(false), hash_with(true));
}

// On each side of what a warp holds, and of the most that are sifted. Doubled faces tie everywhere.
TEST_P(AnyOptions, GiveTheReferencesBitsInFullFieldsOfFewTriangles) {
  for (const size_t count : {1, 2, 31, 32, 33, 64, 65}) {
    Soup soup = loose(count - count / 8, 25, count % 2 == 0 ? 3 : 20, count);
    soup = joined(soup, Soup(soup.begin(), soup.begin() + static_cast<ptrdiff_t>(count / 8)));
    BakeOptions options;
    options.grid = {.fit = 45};
    options.outside_band = kNoLimit;
    options.is_unsigned = count % 2 == 0;
    options.closest_face = count != 33;
    EXPECT_EQ(hash_of(baked(soup, options).field),
              hash_of(bake_on(*backend_named("reference"), soup, options).field))
        << count;
  }
}

TEST_P(AnyOptions, StopAtTheMemoryLimit) {
  Warnings warnings;
  const TriangleMesh mesh = mesh_of(blob(100, 4, 1));
  const Plan plan = plan_bake(measure(mesh), unit_voxels(), warnings);
  const Surface surface = prepare_surface(mesh, plan, warnings);
  const WithMemory limit(1 << 20);
  EXPECT_THROW(backend_named(GetParam())->compute(surface, plan), OverBudget);
}

TEST(SmallCard, ComputesInSlabsWithTheSameBits) {
  if (backend_named("cuda") == nullptr) GTEST_SKIP() << "this machine has no GPU";
  const Soup soup = cut_off(blob(300, 12, 1), 250);
  const std::string whole = hash_of(bake_on(*backend_named("cpu"), soup).field);
  EXPECT_EQ(hash_of(bake_on(*make_cuda_backend({0, 24 << 20}), soup).field), whole);
  EXPECT_THROW(bake_on(*make_cuda_backend({0, 1 << 20}), soup), Error);
}

}  // namespace
}  // namespace sdfbake
