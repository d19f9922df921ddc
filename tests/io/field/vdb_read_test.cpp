// We read what OpenVDB writes.
#include <openvdb/io/Stream.h>

#include <array>
#include <cstring>
#include <random>
#include <sstream>

#include "io/field/sparse/node_reader.hpp"
#include "tests/io/field/openvdb_fixture.hpp"
#include "tests/io/field/random_vdb.hpp"
#include "tests/samples.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using openvdb::Coord;
using openvdb::FloatGrid;

class OpenVdbWriter : public OpenVdbTest {
 protected:
  fs::path stream(const openvdb::GridPtrVec& grids) const {
    std::ostringstream bytes;
    openvdb::io::Stream(bytes).write(grids);
    overwrite(folder_ / "theirs.vdb", bytes.str());
    return folder_ / "theirs.vdb";
  }

  // Leaves and tiles with each mix of inactive values, and so each of the seven ways to store them.
  template <class Grid>
  static typename Grid::Ptr patchwork(std::mt19937& random) {
    const typename Grid::Ptr grid = Grid::create(3);
    const std::vector<std::vector<float>> mixes = {{3},      {-3},        {1.5},       {3, -3},
                                                   {3, 1.5}, {-2.5, 1.5}, {3, -3, 1.5}};
    int x = -3 * kBlockSide;
    for (const std::vector<float>& mix : mixes) {
      const auto inactive = [&] { return mix[random() % mix.size()]; };
      const auto active = [&] { return static_cast<float>(random() % 5000) / 1000 - 2.5F; };
      for (const Coord& at : openvdb::CoordBBox::createCube({x / 8, 0, 0}, 16)) {
        const bool is_on = mix.size() > 1 && random() % 500 == 0;
        grid->tree().addTile(1, at << 3, is_on ? active() : inactive(), is_on);
      }
      for (const unsigned share : {0, 1, 50, 100}) {
        for (const Coord& at : openvdb::CoordBBox::createCube({x, 0, 8 * int(share % 7)}, 8)) {
          const bool is_on = random() % 100 < share;
          grid->tree().setValueOn(at, is_on ? active() : inactive());
          grid->tree().setActiveState(at, is_on);
        }
      }
      x += kBlockSide;
    }
    return grid;
  }

  template <class Grid>
  void expect_read_as_openvdb_reads(uint32_t compression, bool half, std::mt19937& random) const {
    const fs::path path = folder_ / "theirs.vdb";
    const typename Grid::Ptr made = patchwork<Grid>(random);
    made->setSaveFloatAsHalf(half);
    openvdb::io::File file(path.string());
    file.setCompression(compression);
    file.write(openvdb::GridPtrVec{made});

    const typename Grid::Ptr grid = openvdb::gridPtrCast<Grid>(load(path).at(0));
    const SparseField field = load_field(path).field;
    uint64_t active = 0;
    for (auto entry = grid->cbeginValueAll(); entry; ++entry) {
      if (entry.isValueOn() || std::abs(*entry) != 3) active += entry.getVoxelCount();
      if (entry.getLevel() > 1) continue;
      const Coord at = entry.getCoord();
      ASSERT_EQ(value_at(field, {at.x(), at.y(), at.z()}), static_cast<float>(*entry)) << at;
    }
    EXPECT_EQ(count_active(field), active);
    EXPECT_EQ(field.is_half, half);
  }

  // As release 1.0.0 read a file: OpenVDB loads it, and the nodes of one grid are handed over.
  static FileContent read_by_openvdb(const fs::path& path) {
    openvdb::GridBase::Ptr grid;
    openvdb::Int32Grid::Ptr faces;
    const auto is_level_set = [](const openvdb::GridBase::Ptr& one) {
      return one->getGridClass() == openvdb::GRID_LEVEL_SET;
    };
    for (const openvdb::GridBase::Ptr& next : load(path)) {
      if (next->isType<openvdb::Int32Grid>() && next->getName() == "closest_face") {
        faces = openvdb::gridPtrCast<openvdb::Int32Grid>(next);
      }
      if (!next->isType<FloatGrid>() && !next->isType<openvdb::DoubleGrid>()) continue;
      if (!grid || (is_level_set(next) && !is_level_set(grid))) grid = next;
    }
    const auto floats = openvdb::gridPtrCast<FloatGrid>(grid);
    return floats ? handed_over(*floats, faces, path)
                  : handed_over(*openvdb::gridPtrCast<openvdb::DoubleGrid>(grid), faces, path);
  }

  template <class Grid>
  static FileContent handed_over(const Grid& grid, const openvdb::Int32Grid::Ptr& faces,
                                 const fs::path& path) {
    const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
    const auto row = [&](int i) { return Vec3d{matrix(i, 0), matrix(i, 1), matrix(i, 2)}; };
    const auto place = [](Coord at) { return Vec3i{at.x(), at.y(), at.z()}; };
    const InputFile file(path);
    Warnings warnings;
    NodeReader reader({.map = {{row(0), row(1), row(2)}, row(3)},
                       .background = static_cast<float>(grid.background()),
                       .is_level_set = grid.getGridClass() == openvdb::GRID_LEVEL_SET,
                       .is_half = grid.saveFloatAsHalf(),
                       .has_faces = faces != nullptr,
                       .other_grids = 0,
                       .name = grid.getName(),
                       .record = {}},
                      {file, nullptr, warnings});
    auto tile = grid.tree().cbeginValueAll();
    for (tile.setMaxDepth(tile.getLeafDepth() - 1); tile; ++tile) {
      if (!tile.isValueOn() && *tile == grid.background()) continue;
      reader.add_tile(place(tile.getCoord()), tile.getBoundingBox().dim().x(),
                      static_cast<float>(*tile), tile.isValueOn());
    }
    for (auto leaf = grid.tree().cbeginLeaf(); leaf; ++leaf) {
      BrickMask active = {};
      std::array<float, kBrickSamples> values;
      std::array<int32_t, kBrickSamples> numbers;
      for (int n = 0; n < kBrickSamples; ++n) {
        active.set(n, leaf->isValueOn(n));
        values[n] = static_cast<float>(leaf->getValue(n));
        numbers[n] = faces ? faces->tree().getValue(leaf->offsetToGlobalCoord(n)) : 0;
      }
      reader.add_leaf(place(leaf->origin()), active, values, numbers);
    }
    return std::move(reader).finish();
  }

  static FloatGrid::Ptr level_set(const std::string& name = "") {
    const FloatGrid::Ptr grid = FloatGrid::create(3);
    grid->setGridClass(openvdb::GRID_LEVEL_SET);
    grid->setName(name);
    grid->tree().setValue({1, 2, 3}, -0.5);
    return grid;
  }
};

TEST_F(OpenVdbWriter, HasItsTilesAndOddInactiveValuesRead) {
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

TEST_F(OpenVdbWriter, HasEveryEncodingReadAsItReadsThemItself) {
  std::mt19937 random(3);
  for (uint32_t compression = 0; compression < 8; ++compression) {  // zip, masks and Blosc
    for (const bool half : {false, true}) {
      SCOPED_TRACE(testing::Message() << "compression " << compression << ", half " << half);
      expect_read_as_openvdb_reads<FloatGrid>(compression, half, random);
      expect_read_as_openvdb_reads<openvdb::DoubleGrid>(compression, half, random);
    }
  }
}

TEST_F(OpenVdbWriter, HasRandomFilesReadAsItReadsThemItself) {
  const fs::path path = folder_ / "theirs.vdb";
  int compared = 0;
  for (uint32_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomVdb(seed).write(path);
    std::optional<FileContent> theirs;
    const std::string failure = failure_of([&] { theirs = read_by_openvdb(path); });
    if (!theirs) {
      ASSERT_EQ(failure_of([&] { load_field(path); }), failure);
      continue;
    }
    const StoredField ours = load_field(path);
    ASSERT_EQ(hash_of(ours.field), hash_of(theirs->field));
    ASSERT_EQ(ours.grid_name, theirs->grid_name);
    ASSERT_EQ(ours.field.is_half, theirs->field.is_half);
    ++compared;
  }
  EXPECT_GT(compared, 130);
}

TEST_F(OpenVdbWriter, HasTheLibertiesOfOtherWritersAllowedAsItAllowsThem) {
  const auto expect_read_alike = [&](const std::string& bytes) {
    overwrite(folder_ / "a.vdb", bytes);
    const SparseField field = load_field(folder_ / "a.vdb").field;
    EXPECT_EQ(value_at(field, {1, 2, 3}), -0.5);
    EXPECT_EQ(hash_of(field), hash_of(read_by_openvdb(folder_ / "a.vdb").field));
  };
  const FloatGrid::Ptr grid = level_set("skin");
  const std::string_view type = "Tree_float_5_4_3";
  const auto end_offset = [&](const std::string& bytes) {
    return bytes.find(type) + type.size() + sizeof(uint32_t) + 2 * sizeof(uint64_t);
  };

  std::string padded = contents_of(save({grid})) + std::string(16, '\0');
  const uint64_t size = padded.size();
  std::memcpy(&padded[end_offset(padded)], &size, sizeof size);
  expect_read_alike(padded);
  padded[8] = static_cast<char>(240);
  overwrite(folder_ / "a.vdb", padded);
  EXPECT_HOLDS(failure_of([&] { load_field(folder_ / "a.vdb"); }), "version, 240, is newer than");

  std::string stream_with_offsets = contents_of(stream({openvdb::Vec3SGrid::create(), grid}));
  stream_with_offsets[end_offset(stream_with_offsets)] = 1;
  expect_read_alike(stream_with_offsets);

  grid->setSaveFloatAsHalf(true);
  std::string without_suffix = contents_of(stream({grid}));
  without_suffix[without_suffix.find(type) - sizeof(uint32_t)] = static_cast<char>(type.size());
  expect_read_alike(without_suffix.erase(without_suffix.find("_HalfFloat"), 10));
}

TEST_F(OpenVdbWriter, HasAnInstanceReadWithItsOwnTransform) {
  const FloatGrid::Ptr original = level_set("twin");
  const FloatGrid::Ptr instance = original->copy();
  original->setGridClass(openvdb::GRID_UNKNOWN);
  original->setTransform(
      openvdb::math::Transform::createFrustumTransform({{0, 0, 0}, {9, 9, 9}}, 0.5, 2));
  instance->setTransform(openvdb::math::Transform::createLinearTransform(0.5));
  for (const bool is_streamed : {false, true}) {
    const openvdb::GridPtrVec grids = {original, instance};
    const SparseField field = load_field(is_streamed ? stream(grids) : save(grids)).field;
    EXPECT_EQ(value_at(field, {1, 2, 3}), -0.5);
    EXPECT_EQ(field.grid.voxel_size, 0.5);
  }
}

TEST_F(OpenVdbWriter, HasEachKindOfLinearMapRead) {
  using namespace openvdb::math;
  const openvdb::Vec3d shift(1, -2, 3.5);
  const openvdb::Vec3d scale(0.25);
  const std::vector<MapBase::Ptr> maps = {std::make_shared<ScaleMap>(scale),
                                          std::make_shared<UniformScaleMap>(0.25),
                                          std::make_shared<TranslationMap>(shift),
                                          std::make_shared<ScaleTranslateMap>(scale, shift),
                                          std::make_shared<UniformScaleTranslateMap>(0.25, shift),
                                          std::make_shared<UnitaryMap>(),
                                          ScaleTranslateMap(scale, shift).getAffineMap()};
  for (const MapBase::Ptr& map : maps) {
    const FloatGrid::Ptr grid = level_set();
    grid->setTransform(transform_with(*map));
    const fs::path path = save({grid});
    ASSERT_EQ(load_floats(path)->transform().mapType(), map->type());
    const SparseField field = load_field(path).field;
    const sdfbake::Vec3d found = field.grid.position({1, 2, 3});
    EXPECT_EQ(openvdb::Vec3d(found.x, found.y, found.z), grid->indexToWorld(Coord(1, 2, 3)));
    EXPECT_EQ(value_at(field, {1, 2, 3}), -0.5) << map->type();
  }
}

TEST_F(OpenVdbWriter, HasFacesReadThatAreShapedOtherwiseThanTheValues) {
  const FloatGrid::Ptr grid = level_set();
  for (const int x : {8, 128, 4096, 8192}) grid->tree().setValue({x, 0, 0}, 1);
  const auto faces = openvdb::Int32Grid::create(-1);
  faces->setName("closest_face");
  faces->tree().setValue({-8, 0, 0}, 4);
  faces->tree().setValueOff({1, 2, 3}, 5);
  faces->tree().addTile(1, {8, 0, 0}, 6, true);
  faces->tree().addTile(2, {128, 0, 0}, 7, false);
  faces->tree().addTile(3, {4096, 0, 0}, 8, true);
  const SparseField field = load_field(save({faces, grid})).field;
  for (auto sample = grid->cbeginValueOn(); sample; ++sample) {
    const Coord at = sample.getCoord();
    EXPECT_EQ(face_at(field, {at.x(), at.y(), at.z()}), faces->tree().getValue(at)) << at;
  }
}

TEST_F(OpenVdbWriter, HasALevelSetFoundInAStreamBehindGridsOfAnyType) {
  std::mt19937 random(4);
  openvdb::GridPtrVec grids = {patchwork<FloatGrid>(random)};
  for (const char* type : {"Tree_vec3s_5_4_3", "Tree_bool_5_4_3", "Tree_ptdataidx32_5_4_3"}) {
    grids.push_back(openvdb::GridBase::createGrid(type));
    grids.back()->setName("Tree_float_5_4_3");
  }
  grids.push_back(level_set("skin"));
  const StoredField stored = load_field(stream(grids));
  EXPECT_EQ(stored.grid_name, "skin");
  EXPECT_EQ(count_active(stored.field), 1U);
  EXPECT_EQ(value_at(stored.field, {1, 2, 3}), -0.5);
}

TEST_F(OpenVdbWriter, HasALaterFormatReadOnlyIfAllOfItFits) {
  const fs::path path = save({level_set()});
  std::string bytes = contents_of(path);
  bytes[8] = static_cast<char>(240);
  overwrite(path, bytes);
  EXPECT_EQ(value_at(load_field(path).field, {1, 2, 3}), -0.5);
  overwrite(path, bytes.replace(bytes.find("ScaleMap"), 5, "Curve"));
  EXPECT_HOLDS(failure_of([&] { load_field(path); }), "version, 240, is newer than");
}

TEST_F(OpenVdbWriter, HasItsLevelSetPickedFromSeveralGrids) {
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

TEST_F(OpenVdbWriter, HasItsStreamsReadUnlessCutShort) {
  std::ostringstream stream;
  openvdb::io::Stream(stream).write(openvdb::GridPtrVec{level_set()});
  overwrite(folder_ / "a.vdb", stream.str());
  EXPECT_EQ(value_at(load_field(folder_ / "a.vdb").field, {1, 2, 3}), -0.5);
  overwrite(folder_ / "a.vdb", stream.str().substr(0, stream.str().size() - 3));
  EXPECT_HOLDS(failure_of([&] { load_field(folder_ / "a.vdb"); }), "truncated");
}

TEST_F(OpenVdbWriter, HasItsOtherTransformsRefusedByName) {
  const auto failure_with = [&](const std::function<void(openvdb::math::Transform&)>& change) {
    const FloatGrid::Ptr grid = level_set();
    change(grid->transform());
    return failure_of([&] { load_field(save({grid})); });
  };
  EXPECT_HOLDS(failure_with([](auto& map) { map.postRotate(0.1); }), "rotated");
  EXPECT_HOLDS(failure_with([](auto& map) { map.postScale({1, 2, 1}); }), "not uniform");
  EXPECT_HOLDS(failure_with([](auto& map) {
                 map = *map.createFrustumTransform({{0, 0, 0}, {9, 9, 9}}, 0.5, 2);
               }),
               "frustum");
  EXPECT_HOLDS(failure_with([](auto& map) { map.postScale({-1, 1, 1}); }), "mirrors");
}

TEST_F(OpenVdbWriter, HasALeafRefusedWhoseTwoMasksDiffer) {
  const fs::path path = save({level_set()});
  std::string mask(sizeof(BrickMask), '\0');
  mask[10] = 1 << 3;  // the sample (1, 2, 3)
  std::string bytes = contents_of(path);
  const size_t second = bytes.rfind(mask);
  ASSERT_NE(second, std::string::npos);
  bytes[second + 10] = 1 << 4;
  overwrite(path, bytes);
  EXPECT_HOLDS(failure_of([&] { load_field(path); }), "two masks differ");
}

TEST_F(OpenVdbWriter, CannotCrashUsWithADamagedFile) {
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
