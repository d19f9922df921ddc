// The library as its users see it, held against the command.
#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <future>
#include <latch>
#include <map>
#include <sdfbake/sdfbake.hpp>
#include <sstream>

#include "tests/scratch_folder.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

constexpr const char* kKnot = "data/knot.obj";

std::string contents_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

// The box from the origin to (1, 2, 3).
struct Arrays {
  std::vector<double> coordinates = {0, 0, 0, 0, 0, 3, 0, 2, 0, 0, 2, 3,
                                     1, 0, 0, 1, 0, 3, 1, 2, 0, 1, 2, 3};
  std::vector<uint32_t> indices = {0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1,
                                   2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3};
  Mesh mesh() const { return {coordinates, indices}; }
};

template <class Kind>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Kind& error) {
    return error.what();
  }
  return "nothing was thrown";
}

class Library : public testing::Test {
 protected:
  // Runs the command, and returns its messages without the last line's end.
  std::string command(const std::string& arguments) const {
    const ScratchFolder logs;
    const std::string log = logs.path() / "log";
    // NOLINTNEXTLINE(bugprone-command-processor): the test's own words
    EXPECT_NE(std::system(("'" SDFBAKE_COMMAND "' " + arguments + " 2>" + log).c_str()), -1);
    const std::string text = contents_of(log);
    return text.substr(0, text.find_last_not_of('\n') + 1);
  }
  std::string path(const std::string& name) const { return folder_.path() / name; }

  const ScratchFolder folder_;
  const BakeOptions small_ = {.grid = {.resolution = 24}};
};

TEST_F(Library, WritesTheCommandsBytes) {
  const BakeOptions options = {.grid = {.fit = 30, .padding = 4},
                               .band = 4,
                               .offset_voxels = 0.5,
                               .fill_holes = true,
                               .half = true};
  const Field field = bake(read_mesh(kKnot), options).field;
  for (const std::string extension :
       {".vdb", ".nvdb", ".raw", ".npy", ".nrrd", ".sdf", ".ktx2", ".dds", ".exr", ".vf"}) {
    write_field(path("ours" + extension), field, {.name = "a b"});
    command(std::string(kKnot) + " --fit 30 --padding 4 --band 4 --offset-voxels 0.5 --fill-holes" +
            " --half --name 'a b' -o " + path("theirs" + extension));
    EXPECT_TRUE(contents_of(path("ours" + extension)) == contents_of(path("theirs" + extension)))
        << extension;
    const FieldResult read = read_field(path("theirs" + extension));
    EXPECT_EQ(read.field.hash(), field.hash()) << extension;
    write_field(path("again.nrrd"), read.field);
    EXPECT_EQ(read_field(path("again.nrrd")).field.hash(), field.hash()) << extension;
  }
}

TEST_F(Library, PlacesAndQuantisesAsTheCommandDoesAndLeavesTheField) {
  const BakeOptions options = {.grid = {.fit_dims = {{24, 20, 16}}},
                               .axes = {{Axis::kMinusX, Axis::kZ, Axis::kY}},
                               .normalize = Normalize::kGrid};
  const Field field = bake(read_mesh(kKnot), options).field;
  write_field(path("ours.ktx2"), field, {.quantize = 8});
  command(std::string(kKnot) + " --fit 24,20,16 --axes -x,z,y --normalize grid --quantize 8 -o " +
          path("theirs.ktx2"));
  EXPECT_TRUE(contents_of(path("ours.ktx2")) == contents_of(path("theirs.ktx2")));
  EXPECT_EQ(contents_of(path("ours.ktx2.json")), contents_of(path("theirs.ktx2.json")));

  write_field(path("after.exr"), field, {.tiles = 3});
  const Field read = read_field(path("after.exr")).field;
  EXPECT_EQ(read.hash(), field.hash());
  EXPECT_EQ(read.mesh_to_field(), field.mesh_to_field());
  EXPECT_LT(field.mesh_to_field().value_or(std::array<std::array<double, 4>, 4>{})[0][0], 0);
}

TEST_F(Library, RefusesPlacingAndStorageWithNoMeaning) {
  const Mesh box = Arrays().mesh();
  EXPECT_THROW(bake(box, {.grid = {.fit = 16, .fit_dims = {{16, 16, 16}}}}), UsageError);
  EXPECT_THROW(bake(box, {.up = Axis::kMinusY}), UsageError);
  EXPECT_THROW(bake(box, {.axes = {{Axis::kX, Axis::kMinusX, Axis::kZ}}}), UsageError);
  EXPECT_THROW(read_mesh(kKnot, {.reference_root = path("nowhere")}), UsageError);
  const Field half = bake(box, {.grid = {.fit = 12}, .half = true}).field;
  EXPECT_THROW(write_field(path("a.dds"), half, {.quantize = 8}), UsageError);
  EXPECT_THROW(write_field(path("a.dds"), half, {.tiles = 2}), UsageError);
}

TEST_F(Library, RefusesAFieldThatIsTooLongForVf) {
  std::ofstream(path("long.raw"), std::ios::binary) << std::string(size_t{4} * 65536, '\0');
  std::ofstream(path("long.raw.json")) << R"({"dims":[65536,1,1],"origin":[0,0,0],"voxel_size":1})";
  const Field field = read_field(path("long.raw")).field;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "1 to 65535 samples a side",
                      message_of<InputError>([&] { write_field(path("a.vf"), field); }));
  EXPECT_FALSE(fs::exists(path("a.vf")));
}

TEST_F(Library, GivesTheValuesOfAMeshFromMemory) {
  const Field field = bake(Arrays().mesh(), {.grid = {.voxel_size = 0.25}, .full = true}).field;
  ASSERT_EQ(field.dims(), (std::array<int64_t, 3>{11, 15, 19}));
  EXPECT_EQ(field.origin_world(), (std::array{-0.75, -0.75, -0.75}));
  EXPECT_EQ(field.voxel_size(), 0.25);
  EXPECT_EQ(field.active_voxels(), 11U * 15 * 19);
  EXPECT_EQ(field.value(5, 7, 9), -0.5);
  EXPECT_EQ(field.value(5, 7, 18), 0.75);
  EXPECT_GT(field.value(INT64_MAX, -1, 0), 0);

  std::vector<float> values(field.active_voxels());
  field.copy_values(values);
  for (int i = 0; i < std::ssize(values); ++i) {
    ASSERT_EQ(values[i], field.value(i % 11, i / 11 % 15, i / 11 / 15)) << i;
  }
  EXPECT_THROW(field.copy_values(std::span(values).subspan(1)), UsageError);
}

TEST_F(Library, AMeshCanBeBakedAgainAndFloatsMakeTheSameOne) {
  const Arrays box;
  const Mesh mesh = box.mesh();
  const std::string hash = bake(mesh, small_).field.hash();
  EXPECT_EQ(mesh.triangle_count(), 12U);
  EXPECT_EQ(bake(mesh, small_).field.hash(), hash);
  const std::vector<float> floats(box.coordinates.begin(), box.coordinates.end());
  EXPECT_EQ(bake({floats, box.indices}, small_).field.hash(), hash);
}

TEST_F(Library, RefusesBadArrays) {
  const std::map<std::string, void (*)(Arrays&)> flaws = {
      {"vertex 1 has a coordinate that is not finite", [](Arrays& a) { a.coordinates[4] = NAN; }},
      {"face 2 has the index 8", [](Arrays& a) { a.indices[7] = 8; }},
      {"8 vertices but no faces", [](Arrays& a) { a.indices.clear(); }},
      {"indices, 35, is no multiple", [](Arrays& a) { a.indices.pop_back(); }},
      {"coordinates, 25, is no multiple", [](Arrays& a) { a.coordinates.push_back(0); }},
  };
  for (const auto& [says, spoil] : flaws) {
    Arrays arrays;
    spoil(arrays);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, says, message_of<InputError>([&] { arrays.mesh(); }));
  }
}

TEST_F(Library, WarnsOfABadPointThatNoFaceUsesUnlessItIsStrict) {
  Arrays arrays;
  arrays.coordinates.insert(arrays.coordinates.end(), {0, INFINITY, 0});
  const FieldResult baked = bake(arrays.mesh(), small_);
  EXPECT_EQ(baked.field.hash(), bake(Arrays().mesh(), small_).field.hash());
  ASSERT_EQ(baked.warnings.size(), 1U);
  EXPECT_EQ(baked.warnings[0].kind, "unused-bad-vertex");
  EXPECT_THROW(bake(arrays.mesh(), {.strict = true}), InputError);
}

TEST_F(Library, BadOptionsThrowTheCommandsMessage) {
  const std::map<std::string, BakeOptions> cases = {
      {"-r 0", {.grid = {.resolution = 0}}},
      {"--voxel-size nan", {.grid = {.voxel_size = NAN}}},
      {"-r 8 --fit 16", {.grid = {.resolution = 8, .fit = 16}}},
      {"--fit 7", {.grid = {.fit = 7}}},
      {"--padding 2", {.grid = {.padding = 2}}},
      {"--bounds 1,0,0,0,1,1", {.grid = {.bounds_world = Bounds{{1, 0, 0}, {0, 1, 1}}}}},
      {"--scale 0", {.scale = 0}},
      {"--band inf", {.band = kNoLimit}},
      {"--full --band 2", {.band = 2, .full = true}},
      {"--unsigned --union", {.is_unsigned = true, .unite = true}},
      {"--unsigned --offset 0", {.offset = 0, .is_unsigned = true}},
  };
  const Mesh mesh = read_mesh(kKnot);
  const std::string start = std::string(kKnot) + " -o " + path("a.raw") + " ";
  for (const auto& wrong : cases) {
    EXPECT_EQ("sdfbake: " + message_of<UsageError>([&] { bake(mesh, wrong.second); }),
              command(start + wrong.first));
  }
  EXPECT_EQ("sdfbake: " + message_of<UsageError>([] { Context({.threads = 0}); }),
            command(start + "--threads 0"));
  const Field field = bake(mesh, small_).field;
  const auto write = [&] { write_field(path("a.raw"), field, {.compression = Compression::kZip}); };
  EXPECT_EQ("sdfbake: " + message_of<UsageError>(write), command(start + "--compression zip"));
  EXPECT_THROW(write_field(path("a.txt"), field), UsageError);
  EXPECT_TRUE(fs::is_empty(folder_.path()));
}

TEST_F(Library, BadFilesAndLargeJobsThrowTheCommandsMessage) {
  for (const std::string name : {"nan", "index-too-high", "points-only", "missing"}) {
    const std::string file = "tests/cases/refusals/" + name + ".obj";
    EXPECT_EQ(message_of<InputError>([&] { read_mesh(file); }),
              command(file + " -o " + path("a.vdb")));
  }
  const Context tight({.max_memory_bytes = 64 << 20});
  const auto too_large = [&] { bake(read_mesh(kKnot), {.grid = {.resolution = 2000}}, tight); };
  EXPECT_EQ(message_of<MachineError>(too_large),
            command(std::string(kKnot) + " -r 2000 --max-memory 64M -o " + path("a.vdb")));
}

TEST_F(Library, FieldsCountAgainstTheirContextForAsLongAsTheyLive) {
  const Context context({.max_memory_bytes = 24 << 20});
  const Mesh mesh = Arrays().mesh();
  std::vector<Field> kept;
  const auto add = [&] {
    kept.push_back(bake(mesh, {.grid = {.resolution = 100}}, context).field);
  };
  const std::string message = message_of<MachineError>([&] {
    while (kept.size() < 100) add();
  });
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "only 24 MB is available", message);
  EXPECT_GT(kept.size(), 2U);
  kept.clear();
  EXPECT_NO_THROW(add());
}

TEST_F(Library, TwoContextsBakeAtOnceAndOneStopsWithoutTheOther) {
  const Mesh mesh = read_mesh(kKnot);
  std::latch both_measuring(2);
  const auto start = [&](int threads, bool stops) {
    return std::async(std::launch::async, [&, threads, stops] {
      std::stop_source source;
      bool has_met = false;
      const auto meet = [&](std::string_view stage, double /*share*/) {
        if (stage != "measuring" || std::exchange(has_met, true)) return;
        both_measuring.arrive_and_wait();
        if (stops) source.request_stop();
      };
      return bake(mesh, small_, Context({.threads = threads}), {source.get_token(), meet}).field;
    });
  };
  std::future<Field> stopped = start(1, true);
  std::future<Field> finished = start(2, false);
  EXPECT_THROW(stopped.get(), Cancelled);
  EXPECT_EQ(finished.get().hash(), bake(mesh, small_).field.hash());
}

TEST_F(Library, ProgressNamesTheStagesInOrder) {
  std::vector<std::string> stages;
  double last_share = 0;
  const Control control = {.progress = [&](std::string_view stage, double share) {
    if (stages.empty() || stages.back() != stage) stages.emplace_back(stage);
    if (stage == "measuring") last_share = share;
  }};
  const Field field = bake(read_mesh(kKnot, {}, control), small_, {}, control).field;
  write_field(path("a.vdb"), field, {}, {}, control);
  const std::vector<std::string> main = {"reading", "parsing", "preparing", "measuring", "writing"};
  auto next = stages.begin();
  for (const std::string& stage : main) {
    next = std::find(next, stages.end(), stage);
    ASSERT_NE(next, stages.end()) << stage;
  }
  EXPECT_EQ(last_share, 1);
}

TEST_F(Library, CancellingALongBakeReturnsWithinASecond) {
  using Clock = std::chrono::steady_clock;
  for (const BackendKind backend : {BackendKind::kCpu, BackendKind::kReference}) {
    std::stop_source source;
    std::future<Clock::time_point> asked;
    const auto stop_soon = [&](std::string_view stage, double /*share*/) {
      if (stage != "measuring" || asked.valid()) return;
      asked = std::async(std::launch::async, [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        source.request_stop();
        return Clock::now();
      });
    };
    EXPECT_THROW(bake(read_mesh(kKnot), {.grid = {.fit = 400}, .full = true},
                      Context({.threads = 2, .backend = backend}), {source.get_token(), stop_soon}),
                 Cancelled);
    const Clock::time_point returned = Clock::now();
    EXPECT_LT(returned - asked.get(), std::chrono::seconds(1));
  }
}

TEST_F(Library, ReadingAVdbFileShowsProgressAndStopsMidway) {
  write_field(path("a.vdb"), bake(read_mesh(kKnot), {.grid = {.resolution = 256}}).field);
  const Context context({.threads = 2});
  std::stop_source source;
  double stop_at = 2;
  std::vector<double> shares;
  const auto watch = [&](std::string_view stage, double share) {
    if (stage == "reading") shares.push_back(share);
    if (share >= stop_at) source.request_stop();
  };
  read_field(path("a.vdb"), context, {source.get_token(), watch});
  EXPECT_GT(shares.size(), 10U);
  EXPECT_GT(shares.back(), 0.9);
  stop_at = 0.3;
  EXPECT_THROW(read_field(path("a.vdb"), context, {source.get_token(), watch}), Cancelled);
  EXPECT_LT(shares.back(), 0.9);
}

TEST_F(Library, CancellingAWriteLeavesTheEarlierFileAlone) {
  const Field field = bake(read_mesh(kKnot), {.grid = {.resolution = 96}}).field;
  for (const char* name : {"a.vdb", "a.raw", "a.nvdb"}) {
    std::ofstream(path(name)) << "old";
    std::stop_source source;
    const auto stop_midway = [&](std::string_view /*stage*/, double share) {
      if (share > 0) source.request_stop();
    };
    EXPECT_THROW(write_field(path(name), field, {}, {}, {source.get_token(), stop_midway}),
                 Cancelled)
        << name;
    EXPECT_TRUE(contents_of(path(name)) == "old");
    fs::remove(path(name));
    EXPECT_TRUE(fs::is_empty(folder_.path()));
  }
}

}  // namespace
}  // namespace sdfbake
