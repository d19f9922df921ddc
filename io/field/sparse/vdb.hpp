// What the writer and the reader of VDB files share.
#pragma once

#include "io/field/format.hpp"

namespace sdfbake {

constexpr std::string_view kVdbMagic = {" BDV\0\0\0\0", 8};
constexpr std::string_view kVdbFacesGrid = "closest_face";
constexpr std::string_view kVdbRecordKey = "sdfbake";

// The formats of OpenVDB 2 and of OpenVDB 13. That release itself has dropped the older ones too.
constexpr uint32_t kOldestVdbVersion = 222;
constexpr uint32_t kNewestVdbVersion = 225;

// The flags of a grid's compression.
constexpr uint32_t kVdbZip = 1;
constexpr uint32_t kVdbActiveOnly = 2;  // inactive values are left out of the lists
constexpr uint32_t kVdbBlosc = 4;

// What a node's inactive values are. Where a mask is set, they are the background or the second.
enum class VdbInactive : uint8_t {
  kBackground,
  kMinusBackground,
  kOneValue,
  kMaskOfPositives,
  kMaskAndOneValue,
  kMaskAndTwoValues,
  kAllListed,
};

// Where in the file a grid's parts are.
struct VdbOffsets {
  uint64_t metadata, leaves, end;
};

// The file's UUID, from its first grid's metadata. That holds the record, and so the field's hash.
std::string vdb_uuid(std::string_view metadata);

void write_vdb(const OutputFile& file, const WriteRequest& request);
std::optional<FieldRecord> read_vdb_record(const InputFile& file);
FileContent read_vdb(const ReadRequest& request);

}  // namespace sdfbake
