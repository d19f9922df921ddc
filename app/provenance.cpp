#include "app/provenance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cctype>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

using Words = std::vector<std::string>;

template <class T>
std::string list(Vec3<T> vector) {
  return fmt::format("{},{},{}", vector.x, vector.y, vector.z);
}

// Plain ASCII without spaces, which every format stores as it is.
std::string percent_encoded(const std::string& text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool is_plain = std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
    encoded += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

void add_grid(const GridOptions& grid, Words& words) {
  if (grid.like) {
    const IndexBox& box = grid.like->box;
    words.push_back(fmt::format(
        "--like (voxel size {}, origin {}{})", grid.like->voxel_size, list(grid.like->origin_world),
        box.empty() ? "" : ", samples " + list(box.low) + " to " + list(box.high)));
  } else if (grid.fit) {
    words.push_back(fmt::format("--fit {}", *grid.fit));
  } else if (grid.voxel_size) {
    words.push_back(fmt::format("--voxel-size {}", *grid.voxel_size));
  } else {
    words.push_back(fmt::format("--resolution {}", grid.resolution));
  }
  if (grid.padding != GridOptions{}.padding) {
    words.push_back(fmt::format("--padding {}", grid.padding));
  }
  if (grid.origin_world) words.push_back("--origin " + list(*grid.origin_world));
  if (grid.dims) words.push_back("--dims " + list(*grid.dims));
  if (const auto& bounds = grid.bounds_world) {
    words.push_back("--bounds " + list(bounds->low) + "," + list(bounds->high));
  }
}

void add_bands(const BakeOptions& options, Words& words) {
  const bool in_world = options.band_units == Units::kWorld;
  const auto given = [&](std::optional<double> band) {
    return !in_world && band == Band{}.outside_voxels ? std::nullopt : band;
  };
  const std::optional<double> outside = given(options.outside_band);
  const bool has_inside = !options.is_unsigned || options.offset != 0;
  const std::optional<double> inside = has_inside ? given(options.inside_band) : outside;
  const auto add = [&](const char* name, std::optional<double> band) {
    if (!band) return;
    words.push_back(fmt::format("{} {}", name, band == kNoLimit ? "full" : fmt::to_string(*band)));
  };
  if (inside != outside) {
    add("--inside-band", inside);
    add("--outside-band", outside);
  } else if (outside == kNoLimit) {
    words.emplace_back("--full");
  } else {
    add("--band", outside);
  }
  if (in_world && (inside || outside)) words.emplace_back("--band-units world");
}

void add_storage(const Storage& storage, Words& words) {
  const Storage usual;
  if (storage.half) words.emplace_back("--half");
  if (!is_dense(storage.format) && storage.grid_name != usual.grid_name) {
    words.push_back("--name " + percent_encoded(storage.grid_name));
  }
  if (storage.format == FieldFormat::kVdb && storage.compression != usual.compression) {
    for (const auto& [name, compression] : kCompressions) {
      if (compression == storage.compression) words.push_back(std::string("--compression ") + name);
    }
  }
}

}  // namespace

std::string hash_bytes(std::string_view bytes) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  const std::vector<XXH128_hash_t> chunks = map_runs(
      bytes.size(), kChunkBytes,
      [&](size_t begin, size_t end) { return XXH3_128bits(bytes.data() + begin, end - begin); });
  const XXH128_hash_t hash = XXH3_128bits(chunks.data(), chunks.size() * sizeof(XXH128_hash_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string canonical_options(const BakeOptions& options, const Storage& storage) {
  Words words;
  add_grid(options.grid, words);
  if (options.scale != 1) words.push_back(fmt::format("--scale {}", options.scale));
  add_bands(options, words);
  if (options.offset != 0) {
    const bool in_voxels = options.offset_units == Units::kVoxels;
    words.push_back(fmt::format("--offset{} {}", in_voxels ? "-voxels" : "", options.offset));
  }
  if (options.is_unsigned) words.emplace_back("--unsigned");
  if (options.unite) words.emplace_back("--union");
  if (options.fill_holes) words.emplace_back("--fill-holes");
  if (options.closest_face) words.emplace_back("--closest-face");
  add_storage(storage, words);
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace sdfbake
