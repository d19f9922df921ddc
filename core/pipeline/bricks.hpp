// Stage: choose the bricks that need their samples looked at, and sign the others whole.
#pragma once

#include "core/field/field.hpp"
#include "core/pipeline/pairs.hpp"

namespace sdfbake {

struct Bricks {
  uint32_t count;
  // Two BlockMasks for each chosen block, as rows of 16 bits: which bricks are chosen, and which
  // of the others are inside.
  const uint16_t* chosen_rows;
  const uint16_t* inside_rows;
  // For each chosen brick, in order of block and then of number:
  const Vec3i* firsts;
  const uint32_t* pair_starts;   // and one more
  const OutsideCounts* outside;  // null for a closed mesh
  Brick* records;                // for the later stages to fill in
};

// What a cell inherits from the one around it, or else finds for itself.
SDFBAKE_SHARED OutsideCounts settle_within(const BakeJob& job, OutsideCounts around, Vec3i first,
                                           int side) {
  return around.settled() ? around : settle_cell(job.caps, cell_at(first, side).within(job.box));
}

// For each cell; null for a closed mesh.
template <class Device>
const OutsideCounts* settle_cells(Device& device, const BakeJob& job, const Blocks& blocks) {
  if (!job.is_open()) return nullptr;
  auto* groups = device.template allocate<OutsideCounts>(size_t{blocks.count} * 64);
  device.for_each_in_teams(
      "settle groups", size_t{blocks.count} * 64, SDFBAKE_STAGE(size_t i) {
        const Vec3i first =
            blocks.firsts[i / 64] + lane_offset(static_cast<int>(i % 64)) * kGroupSide;
        groups[i] = settle_within(job, blocks.outside[i / 64], first, kGroupSide);
      });
  auto* cells = device.template allocate<OutsideCounts>(blocks.cells());
  device.for_each_in_teams(
      "settle bricks", blocks.cells(), SDFBAKE_STAGE(size_t cell) {
        const Vec3i first = blocks.first_of(cell);
        const int group = (first.x >> 5 & 3) << 4 | (first.y >> 5 & 3) << 2 | (first.z >> 5 & 3);
        cells[cell] =
            settle_within(job, groups[cell / kBlockBricks * 64 + group], first, kBrickSide);
      });
  return cells;
}

template <class Device>
Bricks choose_bricks(Device& device, const BakeJob& job, const Columns& columns,
                     const Blocks& blocks, const Pairs& pairs) {
  const OutsideCounts* cell_outside = settle_cells(device, job, blocks);
  const size_t rows = blocks.cells() / 16;
  auto* chosen_rows = device.template allocate<uint16_t>(rows);
  auto* inside_rows = device.template allocate<uint16_t>(rows);
  auto* row_starts = device.template allocate<uint32_t>(rows + 1);
  device.for_each(
      "choose bricks", rows, SDFBAKE_STAGE(size_t row) {
        const Vec3i row_first = blocks.first_of(row * 16);
        const Vec3i corner = greater(row_first, job.box.low);
        const uint32_t list = columns.list_at(corner.x, corner.y);
        uint32_t chosen = 0;
        uint32_t inside_bits = 0;
        bool counted = false;  // the count holds until a triangle comes near
        int count = 0;
        for (int k = 0; k < 16; ++k) {
          const size_t cell = row * 16 + k;
          const Box<int32_t> brick = cell_at(row_first + Vec3i{0, 0, k * kBrickSide}, kBrickSide);
          const OutsideCounts outside = job.is_open() ? cell_outside[cell] : OutsideCounts{0, 0};
          if (pairs.starts[cell] != pairs.starts[cell + 1] || !outside.settled()) {
            chosen |= 1U << k;
            counted = false;
          } else if (!brick.within(job.box).empty()) {
            if (!counted) count = columns.count(list, greater(brick.low.z, corner.z));
            counted = !job.is_open();
            const bool inside = outside.inside(count);
            if (needs_samples(job, brick, inside)) {
              chosen |= 1U << k;
            } else if (inside) {
              inside_bits |= 1U << k;
            }
          }
        }
        chosen_rows[row] = static_cast<uint16_t>(chosen);
        inside_rows[row] = static_cast<uint16_t>(inside_bits);
        row_starts[row] = count_bits(chosen);
      });
  const uint32_t count = device.scan(row_starts, rows);

  auto* firsts = device.template allocate<Vec3i>(count);
  auto* pair_starts = device.template allocate<uint32_t>(size_t{count} + 1);
  auto* outside = job.is_open() ? device.template allocate<OutsideCounts>(count) : nullptr;
  device.for_each(
      "list bricks", rows, SDFBAKE_STAGE(size_t row) {
        if (row == 0) pair_starts[count] = pairs.count;
        uint32_t brick = row_starts[row];
        for (uint32_t rest = chosen_rows[row]; rest != 0; rest &= rest - 1, ++brick) {
          const size_t cell = row * 16 + lowest_bit(rest);
          firsts[brick] = blocks.first_of(cell);
          pair_starts[brick] = pairs.starts[cell];
          if (outside != nullptr) outside[brick] = cell_outside[cell];
        }
      });
  return {count,
          chosen_rows,
          inside_rows,
          firsts,
          pair_starts,
          outside,
          device.template allocate<Brick>(count)};
}

}  // namespace sdfbake
