// OpenVDB's file format. It is written and read without OpenVDB, which takes longer to load than
// most fields take to bake; the tests check both ways against it.
#include "io/field/sparse/vdb.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/support/text.hpp"
#include "io/field/sparse/node_tree.hpp"

namespace sdfbake {
namespace {

void check_vdb(const FieldLayout& layout, const Storage& storage, Warnings& warnings) {
  // OpenVDB takes a map with a smaller determinant for a singular one.
  constexpr double kSmallestVoxel = 1.5e-5;
  const double voxel_size = layout.grid.voxel_size;
  if (voxel_size < kSmallestVoxel) {
    throw Error(Fault::kInput, {},
                fmt::format("the voxel size is {:g}, and OpenVDB cannot hold one below {:g}",
                            voxel_size, kSmallestVoxel),
                fmt::format("enlarge the mesh with --scale {:g}, or write another format",
                            std::pow(10, std::ceil(std::log10(kSmallestVoxel / voxel_size)))));
  }
  if (layout.has_faces && storage.grid_name == kVdbFacesGrid) {
    throw Error(Fault::kUsage, {},
                fmt::format("--closest-face already writes a grid named {}", kVdbFacesGrid),
                "choose another --name");
  }
  check_tree(layout.grid, storage.grid_name, warnings);

  const Band band = layout.band;
  const double narrowest =
      layout.is_signed ? lesser(band.inside_voxels, band.outside_voxels) : band.outside_voxels;
  if (narrowest < 3 - 1e-9) {
    warnings.add("narrow-band",
                 fmt::format("the band is {} wide, narrower than the 3 that OpenVDB's "
                             "level-set tools expect; widen --band to 3 voxels if you need them",
                             voxels_text(narrowest)));
  }
}

// Without compression, which on most meshes saves little.
double estimate_vdb_bytes(const Plan& plan, const Storage& storage) {
  constexpr double kLeafBytes = 3 * sizeof(BrickMask) + 16;
  constexpr double kTreeBytes = 100'000;
  const auto grid_bytes = [&](double value_bytes) {
    return kTreeBytes + plan.estimate.bricks * kLeafBytes +
           plan.estimate.active_voxels * value_bytes;
  };
  return grid_bytes(storage.half ? 2 : 4) + (plan.layout.has_faces ? grid_bytes(4) : 0);
}

}  // namespace

std::string vdb_uuid(std::string_view metadata) {
  const XXH128_hash_t hash = XXH3_128bits(metadata.data(), metadata.size());
  // Version 8, which RFC 9562 sets aside for UUIDs made in one's own way.
  return fmt::format("{:08x}-{:04x}-8{:03x}-{:04x}-{:012x}", hash.high64 >> 32,
                     hash.high64 >> 16 & 0xffff, hash.high64 & 0xfff, 0x8000 | hash.low64 >> 50,
                     hash.low64 & 0xffffffffffff);
}

const FormatRow kVdbFormat = {.id = FieldFormat::kVdb,
                              .name = "vdb",
                              .is_dense = false,
                              .has_sidecar = false,
                              .has_half = true,
                              .faces = FacesIn::kSameFile,
                              .signature = kVdbMagic,
                              .check = check_vdb,
                              .estimate_bytes = estimate_vdb_bytes,
                              .write = write_vdb,
                              .read_record = read_vdb_record,
                              .read = read_vdb};

}  // namespace sdfbake
