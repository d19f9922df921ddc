// Reads a VDB file with OpenVDB and sends its distance grid to standard output, as
// vdb_messages.hpp describes. sdfbake runs it; it is of no use by hand.
#include <openvdb/io/Stream.h>
#include <openvdb/openvdb.h>
#include <tbb/global_control.h>

#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <new>
#include <optional>

#include "core/os/helper_process.hpp"
#include "io/field/sparse/vdb_messages.hpp"

namespace sdfbake {
namespace {

std::FILE* to_sdfbake = nullptr;

struct Refusal {
  std::string cause;
  std::string remedy;
};

template <class T>
void send(const T& value) {
  if (std::fwrite(&value, sizeof value, 1, to_sdfbake) != 1) std::_Exit(1);
}

void send_text(const std::string& text) {
  send(static_cast<uint32_t>(text.size()));
  std::fwrite(text.data(), 1, text.size(), to_sdfbake);
}

// Set if sdfbake allows less memory than a sound file may take. Running out is then no sign of
// damage.
struct TightBudget {
  uint64_t allowed_bytes;
  uint64_t needed_bytes = 0;  // as far as the file tells
};
std::optional<TightBudget> tight_budget;

// It leaves at once, because OpenVDB needs memory to take a half-read tree apart.
[[noreturn]] void leave_over_budget() {
  send(VdbMessage::kOverBudget);
  send(std::max(tight_budget->needed_bytes, tight_budget->allowed_bytes));
  std::fflush(to_sdfbake);
  std::_Exit(0);
}

// OpenVDB allocates whatever a damaged count asks for. A sound file grows at most 33 times when
// it is loaded: that is a node with nothing in it but its masks.
void limit_resources(const std::string& path, uint64_t allowed_bytes) {
  const uint64_t file_bytes = std::filesystem::file_size(path);
  const uint64_t sound_bytes = (uint64_t{256} << 20) + 40 * file_bytes;
  const OwnMemory now = own_memory();
  const uint64_t room = allowed_bytes - std::min(allowed_bytes, now.resident_bytes);
  if (room < sound_bytes) {
    tight_budget = {allowed_bytes};
    std::set_new_handler(leave_over_budget);
  }
  limit_own_process(now.data_bytes + std::min(room, sound_bytes), 20 + (file_bytes >> 20));
}

// What a grid's metadata says that it takes once it is loaded; 0 if it does not say.
uint64_t stated_bytes(const openvdb::GridBase::Ptr& grid) {
  if (!grid) return 0;
  const auto bytes =
      grid->getMetadata<openvdb::Int64Metadata>(openvdb::GridBase::META_FILE_MEM_BYTES);
  return bytes ? std::clamp<int64_t>(bytes->value(), 0, int64_t{1} << 50) : 0;
}

bool holds_floats(const openvdb::GridBase& grid) {
#if OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER >= 13
  if (grid.isType<openvdb::HalfGrid>()) return true;
#endif
  return grid.isType<openvdb::FloatGrid>() || grid.isType<openvdb::DoubleGrid>();
}

struct Choice {
  openvdb::GridBase::Ptr values;
  openvdb::GridBase::Ptr faces;
  uint32_t other_grids = 0;
};

// The first level set, or else the first grid of floats.
Choice choose(const openvdb::GridPtrVec& grids) {
  const auto is_level_set = [](const openvdb::GridBase::Ptr& grid) {
    return grid->getGridClass() == openvdb::GRID_LEVEL_SET;
  };
  Choice choice;
  std::string types;
  for (const openvdb::GridBase::Ptr& grid : grids) {
    types += (types.empty() ? "only grids of " : ", ") + grid->valueType();
    if (grid->isType<openvdb::Int32Grid>() && grid->getName() == kVdbFacesGrid) choice.faces = grid;
    if (!holds_floats(*grid)) continue;
    if (choice.values) ++choice.other_grids;
    if (!choice.values || (is_level_set(grid) && !is_level_set(choice.values)))
      choice.values = grid;
  }
  if (!choice.values) {
    throw Refusal{"it has no float grid: it holds " + (types.empty() ? "no grid at all" : types),
                  "give a level set"};
  }
  return choice;
}

void refuse_early_if_over_budget(const Choice& outlines) {
  if (!tight_budget) return;
  tight_budget->needed_bytes =
      own_memory().resident_bytes + stated_bytes(outlines.values) + stated_bytes(outlines.faces);
  if (tight_budget->needed_bytes > tight_budget->allowed_bytes) leave_over_budget();
}

Choice load(const std::string& path, bool has_offsets) {
  if (!has_offsets) {
    // With nothing to check its size against, only the stream can tell that the file is cut short.
    std::ifstream stream(path, std::ios::binary);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    return choose(*openvdb::io::Stream(stream, false).getGrids());
  }
  openvdb::io::File file(path);
  file.open(false);
  const openvdb::GridPtrVecPtr outlines = file.readAllGridMetadata();
  const Choice choice = choose(*outlines);
  refuse_early_if_over_budget(choice);
  // Only a name that one grid has can be read alone.
  const auto is_unique = [&](const std::string& name) {
    return file.hasGrid(name) && !name.empty() &&
           std::count_if(outlines->begin(), outlines->end(),
                         [&](const auto& grid) { return grid->getName() == name; }) == 1;
  };
  if (choice.faces || !is_unique(choice.values->getName())) return choose(*file.getGrids());
  return {file.readGrid(choice.values->getName()), nullptr, choice.other_grids};
}

Vec3i index_of(const openvdb::Coord& coord) { return {coord.x(), coord.y(), coord.z()}; }

void send_header(const Choice& choice, float background, bool is_half) {
  const openvdb::GridBase& grid = *choice.values;
  if (!grid.transform().isLinear()) {
    throw Refusal{"its transform is a frustum, so its voxels are not uniform",
                  "resample it to cubic voxels along the x, y and z axes"};
  }
  const openvdb::Mat4d matrix = grid.transform().baseMap()->getAffineMap()->getMat4();
  const auto row = [&](int i) { return Vec3d{matrix(i, 0), matrix(i, 1), matrix(i, 2)}; };
  const auto record = grid.getMetadata<openvdb::StringMetadata>(kVdbRecordKey);
  send(VdbMessage::kGrid);
  send(VdbGrid{.steps = {row(0), row(1), row(2)},
               .origin_world = row(3),
               .helper_bytes = own_memory().resident_bytes,
               .leaves = grid.baseTree().leafCount(),
               .background = background,
               .other_grids = choice.other_grids,
               .is_level_set = grid.getGridClass() == openvdb::GRID_LEVEL_SET,
               .is_half = is_half || grid.saveFloatAsHalf(),
               .has_faces = choice.faces != nullptr});
  send_text(grid.getName());
  send_text(record ? record->value() : "");
}

void send_faces(const openvdb::Int32Tree& tree, const openvdb::Coord& first) {
  int32_t faces[kBrickSamples];
  if (const auto* leaf = tree.probeConstLeaf(first)) {
    std::memcpy(faces, leaf->buffer().data(), sizeof faces);
  } else {
    std::fill_n(faces, kBrickSamples, tree.getValue(first));
  }
  send(faces);
}

template <class Grid>
void send_if(const Choice& choice) {
  const auto grid = openvdb::gridPtrCast<Grid>(choice.values);
  if (!grid) return;
  const auto faces = openvdb::gridPtrCast<openvdb::Int32Grid>(choice.faces);
  const auto background = static_cast<float>(grid->background());
  send_header(choice, background, sizeof(typename Grid::ValueType) == 2);

  auto tile = grid->constTree().cbeginValueAll();
  tile.setMaxDepth(tile.getLeafDepth() - 1);
  for (; tile; ++tile) {
    const auto value = static_cast<float>(*tile);
    if (value == background && !tile.isValueOn()) continue;
    const int side = tile.getLevel() == 1 ? kBrickSide : (tile.getLevel() == 2 ? kBlockSide : 4096);
    send(VdbMessage::kTile);
    send(VdbTile{index_of(tile.getCoord()), side, value, tile.isValueOn()});
  }
  for (auto leaf = grid->constTree().cbeginLeaf(); leaf; ++leaf) {
    VdbLeaf message = {index_of(leaf->origin()), {}, {}};
    for (int word = 0; word < BrickMask::kWords; ++word) {
      message.active.words[word] = leaf->getValueMask().template getWord<uint64_t>(word);
    }
    std::copy_n(leaf->buffer().data(), kBrickSamples, message.values);
    send(VdbMessage::kLeaf);
    send(message);
    if (faces) send_faces(faces->constTree(), leaf->origin());
  }
}

// OpenVDB's messages may quote any amount of a damaged file.
std::string printable(std::string text) {
  text.resize(std::min<size_t>(text.size(), 160));
  std::erase_if(text, [](unsigned char c) { return c < ' ' || c > '~'; });
  return text;
}

void send_failure(const Refusal& refusal) {
  send(VdbMessage::kFailure);
  send_text(printable(refusal.cause));
  send_text(refusal.remedy);
}

void send_file(const std::string& path, bool has_offsets, uint64_t allowed_bytes) {
  const char* remedy = "bake or copy it again";
  try {
    openvdb::initialize();
    limit_resources(path, allowed_bytes);
    static const Choice choice = load(path, has_offsets);  // never freed: that takes time
    send_if<openvdb::FloatGrid>(choice);
    send_if<openvdb::DoubleGrid>(choice);
#if OPENVDB_LIBRARY_MAJOR_VERSION_NUMBER >= 13
    send_if<openvdb::HalfGrid>(choice);
#endif
    send(VdbMessage::kEnd);
  } catch (const Refusal& refusal) {
    send_failure(refusal);
  } catch (const std::bad_alloc&) {
    if (tight_budget) leave_over_budget();
    send_failure({"the file is damaged, or too large for the memory", remedy});
  } catch (const std::ios::failure&) {
    send_failure({"the file is truncated", remedy});
  } catch (const std::exception& error) {
    send_failure({std::string("the file is damaged: OpenVDB says ") + error.what(), remedy});
  }
}

}  // namespace
}  // namespace sdfbake

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): sdfbake reports a crash
  if (argc != 4) {
    std::fputs("This program is part of sdfbake, which runs it to read VDB files.\n", stderr);
    return 2;
  }
  // OpenVDB logs to either standard stream, which must reach neither the pipe nor the user.
  using sdfbake::to_sdfbake;
  to_sdfbake = sdfbake::take_standard_output();
  if (to_sdfbake == nullptr) return 1;
  static char buffer[1 << 18];
  std::setvbuf(to_sdfbake, buffer, _IOFBF, sizeof buffer);
  sdfbake::send(sdfbake::VdbMessage::kStarted);
  sdfbake::send_text(SDFBAKE_VERSION);
  std::fflush(to_sdfbake);

  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  sdfbake::send_file(argv[1], std::string_view(argv[2]) == "file", std::stoull(argv[3]));
  std::fflush(to_sdfbake);
  std::_Exit(0);
}
