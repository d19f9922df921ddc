// What the VDB helper sends to sdfbake through a pipe: a series of VdbMessage bytes, each followed
// by its content. A text is a 32-bit length and that many bytes.
#pragma once

#include "core/geometry/brick.hpp"

namespace sdfbake {

constexpr const char* kVdbFacesGrid = "closest_face";
constexpr const char* kVdbRecordKey = "sdfbake";

enum class VdbMessage : uint8_t {
  kStarted,  // the helper's version, as a text
  kGrid,     // a VdbGrid, then its name and its record as texts
  kTile,     // a VdbTile
  kLeaf,     // a VdbLeaf, then 512 faces if the grid has them
  kEnd,
  kFailure,     // the cause and the remedy, as texts
  kOverBudget,  // the bytes that the helper needs at the least, in 64 bits
};

struct VdbGrid {
  Vec3d steps[3];
  Vec3d origin_world;
  uint64_t helper_bytes;  // the memory that the helper holds while it sends
  uint64_t leaves;
  float background;
  uint32_t other_grids;
  bool is_level_set;
  bool is_half;
  bool has_faces;
};

struct VdbTile {
  Vec3i first;
  int32_t side;
  float value;
  bool active;
};

struct VdbLeaf {
  Vec3i first;
  BrickMask active;
  float values[kBrickSamples];
};

}  // namespace sdfbake
