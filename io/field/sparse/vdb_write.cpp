// Writes a VDB file straight from the bricks. After the file's header, each grid is a descriptor,
// metadata, a transform, the tree's masks depth first, and then the leaves' values in that order.
#include <array>

#include "core/field/half.hpp"
#include "core/support/parallel.hpp"
#include "io/field/sparse/node_tree.hpp"
#include "io/field/sparse/vdb.hpp"
#include "io/field/sparse/vdb_codec.hpp"

namespace sdfbake {
namespace {

// The format that OpenVDB has written since release 4, as release 10 marks it.
constexpr std::array<uint32_t, 3> kVersions = {224, 10, 0};

constexpr size_t kLowersPerPiece = 8;

struct CompressionRow {
  uint32_t flags;
  std::string_view text;
};
// In the order of Compression.
constexpr std::array<CompressionRow, 3> kCompressions = {
    {{kVdbBlosc | kVdbActiveOnly, "blosc + active values"},
     {kVdbZip | kVdbActiveOnly, "zip + active values"},
     {kVdbActiveOnly, "active values"}}};

void put_string(Piece& piece, std::string_view text) {
  piece.put(static_cast<uint32_t>(text.size()));
  piece.append(text);
}

Box<int32_t> active_box(const NodeTree& tree) {
  Box<int32_t> all = Box<int32_t>::none();
  for (const Box<int32_t>&run : map_runs(tree.leaves.size(), 1024, [&](size_t begin, size_t end) {
         Box<int32_t> box = Box<int32_t>::none();
         for (size_t i = begin; i < end; ++i) box = box.with(active_box(tree.leaves[i]));
         return box;
       })) {
    all = all.with(run);
  }
  return all;
}

class VdbGridWriter {
 public:
  VdbGridWriter(const WriteRequest& request, const NodeTree& tree, Channel channel)
      : request_(request),
        tree_(tree),
        is_faces_(channel == Channel::kFaces),
        is_half_(request.field.is_half && !is_faces_),
        name_(is_faces_ ? kVdbFacesGrid : request.storage.grid_name),
        compression_(kCompressions[static_cast<int>(request.storage.compression)]) {}

  // In the order of their names, as OpenVDB writes them.
  std::string metadata() const {
    Piece entries;
    uint32_t count = 0;
    const auto add = [&](std::string_view name, std::string_view type, std::string_view value) {
      for (const std::string_view text : {name, type, value}) put_string(entries, text);
      ++count;
    };
    const auto bytes = [](const auto& value) {
      return std::string_view(reinterpret_cast<const char*>(&value), sizeof value);
    };
    const Box<int32_t> box = active_box(tree_);
    add("class", "string", request_.field.is_signed && !is_faces_ ? "level set" : "unknown");
    add("creator", "string", "sdfbake " + request_.record.provenance.version);
    add("file_bbox_max", "vec3i", bytes(box.high));
    add("file_bbox_min", "vec3i", bytes(box.low));
    add("file_compression", "string", compression_.text);
    add("file_mem_bytes", "int64", bytes(memory_bytes()));
    add("file_voxel_count", "int64", bytes(request_.record.active_voxels));
    if (is_half_) add("is_saved_as_half_float", "bool", bytes(true));
    add("name", "string", name_);
    if (!is_faces_) add(kVdbRecordKey, "string", record_text(request_.record));
    return std::string(bytes(count)).append(entries.bytes());
  }

  VdbOffsets write(const OutputFile& file, uint64_t offset, std::string_view metadata) const {
    Piece descriptor;
    put_string(descriptor, name_);
    put_string(descriptor, is_faces_  ? "Tree_int32_5_4_3"
                           : is_half_ ? "Tree_float_5_4_3_HalfFloat"
                                      : "Tree_float_5_4_3");
    put_string(descriptor, "");  // it is an instance of no other grid

    Piece head;
    head.put(compression_.flags);
    head.append(metadata);
    put_transform(head);
    put_root(head);

    VdbOffsets offsets = {};
    offsets.metadata = offset + descriptor.bytes().size() + sizeof offsets;
    file.write_at(offsets.metadata, head.bytes());
    offsets.leaves = write_topology(file, offsets.metadata + head.bytes().size());
    offsets.end = write_leaves(file, offsets.leaves);
    descriptor.put(offsets);
    file.write_at(offset, descriptor.bytes());
    return offsets;
  }

 private:
  // What the nodes take once OpenVDB has loaded them.
  uint64_t memory_bytes() const {
    const auto node = [](uint64_t entries) { return entries * 8 + entries / 4 + 16; };
    return tree_.uppers.size() * node(kUpperBlocks) + tree_.lowers.size() * node(kBlockBricks) +
           tree_.leaves.size() * (kBrickSamples * sizeof(float) + 96);
  }

  void put_transform(Piece& piece) const {
    const Grid& grid = request_.field.grid;
    const Vec3d origin = grid.position(tree_shift(grid));
    const bool translates = origin != Vec3d{0, 0, 0};
    put_string(piece, translates ? "UniformScaleTranslateMap" : "UniformScaleMap");
    if (translates) piece.put(origin);
    const double size = grid.voxel_size;
    const double inverse = 1 / size;
    for (const double number : {size, size, inverse, inverse * inverse, inverse / 2}) {
      piece.put(Vec3d{number, number, number});
    }
  }

  void put_root(Piece& piece) const {
    piece.put(int32_t{1});  // buffers for each leaf
    if (is_faces_) {
      piece.put(kNoFace);
    } else {
      piece.put(request_.field.background());
    }
    piece.put(uint32_t{0});  // tiles
    piece.put(static_cast<uint32_t>(tree_.uppers.size()));
  }

  // `taken` marks the entries that hold an active value or a child.
  template <int Bits>
  void put_signs(const Mask<Bits>& taken, const Mask<Bits>& inside, Piece& piece) const {
    Mask<Bits> positives;
    uint64_t negatives = 0;
    for (int word = 0; word < Mask<Bits>::kWords; ++word) {
      positives.words[word] = ~taken.words[word] & ~inside.words[word];
      negatives |= ~taken.words[word] & inside.words[word];
    }
    if (is_faces_ || negatives == 0) return piece.put(VdbInactive::kBackground);
    if (positives.none()) return piece.put(VdbInactive::kMinusBackground);
    piece.put(VdbInactive::kMaskOfPositives);
    piece.put(positives);
  }

  template <int Bits>
  void put_node(const Mask<Bits>& children, const Mask<Bits>& inside, VdbCodec& codec,
                Piece& piece) const {
    piece.put(children);
    piece.put(Mask<Bits>{});  // no tile is active
    put_signs(children, inside, piece);
    codec.encode(nullptr, 0, is_half_ ? 2 : 4, piece);
  }

  uint64_t write_topology(const OutputFile& file, uint64_t offset) const {
    struct Part {
      const NodeTree::Upper* upper;  // null unless this part starts one
      std::span<const NodeTree::Lower> lowers;
    };
    std::vector<Part> parts;
    for (const NodeTree::Upper& upper : tree_.uppers) {
      auto rest = std::span(tree_.lowers).subspan(upper.first_lower, upper.children.count());
      for (const NodeTree::Upper* starts = &upper; starts != nullptr || !rest.empty();
           starts = nullptr) {
        parts.push_back({starts, rest.first(std::min(rest.size(), kLowersPerPiece))});
        rest = rest.subspan(parts.back().lowers.size());
      }
    }
    return write_in_order(file, offset, parts.size(), [&](size_t i, Piece& piece) {
      VdbCodec codec(request_.storage.compression);
      if (const NodeTree::Upper* upper = parts[i].upper) {
        piece.put(upper->first);
        put_node(upper->children, upper->inside, codec, piece);
      }
      for (const NodeTree::Lower& lower : parts[i].lowers) {
        put_node(lower.block->stored, lower.block->inside, codec, piece);
        for (const Brick& brick : request_.field.bricks_of(*lower.block)) piece.put(brick.active);
      }
    });
  }

  void put_leaf(const Brick& brick, VdbCodec& codec, Piece& piece) const {
    piece.put(brick.active);
    put_signs(brick.active, brick.inside, piece);
    const int count = brick.active.count();
    if (is_faces_) return codec.encode(brick.faces, count, sizeof(int32_t), piece);
    if (!is_half_) return codec.encode(brick.values, count, sizeof(float), piece);
    uint16_t halves[kBrickSamples];
    std::transform(brick.values, brick.values + count, halves, to_half);
    codec.encode(halves, count, sizeof(uint16_t), piece);
  }

  uint64_t write_leaves(const OutputFile& file, uint64_t offset) const {
    const size_t count = tree_.leaves.size();
    // A thread's first piece takes fresh pages, so a small field is better off with small ones.
    // LZ4's choices depend on the leaves before in the piece, so threads must not size it.
    const size_t each = clamped<size_t>(count / 64, 64, 256);
    const size_t pieces = (count + each - 1) / each;
    return write_in_order(file, offset, pieces, [&](size_t i, Piece& piece) {
      VdbCodec codec(request_.storage.compression);
      piece.room(2 * kPieceBytes);
      for (size_t n = i * each; n < std::min(count, (i + 1) * each); ++n) {
        put_leaf(*tree_.leaves[n].brick, codec, piece);
      }
    });
  }

  const WriteRequest& request_;
  const NodeTree& tree_;
  bool is_faces_;
  bool is_half_;
  std::string name_;
  CompressionRow compression_;
};

std::string file_header(const SparseField& field, std::string_view metadata) {
  Piece header;
  header.append(kVdbMagic);
  header.put(kVersions);
  header.put(true);  // the descriptors hold offsets
  header.append(vdb_uuid(metadata));
  header.put(uint32_t{0});  // entries of the file's own metadata
  header.put(int32_t{field.has_faces ? 2 : 1});
  return std::string(header.bytes());
}

}  // namespace

void write_vdb(const OutputFile& file, const WriteRequest& request) {
  const NodeTree tree = tree_of(request.field);
  const VdbGridWriter values(request, tree, Channel::kValues);
  const std::string metadata = values.metadata();
  const std::string header = file_header(request.field, metadata);
  file.write_at(0, header);
  const VdbOffsets offsets = values.write(file, header.size(), metadata);
  if (request.field.has_faces) {
    const VdbGridWriter faces(request, tree, Channel::kFaces);
    faces.write(file, offsets.end, faces.metadata());
  }
}

}  // namespace sdfbake
