// What each field format provides. A new one defines a FormatRow, and gets a row in field_file.cpp.
#pragma once

#include "core/os/output_file.hpp"
#include "io/field/field_file.hpp"
#include "io/field/record.hpp"
#include "io/file/input_file.hpp"

namespace sdfbake {

enum class Channel { kValues, kFaces };

// Where a format keeps the closest faces. A companion is x.face.EXT, beside x.EXT.
enum class FacesIn { kNowhere, kSameFile, kCompanion };

struct WriteRequest {
  const SparseField& field;
  const FieldRecord& record;
  const Storage& storage;
  Channel channel;  // faces only for a companion
};

struct ReadRequest {
  const InputFile& file;
  const Sidecar* sidecar;  // null if there is none
  Warnings& warnings;
};

struct FileContent {
  SparseField field;
  std::string grid_name;
  std::optional<FieldRecord> record;  // if the file has one that fits it
  std::optional<Snorm> integers = {};
};

struct FormatRow {
  FieldFormat id;
  std::string_view name;
  bool is_dense;
  bool has_sidecar;
  bool has_half;  // without it, rounded values are stored as float32
  FacesIn faces;
  bool is_texture = false;
  // How its files start, where that is long enough to tell them from headerless samples.
  std::string_view signature = {};

  // Null if the format holds any field.
  void (*check)(const FieldLayout&, const Storage&, Warnings&);
  double (*estimate_bytes)(const Plan&, const Storage&);
  void (*write)(const OutputFile&, const WriteRequest&);
  // For formats with no sidecar: the record within, if the file is as sdfbake wrote it. May throw.
  std::optional<FieldRecord> (*read_record)(const InputFile&);
  FileContent (*read)(const ReadRequest&);
};

extern const FormatRow kVdbFormat, kRawFormat, kNanoVdbFormat, kNpyFormat, kNrrdFormat, kSdfFormat,
    kKtx2Format, kDdsFormat, kExrFormat, kVfFormat;

std::filesystem::path sidecar_path(const std::filesystem::path& path);
std::filesystem::path faces_path(const std::filesystem::path& path);

}  // namespace sdfbake
