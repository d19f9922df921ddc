// OpenVDB reads what we write.
#include <openvdb/tools/Diagnostics.h>

#include <random>

#include "tests/io/field/openvdb_fixture.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using openvdb::Coord;
using openvdb::FloatGrid;

class OpenVdbReader : public OpenVdbTest {
 protected:
  // Inactive samples hold the background, whichever side is the narrower.
  static void expect_same(const FloatGrid& grid, const SparseField& field) {
    EXPECT_EQ(grid.activeVoxelCount(), count_active(field));
    EXPECT_EQ(grid.background(), field.background());
    const auto values = grid.getConstAccessor();
    const Box<int> box = field.grid.box.grown(1).as<int>();
    for (const Coord& at :
         openvdb::CoordBBox(box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z)) {
      const float value = value_at(field, {at.x(), at.y(), at.z()});
      const bool active = value > -field.inside_limit && value < field.outside_limit;
      if (values.isValueOn(at) != active ||
          values.getValue(at) != (active ? value : std::copysign(field.background(), value))) {
        FAIL() << at << " is " << values.getValue(at) << ", not " << value;
      }
    }
  }
};

TEST_F(OpenVdbReader, ReadsEveryCompressionAndPrecisionAtOnceOrDelayed) {
  for (const bool half : {false, true}) {
    SparseField field = balls(small_layout({2, 4}));
    round_for_storage(field, {.half = half});
    for (const Compression compression :
         {Compression::kBlosc, Compression::kZip, Compression::kNone}) {
      const fs::path path = store("a.vdb", field, {.compression = compression});
      for (const bool delayed : {false, true}) expect_same(*load_floats(path, delayed), field);
      EXPECT_EQ(load_floats(path)->saveFloatAsHalf(), half);
    }
  }
}

TEST_F(OpenVdbReader, ReadsLeavesOfEveryLengthAndTexture) {
  std::mt19937 random(1);
  for (const uint32_t distinct : {1U, 3U, 40U, 1U << 24}) {
    for (const bool half : {false, true}) {
      SparseField field =
          sampled(layout_for({{0, 0, 0}, {8 * 513 - 1, 7, 7}}, 1), [&](Index3 index) {
            const double value = (1.0 + static_cast<double>(random() % distinct)) / (distinct + 1);
            return TestSample{sample_number(index) < index.x / 8 ? static_cast<float>(value) : 3};
          });
      round_for_storage(field, {.half = half});
      expect_same(*load_floats(store("a.vdb", field)), field);
    }
  }
}

TEST_F(OpenVdbReader, ReadsTilesAndInactiveLeavesOfBothSigns) {
  SparseField field = sparse_oddities();
  expect_same(*load_floats(store("a.vdb", field)), field);
  round_for_storage(field, {.half = true});
  expect_same(*load_floats(store("a.vdb", field), true), field);
}

TEST_F(OpenVdbReader, FindsNothingWrongWithTheLevelSet) {
  for (const double voxel_size : {0.01, 0.1, 0.7, 1.0 / 3, 1.5e-5}) {
    const SparseField field = balls(layout_for(small_layout().grid.box, voxel_size));
    const FloatGrid::Ptr grid = load_floats(store("a.vdb", field));
    EXPECT_EQ(openvdb::tools::checkLevelSet(*grid, 8), "");
    EXPECT_EQ(grid->voxelSize()[2], voxel_size);
  }
}

TEST_F(OpenVdbReader, AgreesWithTheFilesStatistics) {
  const FloatGrid::Ptr grid =
      load_floats(store("a.vdb", balls(small_layout()), {.grid_name = "d\xc3\xa9"}));
  const openvdb::CoordBBox box = grid->evalActiveVoxelBoundingBox();
  EXPECT_EQ(grid->getName(), "d\xc3\xa9");
  EXPECT_EQ(grid->metaValue<openvdb::Vec3i>("file_bbox_min"), box.min().asVec3i());
  EXPECT_EQ(grid->metaValue<openvdb::Vec3i>("file_bbox_max"), box.max().asVec3i());
  EXPECT_EQ(grid->metaValue<int64_t>("file_voxel_count"),
            static_cast<int64_t>(grid->activeVoxelCount()));
  EXPECT_NEAR(static_cast<double>(grid->metaValue<int64_t>("file_mem_bytes")) /
                  static_cast<double>(grid->memUsage()),
              1, 0.01);
}

TEST_F(OpenVdbReader, WritesNoSmallerFile) {
  const fs::path ours = store("a.vdb", balls(layout_for({{-70, -60, -50}, {80, 60, 70}}, 0.1)));
  EXPECT_LE(fs::file_size(ours), fs::file_size(save(load(ours))) * 103 / 100);
}

TEST_F(OpenVdbReader, SeesAUuidThatFollowsTheContent) {
  const auto uuid = [&](Band band) {
    openvdb::io::File file(store("a.vdb", balls(small_layout(band))).string());
    file.open(false);
    return file.getUniqueTag();
  };
  EXPECT_EQ(uuid({3, 3}), uuid({3, 3}));
  EXPECT_NE(uuid({3, 3}), uuid({3, 4}));
}

TEST_F(OpenVdbReader, ReadsFacesAndAnUnsignedClass) {
  FieldLayout layout = small_layout();
  layout.has_faces = true;
  layout.is_signed = false;
  const SparseField field = balls(layout);
  const openvdb::GridPtrVec grids = load(store("a.vdb", field));
  const auto faces = openvdb::findGridByName(grids, "closest_face");
  EXPECT_EQ(openvdb::findGridByName(grids, "surface")->getGridClass(), openvdb::GRID_UNKNOWN);
  EXPECT_EQ(faces->activeVoxelCount(), count_active(field));
  for (auto face = openvdb::gridPtrCast<openvdb::Int32Grid>(faces)->cbeginValueAll(); face;
       ++face) {
    const Coord at = face.getCoord();
    ASSERT_EQ(*face, face_at(field, {at.x(), at.y(), at.z()}));
  }
}

TEST_F(OpenVdbReader, FindsShiftedSamplesByPosition) {
  const Index3 middle = {(int64_t{5} << 30) - 1000, -(int64_t{1} << 30), 70'000};
  const SparseField field = sampled(layout_for({middle - 4, middle + 4}, 0.25), [&](Index3 index) {
    return TestSample{index == middle ? 0.125F : 0.5F};
  });
  const FloatGrid::Ptr grid = load_floats(store("a.vdb", field));
  const Vec3d position = field.grid.position(middle);
  const Coord at = grid->transform().worldToIndexCellCentered(
      openvdb::Vec3d(position.x, position.y, position.z));
  EXPECT_EQ(at, Coord(-1000, 0, 70'000));
  EXPECT_EQ(grid->tree().getValue(at), 0.125F);
}

TEST_F(OpenVdbReader, SavesOurFieldAgainWithoutADifference) {
  const SparseField field = balls(small_layout({2, 4}));
  const fs::path path = save(load(store("a.vdb", field)));
  EXPECT_EQ(hash_of(load_field(path).field), hash_of(field));
  EXPECT_FALSE(read_record(path));
}

}  // namespace
}  // namespace sdfbake
