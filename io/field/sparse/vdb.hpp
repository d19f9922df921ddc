// What the writer and the reader of VDB files share.
#pragma once

#include "io/field/format.hpp"
#include "io/field/sparse/vdb_messages.hpp"

namespace sdfbake {

constexpr std::string_view kVdbMagic = {" BDV\0\0\0\0", 8};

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
