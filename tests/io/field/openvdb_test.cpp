// OpenVDB reads what we write, and we read what it writes.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/Diagnostics.h>

#include <random>
#include <sstream>

#include "tests/fields.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using openvdb::Coord;
using openvdb::FloatGrid;

class OpenVdb : public FolderTest {
 protected:
  OpenVdb() { openvdb::initialize(); }

  static openvdb::GridPtrVec load(const fs::path& path, bool delayed = false) {
    openvdb::io::File file(path.string());
    file.open(delayed);
    return *file.getGrids();
  }
  static FloatGrid::Ptr load_floats(const fs::path& path, bool delayed = false) {
    return openvdb::gridPtrCast<FloatGrid>(load(path, delayed).at(0));
  }
  fs::path save(const openvdb::GridPtrVec& grids) const {
    openvdb::io::File((folder_ / "theirs.vdb").string()).write(grids);
    return folder_ / "theirs.vdb";
  }

  static FloatGrid::Ptr level_set(const std::string& name = "") {
    const FloatGrid::Ptr grid = FloatGrid::create(3);
    grid->setGridClass(openvdb::GRID_LEVEL_SET);
    grid->setName(name);
    grid->tree().setValue({1, 2, 3}, -0.5);
    return grid;
  }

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

TEST_F(OpenVdb, ReadsEveryCompressionAndPrecisionAtOnceOrDelayed) {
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

TEST_F(OpenVdb, ReadsLeavesOfEveryLengthAndTexture) {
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

TEST_F(OpenVdb, ReadsTilesAndInactiveLeavesOfBothSigns) {
  SparseField field = sparse_oddities();
  expect_same(*load_floats(store("a.vdb", field)), field);
  round_for_storage(field, {.half = true});
  expect_same(*load_floats(store("a.vdb", field), true), field);
}

TEST_F(OpenVdb, FindsNothingWrongWithTheLevelSet) {
  for (const double voxel_size : {0.01, 0.1, 0.7, 1.0 / 3, 1.5e-5}) {
    const SparseField field = balls(layout_for(small_layout().grid.box, voxel_size));
    const FloatGrid::Ptr grid = load_floats(store("a.vdb", field));
    EXPECT_EQ(openvdb::tools::checkLevelSet(*grid, 8), "");
    EXPECT_EQ(grid->voxelSize()[2], voxel_size);
  }
}

TEST_F(OpenVdb, AgreesWithTheFilesStatistics) {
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

TEST_F(OpenVdb, WritesNoSmallerFile) {
  const fs::path ours = store("a.vdb", balls(layout_for({{-70, -60, -50}, {80, 60, 70}}, 0.1)));
  EXPECT_LE(fs::file_size(ours), fs::file_size(save(load(ours))) * 103 / 100);
}

TEST_F(OpenVdb, SeesAUuidThatFollowsTheContent) {
  const auto uuid = [&](Band band) {
    openvdb::io::File file(store("a.vdb", balls(small_layout(band))).string());
    file.open(false);
    return file.getUniqueTag();
  };
  EXPECT_EQ(uuid({3, 3}), uuid({3, 3}));
  EXPECT_NE(uuid({3, 3}), uuid({3, 4}));
}

TEST_F(OpenVdb, ReadsFacesAndAnUnsignedClass) {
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

TEST_F(OpenVdb, FindsShiftedSamplesByPosition) {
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

TEST_F(OpenVdb, SavesOurFieldAgainWithoutADifference) {
  const SparseField field = balls(small_layout({2, 4}));
  const fs::path path = save(load(store("a.vdb", field)));
  EXPECT_EQ(hash_of(load_field(path).field), hash_of(field));
  EXPECT_FALSE(read_record(path));
}

TEST_F(OpenVdb, HasItsTilesAndOddInactiveValuesRead) {
  const FloatGrid::Ptr grid = level_set();
  grid->tree().addTile(1, {8, 0, 0}, 1.5, true);
  grid->tree().addTile(2, {128, 0, 0}, -1, true);
  grid->tree().addTile(3, {4096, 0, 0}, -3, false);
  grid->tree().setValueOff({0, 0, 0}, 2);
  const StoredField stored = load_field(save({grid}));
  EXPECT_FALSE(stored.provenance);
  EXPECT_EQ(count_active(stored.field), grid->activeVoxelCount() + 1);
  for (const Vec3i at :
       {Vec3i{0, 0, 0}, {1, 2, 3}, {15, 7, 7}, {16, 0, 0}, {255, 9, 127}, {8191, 5, 4095}}) {
    EXPECT_EQ(value_at(stored.field, at.as<int64_t>()), grid->tree().getValue({at.x, at.y, at.z}));
  }
  grid->tree().addTile(3, {8192, 0, 0}, 1, true);
  EXPECT_HOLDS(failure_of([&] { load_field(save({grid})); }), "its tiles cover more than");
}

TEST_F(OpenVdb, HasItsLevelSetPickedFromSeveralGrids) {
  const FloatGrid::Ptr fog = FloatGrid::create();
  for (const char* name : {"", "skin"}) {
    const StoredField stored =
        load_field(save({openvdb::Vec3SGrid::create(), fog, level_set(name)}));
    EXPECT_EQ(value_at(stored.field, {1, 2, 3}), -0.5);
    EXPECT_TRUE(stored.warnings.has("several-grids"));
  }
  EXPECT_HOLDS(failure_of([&] { load_field(save({openvdb::Vec3SGrid::create()})); }),
               "no float grid: it holds only grids of vec3s");
}

TEST_F(OpenVdb, HasItsStreamsReadUnlessCutShort) {
  std::ostringstream stream;
  openvdb::io::Stream(stream).write(openvdb::GridPtrVec{level_set()});
  overwrite(folder_ / "a.vdb", stream.str());
  EXPECT_EQ(value_at(load_field(folder_ / "a.vdb").field, {1, 2, 3}), -0.5);
  overwrite(folder_ / "a.vdb", stream.str().substr(0, stream.str().size() - 3));
  EXPECT_HOLDS(failure_of([&] { load_field(folder_ / "a.vdb"); }), "truncated");
}

TEST_F(OpenVdb, HasItsOtherTransformsRefusedByName) {
  const auto failure_with = [&](const std::function<void(openvdb::math::Transform&)>& change) {
    const FloatGrid::Ptr grid = level_set();
    change(grid->transform());
    return failure_of([&] { load_field(save({grid})); });
  };
  EXPECT_HOLDS(failure_with([](auto& map) { map.postRotate(0.1); }), "rotated");
  EXPECT_HOLDS(failure_with([](auto& map) { map.postScale({1, 2, 1}); }), "not uniform");
  EXPECT_HOLDS(failure_with([](auto& map) { map.postScale({-1, 1, 1}); }), "mirrors");
}

TEST_F(OpenVdb, CannotCrashUsWithADamagedFile) {
  const fs::path path = store("a.vdb", balls(layout_for({{0, 0, 0}, {20, 20, 20}}, 1)));
  const std::string whole = contents_of(path);
  std::mt19937 random(2);
  int refused = 0;
  for (int round = 0; round < 20; ++round) {
    std::string bytes = whole;
    bytes.replace(random() % (bytes.size() - 300), 300, 300, static_cast<char>(random()));
    overwrite(path, bytes);
    const std::string failure = failure_of([&] { load_field(path); });
    if (failure == "no failure") continue;
    EXPECT_HOLDS(failure, "3: " + path.string());
    ++refused;
  }
  EXPECT_GT(refused, 5);
}

}  // namespace
}  // namespace sdfbake
