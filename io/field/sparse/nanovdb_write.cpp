// Writes one uncompressed grid: its header, the root, the upper nodes, the lower nodes, the leaves
// and our record. Every node's place is known beforehand, so the levels are written bottom up, each
// gathering the statistics that the one above needs.
#include <bit>
#include <memory>

#include "io/field/sparse/nanovdb.hpp"
#include "io/file/ordered_write.hpp"

namespace sdfbake {
namespace {

constexpr uint32_t kVersion = nano::kMajorVersion << 21 | 4 << 10 | 2;
constexpr uint32_t kHasBox = 2;  // of a node or a grid
constexpr uint32_t kHasStatistics = 4 | 8 | 16;
constexpr uint32_t kBreadthFirst = 32;
constexpr uint64_t kNoChecksum = ~uint64_t{0};
constexpr size_t kLeavesPerPiece = kPieceBytes / sizeof(nano::Leaf);

// Of the active samples below a node. Always added up in the same order.
struct Summary {
  Box<int32_t> box = Box<int32_t>::none();
  float minimum = INFINITY;
  float maximum = -INFINITY;
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(const Summary& other) {
    box = box.with(other.box);
    minimum = lesser(minimum, other.minimum);
    maximum = greater(maximum, other.maximum);
    count += other.count;
    sum += other.sum;
    squares += other.squares;
  }
  nano::Statistics statistics() const {
    if (count == 0) return {};
    const double average = sum / count;
    const double variance = greater(squares / count - average * average, 0.0);
    return {minimum, maximum, static_cast<float>(average), static_cast<float>(std::sqrt(variance))};
  }
  // NanoVDB finds a node's origin from its box, so an empty box must start within the node.
  Box<int32_t> box_of(Vec3i first) const {
    return count > 0 ? box : Box<int32_t>{first, first - 1};
  }
};

template <class T>
nano::Map<T> map_of(const Grid& grid) {
  nano::Map<T> map = {};
  for (int axis = 0; axis < 3; ++axis) {
    map.matrix[axis][axis] = static_cast<T>(grid.voxel_size);
    map.inverse[axis][axis] = static_cast<T>(1 / grid.voxel_size);
  }
  map.translation = grid.position(tree_shift(grid)).as<T>();
  map.taper = 1;
  return map;
}

// The key under which NanoVDB looks a grid's name up.
uint64_t name_key(const std::string& name) {
  uint64_t key = 0;
  for (const unsigned char c : name) key = key * 67 + c + (key >> 56);
  return key;
}

uint64_t root_key(Vec3i first) {
  uint64_t key = 0;
  for (int axis = 0; axis < 3; ++axis) key = key << 21 | static_cast<uint32_t>(first[axis]) >> 12;
  return key;
}

class GridWriter {
 public:
  GridWriter(const OutputFile& file, const WriteRequest& request)
      : file_(file),
        request_(request),
        tree_(tree_of(request.field)),
        background_(request.field.background()),
        start_(sizeof(nano::Segment) + sizeof(nano::Entry) + request.storage.grid_name.size() + 1),
        uppers_(kRoot + sizeof(nano::Root) + tree_.uppers.size() * sizeof(nano::RootTile)),
        lowers_(uppers_ + tree_.uppers.size() * sizeof(nano::Upper)),
        leaves_(lowers_ + tree_.lowers.size() * sizeof(nano::Lower)),
        attachment_(leaves_ + tree_.leaves.size() * sizeof(nano::Leaf)) {}

  void write() const {
    const Buffer<Summary> uppers = write_uppers(write_lowers(write_leaves()));
    Summary all;
    for (const Summary& upper : uppers) all.add(upper);
    write_headers(all, write_record());
  }

 private:
  Summary put_leaf(const NodeTree::Leaf& source, Piece& piece) const {
    const Brick& brick = *source.brick;
    nano::Leaf leaf;
    for (int n = 0; n < kBrickSamples; ++n) {
      leaf.values[n] = brick.inside[n] ? -background_ : background_;
    }
    Summary summary;
    const float* next = brick.values;
    brick.active.for_each([&](int n) {
      const float value = leaf.values[n] = *next++;
      summary.minimum = lesser(summary.minimum, value);
      summary.maximum = greater(summary.maximum, value);
      summary.sum += value;
      summary.squares += double{value} * value;
    });
    summary.count = static_cast<double>(next - brick.values);
    summary.box = active_box(source);
    leaf.header = {source.first, {}, 0, brick.active};
    if (summary.count > 0) {
      const auto extent = (summary.box.high - summary.box.low).as<uint8_t>();
      leaf.header = {summary.box.low, {extent.x, extent.y, extent.z}, kHasBox, brick.active};
    }
    leaf.statistics = summary.statistics();
    piece.put(leaf);
    return summary;
  }

  Buffer<Summary> write_leaves() const {
    const size_t count = tree_.leaves.size();
    Buffer<Summary> summaries(count);
    const size_t pieces = (count + kLeavesPerPiece - 1) / kLeavesPerPiece;
    write_in_order(file_, start_ + leaves_, pieces, [&](size_t i, Piece& piece) {
      for (size_t n = i * kLeavesPerPiece; n < std::min(count, (i + 1) * kLeavesPerPiece); ++n) {
        summaries[n] = put_leaf(tree_.leaves[n], piece);
      }
    });
    return summaries;
  }

  // A node's children follow one another, from `child_offset` bytes after the node.
  template <int Entries>
  Summary put_node(Vec3i first, const Mask<Entries>& children, const Mask<Entries>& inside,
                   const Summary* child_summary, uint64_t child_offset, size_t child_bytes,
                   Piece& piece) const {
    const auto node = std::make_unique<nano::Node<Entries>>();
    Summary summary;
    for (int n = 0; n < Entries; ++n) {
      if (children[n]) {
        node->table[n] = std::exchange(child_offset, child_offset + child_bytes);
        summary.add(*child_summary++);
      } else {
        node->table[n] = std::bit_cast<uint32_t>(inside[n] ? -background_ : background_);
      }
    }
    node->box = summary.box_of(first);
    node->flags = summary.count > 0 ? kHasBox : 0;
    node->children = children;
    node->statistics = summary.statistics();
    piece.put(*node);
    return summary;
  }

  Buffer<Summary> write_lowers(const Buffer<Summary>& leaves) const {
    Buffer<Summary> summaries(tree_.lowers.size());
    write_in_order(file_, start_ + lowers_, summaries.size(), [&](size_t i, Piece& piece) {
      const NodeTree::Lower& lower = tree_.lowers[i];
      const uint64_t child = leaves_ + lower.first_leaf * sizeof(nano::Leaf);
      summaries[i] = put_node(lower.first, lower.block->stored, lower.block->inside,
                              leaves.data() + lower.first_leaf,
                              child - lowers_ - i * sizeof(nano::Lower), sizeof(nano::Leaf), piece);
    });
    return summaries;
  }

  Buffer<Summary> write_uppers(const Buffer<Summary>& lowers) const {
    Buffer<Summary> summaries(tree_.uppers.size());
    write_in_order(file_, start_ + uppers_, summaries.size(), [&](size_t i, Piece& piece) {
      const NodeTree::Upper& upper = tree_.uppers[i];
      const uint64_t child = lowers_ + upper.first_lower * sizeof(nano::Lower);
      summaries[i] =
          put_node(upper.first, upper.children, upper.inside, lowers.data() + upper.first_lower,
                   child - uppers_ - i * sizeof(nano::Upper), sizeof(nano::Lower), piece);
    });
    return summaries;
  }

  // Returns the size of the whole grid, which is a multiple of 32 bytes.
  uint64_t write_record() const {
    std::string text = record_text(request_.record);
    text.resize((text.size() + 31) & ~size_t{31}, ' ');
    nano::Attachment attachment = {sizeof attachment, text.size(), 1, 0, 0, {}, {}};
    nano::kRecordName.copy(attachment.name, sizeof attachment.name);
    Piece piece;
    piece.put(attachment);
    piece.append(text);
    file_.write_at(start_ + attachment_, piece.bytes());
    return attachment_ + piece.bytes().size();
  }

  nano::GridHeader grid_header(const Summary& all, uint64_t grid_bytes) const {
    const Grid& grid = request_.field.grid;
    nano::GridHeader header = {};
    std::memcpy(header.magic, "NanoVDB0", sizeof header.magic);
    header.checksum = kNoChecksum;
    header.version = kVersion;
    header.flags = kBreadthFirst | kHasStatistics | (all.count > 0 ? kHasBox : 0);
    header.grid_count = 1;
    header.grid_bytes = grid_bytes;
    request_.storage.grid_name.copy(header.name, sizeof header.name - 1);
    header.float_map = map_of<float>(grid);
    header.map = map_of<double>(grid);
    header.world_box = Box<double>::none();
    if (all.count > 0) {
      const Index3 shift = tree_shift(grid);
      header.world_box = {grid.position(all.box.low.as<int64_t>() + shift),
                          grid.position(all.box.high.as<int64_t>() + shift + 1)};
    }
    header.voxel_size = Vec3d{1, 1, 1} * grid.voxel_size;
    header.grid_class =
        request_.field.is_signed ? nano::GridClass::kLevelSet : nano::GridClass::kUnknown;
    header.type = nano::GridType::kFloat;
    header.attachments_offset = attachment_;
    header.attachment_count = 1;
    return header;
  }

  void write_headers(const Summary& all, uint64_t grid_bytes) const {
    const nano::GridHeader grid = grid_header(all, grid_bytes);
    const std::string& name = request_.storage.grid_name;
    const uint64_t active = request_.record.active_voxels;
    const auto leaves = static_cast<uint32_t>(tree_.leaves.size());
    const auto lowers = static_cast<uint32_t>(tree_.lowers.size());
    const auto uppers = static_cast<uint32_t>(tree_.uppers.size());
    const auto from_tree = [](uint64_t offset, uint32_t count) {
      return count > 0 ? offset - sizeof(nano::GridHeader) : 0;
    };

    Piece piece;
    nano::Segment segment = {{}, kVersion, 1, nano::Codec::kNone};
    std::memcpy(segment.magic, grid.magic, sizeof segment.magic);
    piece.put(segment);
    piece.put(nano::Entry{.grid_bytes = grid_bytes,
                          .file_bytes = grid_bytes,
                          .name_key = name_key(name),
                          .active_voxels = active,
                          .type = grid.type,
                          .grid_class = grid.grid_class,
                          .world_box = grid.world_box,
                          .index_box = all.box,
                          .voxel_size = grid.voxel_size,
                          .name_bytes = static_cast<uint32_t>(name.size() + 1),
                          .node_counts = {leaves, lowers, uppers, 1},
                          .tile_counts = {},
                          .codec = nano::Codec::kNone,
                          .padding = 0,
                          .version = kVersion});
    piece.append(name.c_str(), name.size() + 1);
    piece.put(grid);
    piece.put(nano::TreeHeader{{from_tree(leaves_, leaves), from_tree(lowers_, lowers),
                                from_tree(uppers_, uppers), from_tree(kRoot, 1)},
                               {leaves, lowers, uppers},
                               {},
                               active});
    piece.put(nano::Root{all.box, uppers, background_, all.statistics(), {}});
    for (size_t i = 0; i < uppers; ++i) {
      const uint64_t child = uppers_ + i * sizeof(nano::Upper) - kRoot;
      piece.put(nano::RootTile{root_key(tree_.uppers[i].first), child, 0, 0, 0});
    }
    file_.write_at(0, piece.bytes());
  }

  static constexpr uint64_t kRoot = sizeof(nano::GridHeader) + sizeof(nano::TreeHeader);

  const OutputFile& file_;
  const WriteRequest& request_;
  NodeTree tree_;
  float background_;
  uint64_t start_;                                  // of the grid, in the file
  uint64_t uppers_, lowers_, leaves_, attachment_;  // in the grid
};

}  // namespace

void write_nanovdb(const OutputFile& file, const WriteRequest& request) {
  GridWriter(file, request).write();
}

}  // namespace sdfbake
