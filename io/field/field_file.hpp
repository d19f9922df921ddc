// Writes and reads fields in any of the formats that sdfbake knows.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/field/field.hpp"
#include "core/field/half.hpp"
#include "core/plan/plan.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

enum class FieldFormat { kVdb, kRaw, kNanoVdb, kNpy, kNrrd, kSdf, kKtx2, kDds, kExr, kVf };

// A format's name is its extension without the dot. Letter case does not matter.
std::optional<FieldFormat> format_named(std::string_view name);
std::optional<FieldFormat> format_of(const std::filesystem::path& path);
std::string format_name(FieldFormat format);
std::string format_names();  // of all, as "a, b or c"
bool is_dense(FieldFormat format);
// Whether pictures of all kinds share the format's extension.
bool is_texture(FieldFormat format);

struct Storage {
  FieldFormat format = FieldFormat::kVdb;
  bool half = false;
  std::string grid_name = WriteOptions().name;
  Compression compression = Compression::kBlosc;
  std::optional<int> quantize_bits = {};
  int tiles = 1;  // slices in a row of an EXR image
};

using Matrix4 = std::array<std::array<double, 4>, 4>;  // rows first

// The box that a texture covers: it reaches half a voxel past the outer samples.
Box<double> texture_box(const Grid& grid);

// How a field was made, as its file records it. Never an absolute path, a time, a back end or a
// thread count.
struct Provenance {
  std::string version;     // of sdfbake
  std::string input_hash;  // of the bytes of the mesh's file, and of its references
  std::string options;     // those that change the output, in one canonical spelling
  // The other files that the mesh was read from, relative to its folder.
  std::vector<std::string> references = {};
  // From the coordinates in the mesh's file to the field's.
  std::optional<Matrix4> mesh_to_field = {};

  bool operator==(const Provenance&) const = default;
};

// Refuses a job that the format cannot hold, and warns of one that it holds badly, before any work.
void check_storage(const FieldLayout& layout, const Storage& storage, Warnings& warnings);

// The size of all the job's files together.
double estimate_file_bytes(const Plan& plan, const Storage& storage);

// Whether this is the x.face.raw, or the like, of a field beside it, and so no field itself.
bool is_companion(const std::filesystem::path& path);

// Whether this is a texture's name with no sidecar beside it, and so most likely a picture's.
bool is_bare_texture(const std::filesystem::path& path);

// Whether a file that was found in a folder counts as a field.
bool is_field_in_folder(const std::filesystem::path& path);

// Every file that writing to `path` makes, starting with `path` itself.
std::vector<std::filesystem::path> files_of(const std::filesystem::path& path, FieldFormat format,
                                            bool has_faces);

// Rounds the field to float16 or to integers if the storage asks. Call it before store_field.
// Throws an input Error if a side with no band turns out not to fit.
void round_for_storage(SparseField& field, const Storage& storage);

// Creates the folders, and writes the files whole or not at all. Returns hash_of(field).
std::string store_field(const std::filesystem::path& path, const SparseField& field,
                        const Storage& storage, const Provenance& provenance);

// What an output says about itself, without its samples.
struct FieldRecord {
  FieldLayout layout;
  Provenance provenance;
  std::string hash;
  uint64_t active_voxels;
};

// Empty unless sdfbake wrote the file, and it and its companions are whole and belong together.
std::optional<FieldRecord> read_record(const std::filesystem::path& path);

struct StoredField {
  SparseField field;
  FieldFormat format;
  std::string grid_name;
  std::optional<Provenance> provenance;  // empty for other tools' files
  Warnings warnings;                     // such as samples that changed after the bake
  std::optional<Snorm> integers = {};    // what the values were stored as, if not as floats
};

// Throws an input Error for a file that is truncated, foreign or inconsistent.
StoredField load_field(const std::filesystem::path& path);

// The grid and the bands alone, for --like. Reads the samples only if it has to.
FieldLayout read_layout(const std::filesystem::path& path);

// The releases of OpenVDB whose files this build reads.
std::string openvdb_version();

}  // namespace sdfbake
