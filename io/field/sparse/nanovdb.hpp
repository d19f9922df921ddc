// The layout of a NanoVDB file of floats. It is the same in every release of major version 32,
// whose headers and namespaces are not, so it is spelt out here.
#pragma once

#include "io/field/format.hpp"
#include "io/field/sparse/node_tree.hpp"

namespace sdfbake {

void write_nanovdb(const OutputFile& file, const WriteRequest& request);
std::optional<FieldRecord> read_nanovdb_record(const InputFile& file);
FileContent read_nanovdb(const ReadRequest& request);

namespace nano {

// Followed by a digit: 0 in a file or a grid, and from 32.6 on also 1 in a grid and 2 in a file.
constexpr std::string_view kMagic = "NanoVDB";
constexpr uint32_t kMajorVersion = 32;
constexpr std::string_view kRecordName = "sdfbake";

enum class Codec : uint16_t { kNone, kZip, kBlosc };
enum class GridClass : uint32_t { kUnknown, kLevelSet };
enum class GridType : uint32_t { kUnknown = 0, kFloat = 1, kFp4 = 13, kFp8, kFp16, kFpN };

// A file is a series of these, each followed by its grids' entries and names, then by the grids.
struct Segment {
  char magic[8];
  uint32_t version;  // major << 21 | minor << 10 | patch
  uint16_t grid_count;
  Codec codec;
};

struct Entry {
  uint64_t grid_bytes, file_bytes, name_key, active_voxels;
  GridType type;
  GridClass grid_class;
  Box<double> world_box;
  Box<int32_t> index_box;
  Vec3d voxel_size;
  uint32_t name_bytes;      // with the final zero
  uint32_t node_counts[4];  // leaves first
  uint32_t tile_counts[3];
  Codec codec;
  uint16_t padding;
  uint32_t version;
};

template <class T>
struct Map {
  Vec3<T> matrix[3], inverse[3], translation;
  T taper;
};

struct GridHeader {
  char magic[8];
  uint64_t checksum;
  uint32_t version, flags, grid_index, grid_count;
  uint64_t grid_bytes;
  char name[256];
  Map<float> float_map;
  Map<double> map;
  Box<double> world_box;
  Vec3d voxel_size;
  GridClass grid_class;
  GridType type;
  uint64_t attachments_offset;
  uint32_t attachment_count;
  uint32_t spare[5];
};

struct TreeHeader {
  uint64_t node_offsets[4];  // leaves first, from this header
  uint32_t node_counts[3];
  uint32_t tile_counts[3];
  uint64_t active_voxels;
};

// Of the active values.
struct Statistics {
  float minimum, maximum, average, deviation;
};

struct Root {
  Box<int32_t> box;
  uint32_t tile_count;
  float background;
  Statistics statistics;
  uint32_t padding[4];
};

struct RootTile {
  uint64_t key;    // x, y and z over 4096, in 21 bits each
  uint64_t child;  // its offset from the root; 0 if there is none
  uint32_t active;
  float value;
  uint64_t padding;
};

template <int Entries>
struct Node {
  Box<int32_t> box;
  uint64_t flags;
  Mask<Entries> active, children;
  Statistics statistics;
  uint32_t padding[4];
  uint64_t table[Entries];  // a child's offset from this node, or a float
};
using Upper = Node<kUpperBlocks>;
using Lower = Node<kBlockBricks>;

struct LeafHeader {
  Vec3i box_low;
  uint8_t box_extent[3];
  uint8_t flags;  // with FpN, the top three bits are the logarithm of a code's width
  BrickMask active;
};

struct Leaf {
  LeafHeader header;
  Statistics statistics;
  float values[kBrickSamples];
};

// Followed by 512 packed codes. A value is its code times the quantum, plus the minimum.
struct QuantisedLeaf {
  LeafHeader header;
  float minimum, quantum;
  uint16_t statistics[4];
};

// What NanoVDB calls blind data: bytes that it carries along without a meaning.
struct Attachment {
  uint64_t offset;  // from here
  uint64_t count;
  uint32_t value_bytes, semantic, data_class;
  GridType type;
  char name[256];
};

static_assert(sizeof(Segment) == 16 && sizeof(Entry) == 176 && sizeof(GridHeader) == 672 &&
              sizeof(TreeHeader) == 64 && sizeof(Root) == 64 && sizeof(RootTile) == 32 &&
              sizeof(Upper) == 270400 && sizeof(Lower) == 33856 && sizeof(Leaf) == 2144 &&
              sizeof(QuantisedLeaf) == 96 && sizeof(Attachment) == 288);

}  // namespace nano
}  // namespace sdfbake
