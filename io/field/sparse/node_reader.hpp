// Builds a field from the leaves and tiles of a VDB or NanoVDB tree, whoever wrote it.
#pragma once

#include "core/field/field_builder.hpp"
#include "io/field/format.hpp"
#include "io/field/lattice.hpp"

namespace sdfbake {

struct TreeHeader {
  AffineMap map;
  float background;
  bool is_level_set;
  bool is_half;
  bool has_faces;
  uint32_t other_grids;  // that hold floats too, and were passed over
  std::string name;
  std::string record;  // empty if there is none
};

// Each place is given at most once. A sample counts as active unless the file marks it inactive
// and it is plus or minus the background: no value is lost.
class NodeReader {
 public:
  NodeReader(const TreeHeader& header, const ReadRequest& request);

  void add_leaf(Vec3i first, BrickMask active, std::span<const float> values,
                std::span<const int32_t> faces);
  // As FieldBuilder's. Each inactive sample is plus or minus the background.
  void add_brick(Vec3i first, const Brick& brick);
  void keep(std::shared_ptr<void> storage) { builder_.keep(std::move(storage)); }
  // A cube of `side` samples a side with one value.
  void add_tile(Vec3i first, int side, float value, bool active);

  float background() const { return header_.background; }
  FileContent finish() &&;

 private:
  struct ActiveTile {
    Index3 first;
    int side;
    float value;
  };

  static void fill_tile(SparseField& field, const ActiveTile& tile);
  Index3 placed(Vec3i first, int side) const;
  void widen_box(Vec3i first, const BrickMask& active);
  void count_tile_cells(int side, int cell_side, uint64_t& total) const;

  const InputFile& file_;
  TreeHeader header_;
  std::optional<FieldRecord> record_;
  Index3 shift_;
  FieldBuilder builder_;
  IndexBox active_box_ = IndexBox::none();
  std::vector<ActiveTile> active_tiles_;
  uint64_t tile_bricks_ = 0;
  uint64_t tile_blocks_ = 0;
};

}  // namespace sdfbake
