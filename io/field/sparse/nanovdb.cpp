#include "io/field/sparse/nanovdb.hpp"

namespace sdfbake {
namespace {

void check_nanovdb(const FieldLayout& layout, const Storage& storage, Warnings& warnings) {
  check_tree(layout.grid, storage.grid_name, warnings);
}

double estimate_nanovdb_bytes(const Plan& plan, const Storage& /*storage*/) {
  // A surface puts about this many leaves in a lower node; one near the origin meets 8 uppers.
  constexpr double kLeavesPerLower = 300;
  return 8.0 * (sizeof(nano::Upper) + sizeof(nano::Lower)) +
         plan.estimate.bricks * (sizeof(nano::Leaf) + sizeof(nano::Lower) / kLeavesPerLower);
}

}  // namespace

const FormatRow kNanoVdbFormat = {.id = FieldFormat::kNanoVdb,
                                  .name = "nvdb",
                                  .is_dense = false,
                                  .has_sidecar = false,
                                  .has_half = false,
                                  .faces = FacesIn::kNowhere,
                                  .signature = nano::kMagic,
                                  .check = check_nanovdb,
                                  .estimate_bytes = estimate_nanovdb_bytes,
                                  .write = write_nanovdb,
                                  .read_record = read_nanovdb_record,
                                  .read = read_nanovdb};

}  // namespace sdfbake
