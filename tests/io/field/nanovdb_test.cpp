// NanoVDB reads what we write, and we read what it writes. Its tools moved in release 32.7.
#include <iostream>  // older releases use it without including it

#define NANOVDB_USE_BLOSC
#define NANOVDB_USE_ZIP
#if __has_include(<nanovdb/io/IO.h>)
#include <nanovdb/io/IO.h>
#include <nanovdb/tools/CreatePrimitives.h>
#include <nanovdb/tools/GridValidator.h>
namespace nanotools = nanovdb::tools;
#else
#include <nanovdb/util/GridValidator.h>
#include <nanovdb/util/IO.h>
#include <nanovdb/util/Primitives.h>
namespace nanotools = nanovdb;
#endif

#include "tests/fields.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

nanovdb::Coord coord_of(Index3 index) {
  const Vec3i at = index.as<int32_t>();
  return {at.x, at.y, at.z};
}

template <class Stored>
nanovdb::GridHandle<> ball() {
#if __has_include(<nanovdb/io/IO.h>)
  return nanotools::createLevelSetSphere<Stored>(20, {3, 5, -7}, 0.5);
#else
  return nanotools::createLevelSetSphere<float, Stored>(20, {3, 5, -7}, 0.5);
#endif
}

class NanoVdb : public FolderTest {
 protected:
  template <class Stored>
  void expect_we_read(nanovdb::io::Codec codec) const {
    const nanovdb::GridHandle<> handle = ball<Stored>();
    nanovdb::io::writeGrid((folder_ / "a.nvdb").string(), handle, codec);
    const SparseField field = load_field(folder_ / "a.nvdb").field;
    const auto& grid = *handle.grid<Stored>();
    const auto values = grid.getAccessor();
    EXPECT_EQ(field.grid.voxel_size, 0.5);
    EXPECT_EQ(count_active(field), grid.activeVoxelCount());
    int wrong = 0;
    for_each_sample(field.grid.box.grown(1), [&](Index3 index) {
      const nanovdb::Coord at = coord_of(index);
      const float value = values.getValue(at);
      wrong += value_at(field, index) != (values.isActive(at) ? value : std::copysign(1.5F, value));
    });
    EXPECT_EQ(wrong, 0);
  }
};

TEST_F(NanoVdb, ReadsEverySample) {
  for (const SparseField& field : {balls(small_layout({2, 4})), sparse_oddities()}) {
    const auto handle = nanovdb::io::readGrid(
        store("a.nvdb", field, {.grid_name = "skin of a thing"}).string(), "skin of a thing");
    const auto& grid = *handle.grid<float>();
    EXPECT_TRUE(grid.isLevelSet());
    EXPECT_EQ(grid.voxelSize()[1], field.grid.voxel_size);
    EXPECT_EQ(grid.activeVoxelCount(), count_active(field));
    const auto values = grid.getAccessor();
    int wrong = 0;
    for_each_sample(field.grid.box.grown(1), [&](Index3 index) {
      const nanovdb::Coord at = coord_of(index);
      const float value = value_at(field, index);
      const bool active = value > -field.inside_limit && value < field.outside_limit;
      wrong += values.isActive(at) != active ||
               values.getValue(at) != (active ? value : std::copysign(field.background(), value));
    });
    EXPECT_EQ(wrong, 0);
  }
}

TEST_F(NanoVdb, FindsTheGridValidAndItsStatisticsRight) {
  FieldLayout layout = small_layout();
  layout.grid.origin_world = {1, 2, 3};
  const std::string path = store("a.nvdb", balls(layout)).string();
  const auto ours = nanovdb::io::readGrid(path);
  auto again = nanovdb::io::readGrid(path);
#if __has_include(<nanovdb/io/IO.h>)
  EXPECT_TRUE(nanotools::isValid(ours.grid<float>(), nanovdb::CheckMode::Full, true));
  nanotools::updateGridStats(again.grid<float>(), nanotools::StatsMode::All);
#else
  EXPECT_TRUE(nanotools::isValid(*ours.grid<float>(), true, true));
  nanotools::gridStats(*again.grid<float>(), nanotools::StatsMode::All);
#endif
  const auto expect_same = [](const auto& a, const auto& b) {
    EXPECT_TRUE(a.bbox() == b.bbox());
    EXPECT_EQ(a.minimum(), b.minimum());
    EXPECT_EQ(a.maximum(), b.maximum());
    EXPECT_NEAR(a.average(), b.average(), 1e-7);
    EXPECT_NEAR(a.stdDeviation(), b.stdDeviation(), 1e-6);
  };
  const auto& tree = ours.grid<float>()->tree();
  const auto& recounted = std::as_const(again).grid<float>()->tree();
  expect_same(tree.root(), recounted.root());
  for (uint32_t i = 0; i < tree.nodeCount(1); ++i) {
    expect_same(tree.getFirstNode<1>()[i], recounted.getFirstNode<1>()[i]);
  }
  for (uint32_t i = 0; i < tree.nodeCount(0); ++i) {
    expect_same(tree.getFirstNode<0>()[i], recounted.getFirstNode<0>()[i]);
  }
  for (const int end : {0, 1}) {
    EXPECT_LT(
        (ours.grid<float>()->worldBBox()[end] - again.grid<float>()->worldBBox()[end]).length(),
        1e-12);
  }
}

TEST_F(NanoVdb, HasItsCompressedFilesRead) {
  for (const auto codec :
       {nanovdb::io::Codec::NONE, nanovdb::io::Codec::ZIP, nanovdb::io::Codec::BLOSC}) {
    expect_we_read<float>(codec);
  }
}

TEST_F(NanoVdb, HasItsQuantisedGridsRead) {
  expect_we_read<nanovdb::Fp4>(nanovdb::io::Codec::NONE);
  expect_we_read<nanovdb::Fp16>(nanovdb::io::Codec::NONE);
  expect_we_read<nanovdb::FpN>(nanovdb::io::Codec::NONE);
}

TEST_F(NanoVdb, HasABareGridRead) {
  const nanovdb::GridHandle<> handle = ball<float>();
  overwrite(folder_ / "a.nvdb",
            {reinterpret_cast<const char*>(handle.data()), handle.grid<float>()->gridSize()});
  EXPECT_EQ(count_active(load_field(folder_ / "a.nvdb").field),
            handle.grid<float>()->activeVoxelCount());
}

}  // namespace
}  // namespace sdfbake
