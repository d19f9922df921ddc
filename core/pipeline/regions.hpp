// Cuts a box into regions that fit, and joins their results into one field.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/pipeline/backend.hpp"
#include "core/pipeline/pair_and_sign.hpp"

namespace sdfbake {

// A finished region on the host. The members named as in Blocks and Bricks mean the same.
struct RegionField {
  Region region;
  Buffer<uint8_t> solid = {};
  Buffer<Vec3i> block_firsts = {};
  Buffer<BlockMask> chosen = {}, inside = {};
  Buffer<Brick> bricks = {};
  std::vector<std::shared_ptr<void>> storage = {};
  bool overlap = false;
};

// `copy` fetches from wherever the stages ran. Leaves `storage` empty. A caller on the host may
// hand over the bricks' `records`, which are then not copied.
using FetchBytes = std::function<void(std::span<const ByteCopy>)>;
RegionField fetch_region(const SignedRegion& done, const FetchBytes& copy,
                         Buffer<Brick> records = {});

// compute(region, progress) may throw RegionTooLarge, and then gets the region's halves instead.
// Samples do not depend on where the cuts fall. `parts` is how many regions to start with.
using ComputeRegion = std::function<RegionField(const Region&, const std::function<void(double)>&)>;
Computed compute_in_regions(const Plan& plan, double parts, const ComputeRegion& compute);

}  // namespace sdfbake
