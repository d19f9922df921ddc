#include "io/field/sparse/node_reader.hpp"

#include <fmt/core.h>

#include <array>
#include <cfloat>

#include "core/support/text.hpp"
#include "io/field/sparse/node_tree.hpp"

namespace sdfbake {
namespace {

// A fuzzer would otherwise spend all its time filling tiles.
#ifdef SDFBAKE_FUZZ
constexpr uint64_t kMostCells = uint64_t{1} << 12;
#else
constexpr uint64_t kMostCells = uint64_t{1} << 22;
#endif

// Other tools pass a grid's metadata on, so a record counts only if it still fits the grid.
std::optional<FieldRecord> fitting_record(const TreeHeader& header, const InputFile& file) {
  const Grid lattice = lattice_of(header.map, file);
  if (header.record.empty()) return {};
  FieldRecord record = parse_record(header.record, file).record;
  const Grid& grid = record.layout.grid;
  const bool fits = grid.voxel_size == lattice.voxel_size &&
                    grid.position(tree_shift(grid)) == lattice.origin_world &&
                    record.layout.background() == header.background;
  return fits ? std::optional(record) : std::nullopt;
}

FieldLayout layout_of(const TreeHeader& header, const std::optional<FieldRecord>& record,
                      const InputFile& file) {
  if (!(header.background >= 0 && header.background <= FLT_MAX)) {
    file.fail(fmt::format("its background is {}, so it is no distance field", header.background),
              "give a level set that is positive outside");
  }
  FieldLayout layout;
  if (record) {
    layout = record->layout;
  } else {
    layout.grid = lattice_of(header.map, file);
    // A band of whole voxels is stored as the nearest float, or float16.
    const double voxels = header.background / layout.grid.voxel_size;
    const double slack = voxels * (header.is_half ? 0x1p-10 : 0x1p-22);
    const double band =
        std::abs(voxels - std::round(voxels)) <= slack ? std::round(voxels) : voxels;
    layout.band = {band, band};
    layout.inside_limit = layout.outside_limit = header.background;
    layout.is_half = header.is_half;
  }
  layout.has_faces = header.has_faces;
  return layout;
}

}  // namespace

NodeReader::NodeReader(const TreeHeader& header, const ReadRequest& request)
    : file_(request.file),
      header_(header),
      record_(fitting_record(header, request.file)),
      shift_(record_ ? tree_shift(record_->layout.grid) : Index3{0, 0, 0}),
      builder_(layout_of(header, record_, request.file)) {
  if (header.other_grids > 0) {
    request.warnings.add("several-grids",
                         fmt::format("of its {} float grids, only {} is read",
                                     header.other_grids + 1, excerpt(header.name)),
                         {file_.path().string()});
  }
}

Index3 NodeReader::placed(Vec3i first, int side) const {
  if (cell_start(first, side) != first) file_.fail("the file is damaged: a node is out of place");
  return first.as<int64_t>() + shift_;
}

void NodeReader::add_leaf(Vec3i first, BrickMask active, std::span<const float> values,
                          std::span<const int32_t> faces) {
  const BrickMask differing = mask_where(values, [background = header_.background](float value) {
    return std::abs(value) != background;
  });
  for (int word = 0; word < kBrickSamples / 64; ++word) active.words[word] |= differing.words[word];
  builder_.add_brick(placed(first, kBrickSide), active, values, faces);
  widen_box(first, active);
}

void NodeReader::add_brick(Vec3i first, const Brick& brick) {
  builder_.add_brick(placed(first, kBrickSide), brick);
  widen_box(first, brick.active);
}

void NodeReader::widen_box(Vec3i first, const BrickMask& active) {
  const Brick brick = {active, {}, nullptr, nullptr};
  const IndexBox box = active_box({first, &brick}).as<int64_t>();
  if (!box.empty()) active_box_ = active_box_.with(IndexBox{box.low + shift_, box.high + shift_});
}

// A few bytes of a file can stand for any number of cells.
void NodeReader::count_tile_cells(int side, int cell_side, uint64_t& total) const {
  const uint64_t across = side / cell_side;
  total += across * across * across;
  if (total > kMostCells) {
    file_.fail(
        fmt::format("its tiles cover more than {} cells of {}^3 samples", kMostCells, cell_side),
        record_ ? "it was damaged or edited after the bake, so bake it again"
                : "rebuild it as a narrow-band level set, or crop it");
  }
}

void NodeReader::add_tile(Vec3i first, int side, float value, bool active) {
  const Index3 start = placed(first, side);
  // A whole upper node is too large to mark active for the flag's sake alone.
  if (std::abs(value) != header_.background || (active && side < kUpperSide)) {
    count_tile_cells(side, kBrickSide, tile_bricks_);
    active_box_ = active_box_.with(cell_at(start, side));
    active_tiles_.push_back({start, side, value});
  } else if (value < 0 && side == kBrickSide) {
    builder_.add_inside_brick(start);
  } else if (value < 0) {
    count_tile_cells(side, kBlockSide, tile_blocks_);
    for_each_cell(cell_at(start, side), kBlockSide,
                  [&](Index3 block) { builder_.add_inside_block(block); });
  }
}

// All of a tile's bricks share one brick's worth of values.
void NodeReader::fill_tile(SparseField& field, const ActiveTile& tile) {
  const auto values = std::make_shared<std::vector<float>>(kBrickSamples, tile.value + 0.0F);
  const auto faces =
      std::make_shared<std::vector<int32_t>>(field.has_faces ? kBrickSamples : 0, kNoFace);
  field.storage.insert(field.storage.end(), {values, faces});
  for_each_cell(cell_at(tile.first, tile.side), kBrickSide, [&](Index3 first) {
    field.bricks[brick_at(field, first).brick - field.bricks.data()] = {
        BrickMask::filled(true), BrickMask::filled(tile.value < 0), values->data(), faces->data()};
  });
}

FileContent NodeReader::finish() && {
  // A brick with one active sample keeps each place of a tile, until the field is in order.
  const std::array<float, kBrickSamples> zeros = {};
  const std::array<int32_t, kBrickSamples> no_faces = {};
  for (const ActiveTile& tile : active_tiles_) {
    for_each_cell(cell_at(tile.first, tile.side), kBrickSide,
                  [&](Index3 first) { builder_.add_brick(first, {{1}}, zeros, no_faces); });
  }
  SparseField field = std::move(builder_).finish();
  for (const ActiveTile& tile : active_tiles_) fill_tile(field, tile);
  if (!record_) field.is_signed = header_.is_level_set || has_inside(field);
  field.grid.box = field.grid.box.empty() ? active_box_ : field.grid.box.with(active_box_);
  return {std::move(field), std::move(header_.name), std::move(record_)};
}

}  // namespace sdfbake
