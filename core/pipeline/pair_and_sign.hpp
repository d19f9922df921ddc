// The stages that the CPU and the GPU share, in order. What is left to a back end is its hot loop:
// measuring each chosen brick and packing its values.
#pragma once

#include "core/pipeline/signs.hpp"

namespace sdfbake {

struct SignedRegion {
  Blocks blocks;
  Pairs pairs;
  Bricks bricks;  // each record's `inside` holds the side of the mesh, before any offset
  const uint32_t* overlap;
};

template <class Device>
SignedRegion pair_and_sign(Device& device, const BakeJob& job, const Region& region) {
  const Columns columns = list_crossings(device, job, region);
  const Shares windows = share_windows(device, job, region);
  const Blocks blocks = choose_blocks(device, job, windows, columns);
  const Pairs pairs =
      job.search ? pair_by_search(device, job, blocks) : pair_windows(device, job, windows, blocks);
  auto* overlap = device.template zeroed<uint32_t>(1);
  const OpenCells open = settle_cells(device, job, columns, blocks, pairs, overlap);
  const Bricks bricks = choose_bricks(device, job, columns, blocks, pairs, open);
  sign_samples(device, job, columns, bricks, overlap);
  return {blocks, pairs, bricks, overlap};
}

// The samples of a brick that a triangle can reach, counted from the brick's first.
SDFBAKE_SHARED Box<int32_t> window_in_brick(const Corners& t, float reach, Vec3i first) {
  const Box<int32_t> window = samples_in(t.box().grown(reach));
  return Box<int32_t>{window.low - first, window.high - first}.within({{0, 0, 0}, {7, 7, 7}});
}

// Where a search starts for a sample: the furthest squared distance of interest.
SDFBAKE_SHARED float search_start(const BakeJob& job, Vec3i sample, bool inside) {
  return job.box.holds(sample) ? job.reach(inside) * job.reach(inside) : -1;
}

}  // namespace sdfbake
