#include "io/field/sparse/vdb_outline.hpp"

#include <fmt/core.h>

#include <array>

#include "core/support/scope.hpp"
#include "core/support/text.hpp"
#include "io/field/sparse/vdb.hpp"

namespace sdfbake {
namespace {

constexpr std::string_view kTreePrefix = "Tree_";
constexpr std::string_view kSpaces = " \t\n\v\f\r";

std::string get_string(BufferedCursor& cursor) {
  return std::string(cursor.take(cursor.get<uint32_t>()));
}

// Steps over a list of metadata, and keeps those that say what a grid is.
void get_metadata(BufferedCursor& cursor, VdbGrid& grid) {
  for (auto count = cursor.get<uint32_t>(); count > 0; --count) {
    const std::string name = get_string(cursor);
    const std::string type = get_string(cursor);
    if (type == "string" && name == "class") {
      const std::string text = get_string(cursor);
      const size_t first = std::min(text.find_first_not_of(kSpaces), text.size());
      const size_t end = text.find_last_not_of(kSpaces) + 1;
      grid.is_level_set = is_word(text.substr(first, end - first), "level set");
    } else if (type == "string" && name == "name") {
      grid.name = get_string(cursor);
    } else if (type == "string" && name == kVdbRecordKey) {
      grid.record = get_string(cursor);
    } else if (type == "bool" && name == "is_saved_as_half_float") {
      grid.saved_as_half = get_string(cursor).find_first_not_of('\0') != std::string::npos;
    } else {
      cursor.skip(cursor.get<uint32_t>());
    }
  }
}

bool strip_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

VdbGrid get_grid(BufferedCursor& cursor, bool has_offsets) {
  VdbGrid grid = {};
  grid.key = get_string(cursor);
  // Such as Tree_float_5_4_3_HalfFloat. A tree with other sizes of nodes keeps them in its type.
  std::string& type = grid.value_type = get_string(cursor);
  if (!type.starts_with(kTreePrefix)) fail_damaged_vdb(cursor.file(), "a grid's type is no tree");
  strip_suffix(type, "_HalfFloat");  // OpenVDB goes by the metadata instead
  if (strip_suffix(type, "_5_4_3")) type.erase(0, kTreePrefix.size());
  grid.parent_key = get_string(cursor);

  const auto offsets = cursor.get<VdbOffsets>();
  if (has_offsets) {
    if (offsets.metadata != cursor.offset() || offsets.end < offsets.metadata) {
      cursor.file().fail(
          "the file is unfinished or damaged: a grid is not where its descriptor says");
    }
    cursor.file().require(offsets.end, 0);
    grid.end_offset = offsets.end;
  }
  grid.compression = cursor.get<uint32_t>();
  grid.metadata_offset = cursor.offset();
  get_metadata(cursor, grid);
  grid.transform_offset = cursor.offset();
  return grid;
}

// Where the descriptor starts, if `bytes` has one whose type's text is at `type`. That is three
// texts: the key, the type and the parent's key. Offsets follow, which a stream need not fill in,
// then the compression, and then the metadata, or the transform if there are none.
std::optional<size_t> descriptor_around(std::string_view bytes, size_t type, size_t longest_text) {
  constexpr size_t kNumber = sizeof(uint32_t);
  const auto number_at = [&](size_t at) {
    uint32_t number = UINT32_MAX;
    if (at + kNumber <= bytes.size()) std::memcpy(&number, &bytes[at], kNumber);
    return size_t{number};
  };
  if (type < 2 * kNumber) return {};
  size_t at = type - kNumber;
  // A key may start as a type does. All that follows is then out of step, and has zeros in a text.
  const auto skip_text = [&] {
    const size_t length = number_at(at);
    at += kNumber + length;
    return length <= longest_text && at <= bytes.size() &&
           bytes.substr(at - length, length).find('\0') == std::string_view::npos;
  };
  if (!skip_text()) return {};  // the type
  if (!skip_text()) return {};  // the parent's key
  at += sizeof(VdbOffsets) + 2 * kNumber;
  if (number_at(at - 2 * kNumber) > (kVdbZip | kVdbActiveOnly | kVdbBlosc)) return {};
  const bool has_metadata = number_at(at - kNumber) > 0;
  if (!skip_text() || !(has_metadata ? skip_text() : bytes.substr(0, at).ends_with("Map"))) {
    return {};
  }
  for (size_t key = 0; key <= std::min(longest_text, type - 2 * kNumber); ++key) {
    if (number_at(type - 2 * kNumber - key) == key) return type - 2 * kNumber - key;
  }
  return {};
}

// A stream does not say where a grid ends, and each type of tree, those of plug-ins too, has its
// own layout. So this looks for the next descriptor, whose shape no run of values has.
void seek_streamed_descriptor(BufferedCursor& cursor) {
  constexpr size_t kLongestText = 4096;
  constexpr size_t kOverlap = 6 * kLongestText;
  constexpr size_t kFirstStep = 256;
  constexpr size_t kLongestStep = size_t{1} << 18;
  const InputFile& file = cursor.file();
  for (size_t step = kFirstStep;; step = std::min(2 * step, kLongestStep)) {
    const uint64_t start = cursor.offset();
    const std::string_view bytes = cursor.take(std::min(step + kOverlap, file.size() - start));
    for (size_t at = 0; (at = bytes.find(kTreePrefix, at)) != std::string_view::npos; ++at) {
      if (const auto found = descriptor_around(bytes, at, kLongestText)) {
        return cursor.seek(start + *found);
      }
    }
    if (cursor.offset() == file.size()) file.fail("the file is truncated: a grid is missing");
    cursor.seek(start + step);
  }
}

}  // namespace

void fail_damaged_vdb(const InputFile& file, std::string_view what) {
  file.fail(fmt::format("the file is damaged: {}", what));
}

uint32_t read_vdb_version(const InputFile& file) {
  file.require_magic(kVdbMagic, "a VDB file");
  const auto version = FileCursor{file, kVdbMagic.size()}.get<uint32_t>();
  if (version < kOldestVdbVersion) {
    file.fail(fmt::format("its VDB format version, {}, is too old", version),
              "save it again with OpenVDB 2 or later");
  }
  return version;
}

VdbOutline read_vdb_outline(const InputFile& file) {
  const uint32_t version = read_vdb_version(file);
  constexpr uint64_t kWindowBytes = 4096;
  // After the format's version come the two numbers of the library's.
  BufferedCursor cursor(file, kVdbMagic.size() + 3 * sizeof(uint32_t), kWindowBytes);
  const bool has_offsets = cursor.get<char>() != 0;
  VdbOutline outline = {std::string(cursor.take(36)), {}};
  VdbGrid of_the_file = {};
  get_metadata(cursor, of_the_file);
  for (auto count = cursor.get<uint32_t>(); count > 0; --count) {
    check_cancelled();
    VdbGrid& grid = outline.grids.emplace_back(get_grid(cursor, has_offsets));
    grid.is_of_later_format = version > kNewestVdbVersion;
    if (grid.end_offset) {
      if (*grid.end_offset < cursor.offset()) {
        fail_damaged_vdb(file, "a grid's metadata overrun it");
      }
      cursor.seek(*grid.end_offset);
    } else if (count > 1) {
      seek_streamed_descriptor(cursor);
    }
  }
  return outline;
}

std::optional<AffineMap> get_vdb_transform(BufferedCursor& cursor) {
  const std::string type = get_string(cursor);
  if (type == "AffineMap" || type == "UnitaryMap") {
    const auto matrix = cursor.get<Matrix4>();
    const auto row = [&](int i) { return Vec3d{matrix[i][0], matrix[i][1], matrix[i][2]}; };
    return AffineMap{{row(0), row(1), row(2)}, row(3)};
  }
  if (type == "NonlinearFrustumMap") {
    cursor.skip(2 * sizeof(Vec3d) + 2 * sizeof(double));  // its box, taper and depth
    if (const uint64_t inner = cursor.offset(); get_string(cursor) != type) {
      cursor.seek(inner);
      get_vdb_transform(cursor);
      return {};
    }
  }
  const bool scales_only = type == "ScaleMap" || type == "UniformScaleMap";
  const bool translates_only = type == "TranslationMap";
  if (!scales_only && !translates_only && type != "ScaleTranslateMap" &&
      type != "UniformScaleTranslateMap") {
    cursor.file().fail(fmt::format(
        "the file is damaged, or its transform, {}, is not one of OpenVDB's own", excerpt(type)));
  }
  const Vec3d origin = scales_only ? Vec3d{0, 0, 0} : cursor.get<Vec3d>();
  // The scale is followed by four vectors that follow from it.
  const Vec3d scale = translates_only ? Vec3d{1, 1, 1} : cursor.get<std::array<Vec3d, 5>>()[0];
  return AffineMap{{Vec3d{scale.x, 0, 0}, Vec3d{0, scale.y, 0}, Vec3d{0, 0, scale.z}}, origin};
}

}  // namespace sdfbake
