// Reads a float or quantised grid from a NanoVDB file, checking every offset on the way.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <memory>
#include <set>

#include "io/field/sparse/nanovdb.hpp"
#include "io/field/sparse/node_reader.hpp"
#include "io/field/sparse/unpack.hpp"

namespace sdfbake {
namespace {

using nano::GridType;

struct StoredGrid {
  GridType type;
  nano::GridClass grid_class;
  nano::Codec codec;
  uint64_t offset, file_bytes, grid_bytes;
};

bool holds_floats(GridType type) {
  return type == GridType::kFloat || (type >= GridType::kFp4 && type <= GridType::kFpN);
}

std::string type_name(GridType type) {
  constexpr std::array kNames = {"unknown", "float", "double", "int16",  "int32", "int64", "Vec3f",
                                 "Vec3d",   "mask",  "half",   "uint32", "bool",  "RGBA8"};
  const auto number = static_cast<uint32_t>(type);
  return number < kNames.size() ? kNames[number] : fmt::format("type {}", number);
}

void check_version(uint32_t version, const InputFile& file) {
  if (version >> 21 == nano::kMajorVersion) return;
  file.fail(fmt::format("its NanoVDB major version is {}, and sdfbake reads {}", version >> 21,
                        nano::kMajorVersion),
            "convert it to VDB");
}

// From 32.6 on, a file may be nothing but grids as they lie in memory.
bool is_bare_grid(const InputFile& file, uint64_t offset) {
  const auto segment = FileCursor{file, offset}.get<nano::Segment>();
  if (segment.magic[7] != '0') return segment.magic[7] == '1';
  return segment.version >> 21 != nano::kMajorVersion &&
         FileCursor{file, offset + sizeof segment}.get<uint32_t>() >> 21 == nano::kMajorVersion;
}

std::vector<StoredGrid> list_grids(const InputFile& file) {
  file.require_magic(nano::kMagic, "a NanoVDB file");
  std::vector<StoredGrid> grids;
  for (FileCursor cursor = {file}; cursor.offset < file.size();) {
    if (file.text_at(cursor.offset, nano::kMagic.size()) != nano::kMagic) {
      file.fail(fmt::format("the file is damaged: no grid starts at byte {}", cursor.offset));
    }
    const size_t first = grids.size();
    if (is_bare_grid(file, cursor.offset)) {
      const auto header = FileCursor(cursor).get<nano::GridHeader>();
      check_version(header.version, file);
      const uint64_t bytes = std::max<uint64_t>(header.grid_bytes, sizeof header);
      grids.push_back({header.type, header.grid_class, nano::Codec::kNone, 0, bytes, bytes});
    } else {
      const auto segment = cursor.get<nano::Segment>();
      check_version(segment.version, file);
      for (int i = 0; i < segment.grid_count; ++i) {
        const auto entry = cursor.get<nano::Entry>();
        cursor.offset += entry.name_bytes;
        grids.push_back(
            {entry.type, entry.grid_class, segment.codec, 0, entry.file_bytes, entry.grid_bytes});
      }
    }
    for (StoredGrid& grid : std::span(grids).subspan(first)) {
      file.require(cursor.offset, grid.file_bytes);
      grid.offset = std::exchange(cursor.offset, cursor.offset + grid.file_bytes);
    }
  }
  return grids;
}

// A grid's bytes: in the file, or in memory if they had to be decompressed.
class GridBytes {
 public:
  GridBytes(const InputFile& file, const StoredGrid& grid) : file_(file), grid_(grid) {
    // Neither zip nor Blosc shrinks a grid by more than this.
    const uint64_t best_ratio = grid.codec == nano::Codec::kNone ? 1 : 1100;
    if (grid.grid_bytes / best_ratio > grid.file_bytes) damaged("a grid's size is impossible");
    if (grid.codec != nano::Codec::kNone) decompress();
  }

  uint64_t size() const { return grid_.grid_bytes; }

  void read(uint64_t offset, void* into, uint64_t bytes) const {
    if (offset > size() || bytes > size() - offset) damaged("an offset leads out of the grid");
    if (grid_.codec == nano::Codec::kNone) return file_.read_at(grid_.offset + offset, into, bytes);
    if (bytes > 0) std::memcpy(into, memory_.data() + offset, bytes);
  }
  template <class T>
  T get(uint64_t offset) const {
    T value;
    read(offset, &value, sizeof value);
    return value;
  }

  [[noreturn]] void damaged(const std::string& how) const {
    file_.fail("the file is damaged: " + how);
  }

 private:
  // Each chunk has its size before it. Zip has one chunk, and Blosc one for each gigabyte.
  void decompress() {
    memory_.resize(size());
    FileCursor cursor = {file_, grid_.offset};
    for (uint64_t done = 0; done < size();) {
      const std::string chunk = cursor.text(cursor.get<uint64_t>());
      const std::span<char> room = std::span(memory_).subspan(done);
      size_t count = 0;
      if (grid_.codec == nano::Codec::kZip) count = unpack_zip(chunk, room);
      if (grid_.codec == nano::Codec::kBlosc) count = unpack_blosc(chunk, room);
      if (count == 0) damaged("its grid cannot be decompressed");
      done += count;
    }
  }

  const InputFile& file_;
  StoredGrid grid_;
  Buffer<char> memory_;
};

template <size_t Size>
std::string text_of(const char (&name)[Size]) {
  return {name, strnlen(name, Size)};
}

std::string record_in(const GridBytes& bytes, const nano::GridHeader& header) {
  constexpr uint64_t kLongestRecord = 1 << 20;
  if (header.attachment_count != 1) return {};
  const auto attachment = bytes.get<nano::Attachment>(header.attachments_offset);
  if (text_of(attachment.name) != nano::kRecordName) return {};
  std::string text(std::min(attachment.count, kLongestRecord), '\0');
  bytes.read(header.attachments_offset + attachment.offset, text.data(), text.size());
  return text;
}

class TreeWalk {
 public:
  TreeWalk(const GridBytes& bytes, GridType type, NodeReader& reader)
      : bytes_(bytes), type_(type), reader_(reader), unvisited_bytes_(bytes.size()) {}

  void root(uint64_t offset, uint32_t tile_count) {
    std::set<Vec3i> seen;
    for (uint64_t i = 0; i < tile_count; ++i) {
      const auto tile =
          bytes_.get<nano::RootTile>(offset + sizeof(nano::Root) + i * sizeof(nano::RootTile));
      const auto coordinate = [&](int shift) {
        return static_cast<int32_t>(tile.key >> shift << 12);
      };
      const Vec3i first = {coordinate(42), coordinate(21), coordinate(0)};
      if (!seen.insert(first).second) bytes_.damaged("two nodes are in one place");
      if (tile.child == 0) {
        reader_.add_tile(first, kUpperSide, tile.value, tile.active != 0);
      } else {
        node<kUpperBlocks>(offset + tile.child, first);
      }
    }
  }

 private:
  // Nodes that share their bytes could make a small file stand for a huge tree.
  void visit(uint64_t offset, void* into, uint64_t size) {
    bytes_.read(offset, into, size);
    if (size > unvisited_bytes_) bytes_.damaged("its nodes overlap");
    unvisited_bytes_ -= size;
  }

  template <int Entries>
  void node(uint64_t offset, Vec3i first) {
    constexpr bool kIsUpper = Entries == kUpperBlocks;
    const auto data = std::make_unique<nano::Node<Entries>>();
    visit(offset, data.get(), sizeof *data);
    for (int n = 0; n < Entries; ++n) {
      const Vec3i place = first + (kIsUpper ? block_offset(n) : brick_offset(n));
      if (!data->children[n]) {
        const auto value = std::bit_cast<float>(static_cast<uint32_t>(data->table[n]));
        reader_.add_tile(place, kIsUpper ? kBlockSide : kBrickSide, value, data->active[n]);
      } else if constexpr (kIsUpper) {
        node<kBlockBricks>(offset + data->table[n], place);
      } else {
        leaf(offset + data->table[n], place);
      }
    }
  }

  void leaf(uint64_t offset, Vec3i first) {
    if (type_ != GridType::kFloat) return quantised_leaf(offset, first);
    nano::Leaf data;
    visit(offset, &data, sizeof data);
    reader_.add_leaf(first, data.header.active, data.values, {});
  }

  void quantised_leaf(uint64_t offset, Vec3i first) {
    nano::QuantisedLeaf data;
    visit(offset, &data, sizeof data);
    const int bits = type_ == GridType::kFpN
                         ? 1 << (data.header.flags >> 5)
                         : 4 << (static_cast<int>(type_) - static_cast<int>(GridType::kFp4));
    if (bits > 16) bytes_.damaged("a leaf's codes are too wide");
    uint16_t codes[kBrickSamples];
    visit(offset + sizeof data, codes, kBrickSamples * bits / 8);

    // Inactive samples were quantised with the rest, and stand for the background.
    float values[kBrickSamples];
    for (int n = 0; n < kBrickSamples; ++n) {
      const int code = codes[n * bits / 16] >> (n * bits % 16) & ((1 << bits) - 1);
      values[n] = static_cast<float>(code) * data.quantum + data.minimum;
      if (!data.header.active[n]) values[n] = std::copysign(reader_.background(), values[n]);
    }
    reader_.add_leaf(first, data.header.active, values, {});
  }

  const GridBytes& bytes_;
  GridType type_;
  NodeReader& reader_;
  uint64_t unvisited_bytes_;
};

}  // namespace

std::optional<FieldRecord> read_nanovdb_record(const InputFile& file) {
  const std::vector<StoredGrid> grids = list_grids(file);
  if (grids.size() != 1 || grids[0].codec != nano::Codec::kNone) return {};
  const GridBytes bytes(file, grids[0]);
  return parse_record(record_in(bytes, bytes.get<nano::GridHeader>(0)), file).record;
}

FileContent read_nanovdb(const ReadRequest& request) {
  std::vector<StoredGrid> grids = list_grids(request.file);
  const std::string first_type =
      grids.empty() ? "no grid" : "a grid of " + type_name(grids[0].type);
  std::erase_if(grids, [](const StoredGrid& grid) { return !holds_floats(grid.type); });
  if (grids.empty())
    request.file.fail("it has no float grid: it holds " + first_type, "give a level set");
  const auto level_set = std::find_if(grids.begin(), grids.end(), [](const StoredGrid& grid) {
    return grid.grid_class == nano::GridClass::kLevelSet;
  });
  const StoredGrid& grid = level_set != grids.end() ? *level_set : grids[0];

  const GridBytes bytes(request.file, grid);
  const auto header = bytes.get<nano::GridHeader>(0);
  if (!text_of(header.magic).starts_with(nano::kMagic) || header.type != grid.type) {
    bytes.damaged("a grid is not what the file's header says");
  }
  const auto tree = bytes.get<nano::TreeHeader>(sizeof header);
  const uint64_t root_offset = sizeof header + tree.node_offsets[3];
  const auto root = bytes.get<nano::Root>(root_offset);
  NodeReader reader({.map = {std::to_array(header.map.matrix), header.map.translation},
                     .background = root.background,
                     .is_level_set = header.grid_class == nano::GridClass::kLevelSet,
                     .is_half = false,
                     .has_faces = false,
                     .other_grids = static_cast<uint32_t>(grids.size() - 1),
                     .name = text_of(header.name),
                     .record = record_in(bytes, header)},
                    request);
  TreeWalk(bytes, grid.type, reader).root(root_offset, root.tile_count);
  return std::move(reader).finish();
}

}  // namespace sdfbake
