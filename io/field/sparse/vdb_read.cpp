// Picks a VDB file's distance grid, and decodes its leaves on all threads, straight into bricks.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/support/memory_budget.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "io/field/sparse/node_reader.hpp"
#include "io/field/sparse/node_tree.hpp"
#include "io/field/sparse/vdb_tree.hpp"

namespace sdfbake {
namespace {

using Faces = std::array<int32_t, kBrickSamples>;

struct Choice {
  const VdbGrid* values = nullptr;
  const VdbGrid* faces = nullptr;
  uint32_t other_grids = 0;
};

// As OpenVDB lists them: a stream's in their order, and a file's by name.
void put_in_order(std::vector<VdbGrid>& grids) {
  if (grids.empty() || !grids[0].end_offset) return;
  constexpr char kBeforeNumber = '\x1e';  // which tells apart the keys of grids with one name
  std::ranges::sort(grids, {}, [](const VdbGrid& grid) {
    return std::pair(std::string_view(grid.key).substr(0, grid.key.find(kBeforeNumber)),
                     grid.metadata_offset);
  });
}

// The first level set, or else the first grid of floats.
Choice choose(const VdbOutline& outline, const InputFile& file) {
  constexpr size_t kLongestList = 100;
  Choice choice;
  std::string types;
  for (const VdbGrid& grid : outline.grids) {
    if (types.size() < kLongestList) {
      const std::string quoted = excerpt(grid.value_type);
      types += (types.empty() ? "only grids of " : ", ") + quoted.substr(1, quoted.size() - 2);
    }
    const std::optional<Element> element = element_of(grid);
    if (element == Element::kInt32 && grid.name == kVdbFacesGrid) choice.faces = &grid;
    if (!element || element == Element::kInt32) continue;
    if (choice.values != nullptr) ++choice.other_grids;
    if (choice.values == nullptr || (grid.is_level_set && !choice.values->is_level_set)) {
      choice.values = &grid;
    }
  }
  if (choice.values == nullptr) {
    file.fail("it has no float grid: it holds " + (types.empty() ? "no grid at all" : types),
              "give a level set");
  }
  return choice;
}

// An instance has a transform and metadata of its own, and another grid's tree.
VdbGrid tree_owner(const VdbGrid& grid, const VdbOutline& outline, const InputFile& file) {
  if (grid.parent_key.empty()) return grid;
  const auto parent = std::ranges::find(outline.grids, grid.parent_key, &VdbGrid::key);
  if (parent == outline.grids.end() || !parent->parent_key.empty() ||
      parent->value_type != grid.value_type) {
    fail_damaged_vdb(file, "a grid is an instance of one that is not there");
  }
  return *parent;
}

AffineMap map_of(const VdbGrid& grid, const InputFile& file) {
  BufferedCursor cursor(file, grid.transform_offset, 512);
  const std::optional<AffineMap> map = get_vdb_transform(cursor);
  if (!map) {
    file.fail("its transform is a frustum, so its voxels are not uniform",
              "resample it to cubic voxels along the x, y and z axes");
  }
  return *map;
}

// The grid of closest faces. Another tool may have given it another shape than the values have.
class FaceGrid {
 public:
  FaceGrid(const InputFile& file, const VdbGrid& grid) : tree_(file, grid) {
    tree_.walk([&](const VdbTile<int32_t>& tile) { tiles_.push_back(tile); });
    std::ranges::sort(tiles_, std::less(), place_of);
  }

  Faces at(Vec3i first, BufferedCursor& cursor) const {
    Faces faces;
    if (const VdbLeaf* leaf = tree_.find_leaf(first)) {
      tree_.get_leaf(cursor, *leaf, faces.data());
      return faces;
    }
    faces.fill(tree_.background());
    for (const int side : {kBrickSide, kBlockSide, kUpperSide}) {
      const Place place = {side, cell_start(first, side)};
      const auto tile = std::ranges::lower_bound(tiles_, place, std::less(), place_of);
      if (tile != tiles_.end() && place_of(*tile) == place) faces.fill(tile->value);
    }
    return faces;
  }

 private:
  using Place = std::pair<int, Vec3i>;
  static Place place_of(const VdbTile<int32_t>& tile) { return {tile.side, tile.first}; }

  VdbTree<int32_t> tree_;
  Buffer<VdbTile<int32_t>> tiles_;
};

// Decodes a leaf into a brick that has room for its active values. Returns false, and leaves it to
// NodeReader::add_leaf, if an inactive value is not plus or minus the background.
bool get_brick(const VdbTree<float>& tree, const VdbLeaf& leaf, BufferedCursor& cursor,
               Brick& brick) {
  const auto is_odd = [background = tree.background()](float value) {
    return std::abs(value) != background;
  };
  const VdbLeafHead<float> head = tree.get_head(cursor, leaf);
  brick.active = head.active;
  if (head.listed == leaf.active_count) {
    if (is_odd(head.inactive[0]) || is_odd(head.inactive[1])) return false;
    tree.get_list(cursor, {brick.values, static_cast<size_t>(head.listed)});
    for (int word = 0; word < BrickMask::kWords; ++word) {
      const uint64_t picks = head.picks.words[word];
      brick.inside.words[word] =
          (head.inactive[0] < 0 ? ~picks : 0) | (head.inactive[1] < 0 ? picks : 0);
    }
  } else {
    std::array<float, kBrickSamples> all;
    tree.get_list(cursor, all);
    const BrickMask odd = mask_where(all, is_odd);
    for (int word = 0; word < BrickMask::kWords; ++word) {
      if ((odd.words[word] & ~head.active.words[word]) != 0) return false;
    }
    brick.inside = mask_where(all, [](float value) { return value < 0; });
    head.active.for_each([&, next = brick.values](int n) mutable { *next++ = all[n]; });
  }

  float* value = brick.values;
  for (int word = 0; word < BrickMask::kWords; ++word) {
    uint64_t inside = brick.inside.words[word] & ~head.active.words[word];
    for (uint64_t rest = head.active.words[word]; rest != 0; rest &= rest - 1, ++value) {
      inside |= rest & -rest & -uint64_t{*value < 0};
      *value += 0.0F;  // -0 becomes +0
    }
    brick.inside.words[word] = inside;
  }
  return true;
}

// Says at once what the whole field needs, rather than stop halfway.
void require_memory(size_t leaves, uint64_t words) {
  // A brick is held twice while the field is put in order.
  constexpr uint64_t kLeafBytes = 2 * sizeof(Brick) + 64;
  MemoryBudget* budget = current_scope().memory;
  if (budget != nullptr) budget->require(leaves * kLeafBytes + words * sizeof(float));
}

void read_leaves(const VdbTree<float>& tree, const std::optional<FaceGrid>& face_grid,
                 NodeReader& reader) {
  const std::span<const VdbLeaf> leaves = tree.leaves();
  uint64_t active_count = 0;
  for (const VdbLeaf& leaf : leaves) active_count += leaf.active_count;
  require_memory(leaves.size(), active_count * (face_grid ? 2 : 1));
  const auto values = std::make_shared<Buffer<float>>(active_count);
  const auto faces = std::make_shared<Buffer<int32_t>>(face_grid ? active_count : 0);
  reader.keep(values);
  reader.keep(faces);

  constexpr size_t kLeavesAtOnce = 4096;
  constexpr size_t kLeavesPerTask = 64;
  struct Decoded {
    Brick brick;
    bool is_done;
  };
  Buffer<Decoded> decoded(std::min(leaves.size(), kLeavesAtOnce));
  BufferedCursor own_cursor = tree.cursor();
  BufferedCursor own_face_cursor = tree.cursor();
  for (size_t start = 0, used = 0; start < leaves.size(); start += kLeavesAtOnce) {
    const auto some = leaves.subspan(start, std::min(leaves.size() - start, kLeavesAtOnce));
    for (size_t i = 0; i < some.size(); used += some[i++].active_count) {
      decoded[i].brick.values = values->data() + used;
      decoded[i].brick.faces = face_grid ? faces->data() + used : nullptr;
    }
    parallel_ranges(some.size(), kLeavesPerTask, [&](size_t begin, size_t end) {
      BufferedCursor cursor = tree.cursor();
      BufferedCursor face_cursor = tree.cursor();
      for (size_t i = begin; i < end; ++i) {
        Brick& brick = decoded[i].brick;
        decoded[i].is_done = get_brick(tree, some[i], cursor, brick);
        if (!face_grid) continue;
        const Faces all = face_grid->at(some[i].first, face_cursor);
        brick.active.for_each([&, next = brick.faces](int n) mutable { *next++ = all[n]; });
      }
    });
    for (size_t i = 0; i < some.size(); ++i) {
      if (decoded[i].is_done) {
        reader.add_brick(some[i].first, decoded[i].brick);
        continue;
      }
      std::array<float, kBrickSamples> all;
      const BrickMask active = tree.get_leaf(own_cursor, some[i], all.data());
      reader.add_leaf(some[i].first, active, all,
                      face_grid ? face_grid->at(some[i].first, own_face_cursor) : Faces{});
    }
  }
}

FileContent read_chosen_grid(const ReadRequest& request) {
  const InputFile& file = request.file;
  VdbOutline outline = read_vdb_outline(file);
  put_in_order(outline.grids);
  const Choice choice = choose(outline, file);
  const VdbGrid& grid = *choice.values;
  const VdbGrid owner = tree_owner(grid, outline, file);
  const AffineMap map = map_of(grid, file);
  VdbTree<float> tree(file, owner);
  NodeReader reader({.map = map,
                     .background = tree.background(),
                     .is_level_set = grid.is_level_set,
                     .is_half = owner.saved_as_half || element_of(owner) == Element::kFloat16,
                     .has_faces = choice.faces != nullptr,
                     .other_grids = choice.other_grids,
                     .name = grid.name,
                     .record = grid.record},
                    request);
  tree.walk([&](const VdbTile<float>& tile) {
    reader.add_tile(tile.first, tile.side, tile.value, tile.active);
  });
  std::optional<FaceGrid> faces;
  if (choice.faces != nullptr) faces.emplace(file, tree_owner(*choice.faces, outline, file));
  read_leaves(tree, faces, reader);
  return std::move(reader).finish();
}

}  // namespace

std::optional<FieldRecord> read_vdb_record(const InputFile& file) {
  const VdbOutline outline = read_vdb_outline(file);
  if (outline.grids.empty() || outline.grids.back().end_offset != file.size()) return {};
  const VdbGrid& grid = outline.grids[0];
  const std::string metadata =
      file.text_at(grid.metadata_offset, grid.transform_offset - grid.metadata_offset);
  // OpenVDB draws a new UUID whenever it saves a file.
  if (outline.uuid != vdb_uuid(metadata)) return {};
  return parse_record(grid.record, file).record;
}

FileContent read_vdb(const ReadRequest& request) {
  report_progress("reading");
  const uint32_t version = read_vdb_version(request.file);
  try {
    return read_chosen_grid(request);
  } catch (const Error& error) {
    // New versions have mostly added types of grids, so one is tried, with all the usual checks.
    if (version <= kNewestVdbVersion) throw error.in_file(request.file.path());
    request.file.fail(
        fmt::format("its VDB format version, {}, is newer than {}, and read as that, {}", version,
                    kNewestVdbVersion, error.cause()),
        "save it with OpenVDB 13 or earlier, or update sdfbake");
  }
}

std::string openvdb_version() {
  return fmt::format("2.0 to 13.0 (file formats {} to {})", kOldestVdbVersion, kNewestVdbVersion);
}

}  // namespace sdfbake
