#include "io/field/field_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

#include "core/field/half.hpp"
#include "core/support/text.hpp"
#include "io/field/format.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFormats = {&kVdbFormat,  &kRawFormat, &kNanoVdbFormat, &kNpyFormat,
                                 &kNrrdFormat, &kSdfFormat, &kKtx2Format,    &kDdsFormat,
                                 &kExrFormat,  &kVfFormat};

const FormatRow& row_of(FieldFormat id) {
  return **std::find_if(kFormats.begin(), kFormats.end(),
                        [&](const FormatRow* format) { return format->id == id; });
}

// The names of the formats that `pick` accepts, as "a, b or c".
template <class Pick>
std::string names_of(Pick pick) {
  std::string names;
  for (const FormatRow* format : kFormats) {
    if (pick(*format)) names += fmt::format("{}{}", names.empty() ? "" : ", ", format->name);
  }
  return names.replace(names.rfind(','), 1, " or");
}

// Null unless the file starts as only one format does.
const FormatRow* format_by_content(const InputFile& file) {
  const std::string start = file.start(16);
  const auto found = std::ranges::find_if(kFormats, [&](const FormatRow* format) {
    return !format->signature.empty() && start.starts_with(format->signature);
  });
  return found != kFormats.end() ? *found : nullptr;
}

const FormatRow& row_for(const InputFile& file) {
  const std::optional<FieldFormat> id = format_of(file.path());
  const FormatRow* content = format_by_content(file);
  // A detached header has an extension of its own. Its reader says what to do with it.
  if (content == &kNrrdFormat && is_word(file.path().extension().string(), ".nhdr"))
    return *content;
  if (content != nullptr && content->id != id) {
    file.fail(
        fmt::format("its content is in the {} format, and its extension is not", content->name),
        fmt::format("rename it to end in .{}", content->name));
  }
  if (!id) {
    file.fail("its extension is not a field format's", "name a " + format_names() + " file");
  }
  return row_of(*id);
}

void check_half(float limit) {
  if (limit <= kLargestHalf && limit >= kSmallestNormalHalf) return;
  throw Error(Fault::kInput, {},
              fmt::format("a band of {:g} mesh units does not fit float16, whose range is {:.2g} "
                          "to {:g}",
                          limit, kSmallestNormalHalf, kLargestHalf),
              "leave out --half, or change the units with --scale");
}

std::optional<Sidecar> read_sidecar(const fs::path& path, const FormatRow& format) {
  std::error_code unreadable;
  if (!format.has_sidecar || !fs::exists(sidecar_path(path), unreadable)) return {};
  constexpr uint64_t kLargestSidecar = 64 << 20;  // room for a scene's references
  const InputFile file(sidecar_path(path));
  return parse_record(file.start(kLargestSidecar), file);
}

Sidecar sidecar_of(const SparseField& field, const Storage& storage, const Provenance& provenance) {
  const FormatRow& format = row_of(storage.format);
  Sidecar sidecar = {{field, provenance, hash_of(field), count_active(field)},
                     field.is_half && format.has_half ? "float16" : "float32",
                     {}};
  if (format.is_texture) sidecar.value_scale = 1;
  if (storage.quantize_bits) {
    sidecar.dtype = fmt::format("int{}", *storage.quantize_bits);
    sidecar.value_scale = snorm_of(field, *storage.quantize_bits).scale;
  }
  if (format.id == FieldFormat::kExr) sidecar.tiles = storage.tiles;
  return sidecar;
}

// Whether the file at `path` says that it has a companion, be they whole or not.
bool claims_companion(const fs::path& path, const FormatRow& format) {
  std::error_code unreadable;
  if (format.faces != FacesIn::kCompanion || !fs::exists(faces_path(path), unreadable)) {
    return false;
  }
  try {
    if (const auto sidecar = read_sidecar(path, format)) return sidecar->record.layout.has_faces;
    const auto record = format.has_sidecar ? std::nullopt : format.read_record(InputFile(path));
    return record && record->layout.has_faces;
  } catch (const Error&) {
    return false;
  }
}

std::optional<FieldRecord> whole_record(const fs::path& path) {
  const InputFile file(path);
  const FormatRow& format = row_for(file);
  const std::optional<Sidecar> sidecar = read_sidecar(path, format);
  if (format.has_sidecar && !sidecar) return {};
  std::optional<FieldRecord> record = sidecar ? sidecar->record : format.read_record(file);
  if (!record || record->hash.empty()) return {};

  std::optional<InputFile> faces;
  if (record->layout.has_faces && format.faces == FacesIn::kCompanion) {
    faces.emplace(faces_path(path));
  }
  if (sidecar) {
    std::vector<Fingerprint> found = {fingerprint_of(file.file())};
    if (faces) found.push_back(fingerprint_of(faces->file()));
    if (found != sidecar->files) return {};
  } else if (faces) {
    const std::optional<FieldRecord> other = format.read_record(*faces);
    if (!other || other->hash != record->hash) return {};
  }
  return record;
}

}  // namespace

fs::path sidecar_path(const fs::path& path) { return fs::path(path) += ".json"; }

fs::path faces_path(const fs::path& path) {
  return fs::path(path).replace_extension(".face" + path.extension().string());
}

std::optional<FieldFormat> format_named(std::string_view name) {
  for (const FormatRow* format : kFormats) {
    if (is_word(name, format->name)) return format->id;
  }
  return {};
}

std::optional<FieldFormat> format_of(const fs::path& path) {
  const std::string extension = path.extension().string();
  return extension.empty() ? std::nullopt : format_named(extension.substr(1));
}

std::string format_name(FieldFormat format) { return std::string(row_of(format).name); }

std::string format_names() {
  return names_of([](const FormatRow& /*any*/) { return true; });
}

bool is_dense(FieldFormat format) { return row_of(format).is_dense; }

bool is_texture(FieldFormat format) { return row_of(format).is_texture; }

Box<double> texture_box(const Grid& grid) {
  if (grid.box.empty()) return {grid.origin_world, grid.origin_world};
  const Box<double> voxels = grid.box.as<double>().grown(0.5);
  return {grid.origin_world + voxels.low * grid.voxel_size,
          grid.origin_world + voxels.high * grid.voxel_size};
}

void check_storage(const FieldLayout& layout, const Storage& storage, Warnings& warnings) {
  const FormatRow& format = row_of(storage.format);
  if (layout.has_faces && format.faces == FacesIn::kNowhere) {
    throw Error(
        Fault::kUsage, {},
        fmt::format("the {} format has no place for --closest-face", format.name),
        "write " + names_of([](const FormatRow& f) { return f.faces != FacesIn::kNowhere; }));
  }
  if (storage.half) {
    if (layout.band.inside_voxels != kNoLimit) check_half(layout.inside_limit);
    if (layout.band.outside_voxels != kNoLimit) check_half(layout.outside_limit);
    if (!format.has_half) {
      warnings.add(
          "half",
          fmt::format("the {} format has no float16, so --half rounds the values but "
                      "saves no space; it does in {}",
                      format.name, names_of([](const FormatRow& f) { return f.has_half; })));
    }
  }
  if (format.check != nullptr) format.check(layout, storage, warnings);
}

double estimate_file_bytes(const Plan& plan, const Storage& storage) {
  constexpr double kHeaderBytes = 2048;
  return kHeaderBytes + row_of(storage.format).estimate_bytes(plan, storage);
}

bool is_companion(const fs::path& path) {
  const std::optional<FieldFormat> id = format_of(path);
  if (!id || path.stem().extension() != ".face") return false;
  const fs::path owner = (path.parent_path() / path.stem().stem()) += path.extension();
  return claims_companion(owner, row_of(*id));
}

bool is_bare_texture(const fs::path& path) {
  const std::optional<FieldFormat> id = format_of(path);
  std::error_code unreadable;
  return id && is_texture(*id) && !fs::exists(sidecar_path(path), unreadable);
}

bool is_field_in_folder(const fs::path& path) {
  return format_of(path) && !is_companion(path) && !is_bare_texture(path);
}

std::vector<fs::path> files_of(const fs::path& path, FieldFormat format, bool has_faces) {
  std::vector<fs::path> files = {path};
  if (has_faces && row_of(format).faces == FacesIn::kCompanion) files.push_back(faces_path(path));
  if (row_of(format).has_sidecar) files.push_back(sidecar_path(path));
  return files;
}

void round_for_storage(SparseField& field, const Storage& storage) {
  if (storage.quantize_bits) round_to_snorm(field, *storage.quantize_bits);
  if (!storage.half) return;
  check_half(field.inside_limit);
  check_half(field.outside_limit);
  round_to_half(field);
}

std::string store_field(const fs::path& path, const SparseField& field, const Storage& storage,
                        const Provenance& provenance) {
  const FormatRow& format = row_of(storage.format);
  std::deque<OutputFile> owned;
  std::vector<OutputFile*> files;
  for (const fs::path& name : files_of(path, format.id, field.has_faces)) {
    files.push_back(&owned.emplace_back(name));
  }

  Sidecar sidecar = sidecar_of(field, storage, provenance);
  for (size_t i = 0; i < files.size() - (format.has_sidecar ? 1 : 0); ++i) {
    format.write(*files[i],
                 {field, sidecar.record, storage, i == 0 ? Channel::kValues : Channel::kFaces});
    if (format.has_sidecar) sidecar.files.push_back(fingerprint_of(files[i]->file()));
  }

  std::vector<fs::path> withdrawn;
  if (!field.has_faces && claims_companion(path, format)) withdrawn.push_back(faces_path(path));
  if (format.has_sidecar) {
    files.back()->write_at(0, sidecar_text(sidecar));
    withdrawn.push_back(sidecar_path(path));
  }
  OutputFile::commit_together(files, withdrawn);
  return sidecar.record.hash;
}

std::optional<FieldRecord> read_record(const fs::path& path) {
  try {
    return whole_record(path);
  } catch (const Error&) {
    return {};
  }
}

StoredField load_field(const fs::path& path) {
  const InputFile file(path);
  const FormatRow& format = row_for(file);
  const std::optional<Sidecar> sidecar = read_sidecar(path, format);
  Warnings warnings;
  FileContent content = format.read({file, sidecar ? &*sidecar : nullptr, warnings});

  if (!format.is_dense && content.field.background() == 0) {
    warnings.add("fog", "its background is 0, as a fog volume's is, so it holds no distances",
                 {path.string()});
  }

  std::optional<Provenance> provenance;
  if (content.record && !content.record->hash.empty()) {
    provenance = content.record->provenance;
    // No error: finding out which samples changed is what diff is for.
    if (hash_of(content.field) != content.record->hash) {
      warnings.add("changed",
                   "the field does not match the hash recorded with it: it was edited or damaged "
                   "after the bake, or its files come from different bakes",
                   {path.string()});
    }
  }
  return {std::move(content.field), format.id,           std::move(content.grid_name),
          std::move(provenance),    std::move(warnings), content.integers};
}

FieldLayout read_layout(const fs::path& path) {
  if (const std::optional<FieldRecord> record = read_record(path)) return record->layout;
  if (is_bare_texture(path)) {
    InputFile(path).fail("it has no sidecar, so there is no grid to take from it",
                         "keep the two files together, or name another field");
  }
  return static_cast<const FieldLayout&>(load_field(path).field);
}

}  // namespace sdfbake
