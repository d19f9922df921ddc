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
  // A row is a stack of bricks along z. For each: the running count of chosen bricks.
  size_t rows;
  const uint32_t* row_starts;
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

// The number, in its block, of the group that holds a sample; and in that group, of its brick.
SDFBAKE_SHARED int group_number(Vec3i at) {
  return (at.x >> 5 & 3) << 4 | (at.y >> 5 & 3) << 2 | (at.z >> 5 & 3);
}
SDFBAKE_SHARED int number_in_group(Vec3i at) { return group_number(at * 4); }

// For a device that signs the bricks of unsettled groups by itself: see
// core/cpu/signs/open_signs.hpp.
struct OpenStage {
  BakeJob job;
  Columns columns, shortcut;
  Blocks blocks;
  Pairs pairs;
  const uint32_t* slots;  // for each group: the running count of unsettled ones
  OutsideCounts* cells;
  BrickMask* masks;  // for each brick of those groups
  uint32_t* overlap;
};

// For that device too: the chosen bricks that have settled.
struct StackStage {
  OutsideCounts closed_outside;
  Columns columns;
  Bricks bricks;
  uint32_t* overlap;
};

// What an open mesh's cells have settled on. All null for a closed mesh.
struct OpenCells {
  const OutsideCounts* outside = nullptr;
  // As in OpenStage; null unless the device signs open bricks.
  const uint32_t* slots = nullptr;
  const BrickMask* masks = nullptr;
};

template <class Device>
OpenCells settle_cells(Device& device, const BakeJob& job, const Columns& columns,
                       const Blocks& blocks, const Pairs& pairs, uint32_t* overlap) {
  if (!job.is_open()) return {};
  const size_t group_count = size_t{blocks.count} * kBlockGroups;
  auto* groups = device.template allocate<OutsideCounts>(group_count);
  device.for_each_in_teams(
      "settle groups", group_count, SDFBAKE_STAGE(size_t i) {
        groups[i] = settle_within(job, blocks.outside[i / kBlockGroups], blocks.first_of_group(i),
                                  kGroupSide);
      });
  auto* cells = device.template allocate<OutsideCounts>(blocks.cells());
  constexpr bool kSignsLater = Device::kHasOwnSigns;
  device.for_each_in_teams(
      "settle bricks", blocks.cells(), SDFBAKE_STAGE(size_t cell) {
        const Vec3i first = blocks.first_of(cell);
        const OutsideCounts around =
            groups[cell / kBlockBricks * kBlockGroups + group_number(first)];
        cells[cell] = kSignsLater ? around : settle_within(job, around, first, kBrickSide);
      });
  if constexpr (Device::kHasOwnSigns) {
    auto* slots = device.template allocate<uint32_t>(group_count + 1);
    for (size_t i = 0; i < group_count; ++i) slots[i] = groups[i].settled() ? 0 : 1;
    auto* masks =
        device.template allocate<BrickMask>(size_t{device.scan(slots, group_count)} * kGroupBricks);
    BakeJob shortcut = job;
    shortcut.closed = job.shortcut;
    shortcut.closed_count = job.shortcut_count;
    device.sign_groups(group_count, {job, columns, list_crossings(device, shortcut, columns.region),
                                     blocks, pairs, slots, cells, masks, overlap});
    return {cells, slots, masks};
  } else {
    return {cells};
  }
}

template <class Device>
Bricks choose_bricks(Device& device, const BakeJob& job, const Columns& columns,
                     const Blocks& blocks, const Pairs& pairs, const OpenCells& open) {
  const OutsideCounts* cell_outside = open.outside;
  const size_t rows = blocks.cells() / 16;
  auto* chosen_rows = device.template allocate<uint16_t>(rows);
  auto* inside_rows = device.template allocate<uint16_t>(rows);
  auto* row_starts = device.template allocate<uint32_t>(rows + 1);
  device.for_each(
      "choose bricks", rows, SDFBAKE_STAGE(size_t row) {
        const Vec3i row_first = blocks.first_of(row * 16);
        const Vec3i corner = greater(row_first, job.box.low);
        const uint32_t list = columns.list_at(corner.x, corner.y);
        const Box<int32_t> part =
            Box<int32_t>{row_first, row_first + Vec3i{7, 7, kBlockSide - 1}}.within(job.box);
        const int top = part.empty() ? INT32_MIN : part.high.z;
        uint32_t chosen = 0;
        uint32_t inside_bits = 0;
        bool counted = false;  // the count holds until a triangle comes near
        int count = 0;
        for (int k = 0; k < 16; ++k) {
          const size_t cell = row * 16 + k;
          const Box<int32_t> brick = cell_at(row_first + Vec3i{0, 0, k * kBrickSide}, kBrickSide);
          const OutsideCounts outside = job.is_open() ? cell_outside[cell] : job.closed_outside();
          if (pairs.starts[cell] != pairs.starts[cell + 1] || !outside.settled()) {
            chosen |= 1U << k;
            counted = false;
          } else if (brick.low.z <= top && brick.high.z >= part.low.z) {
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
  auto* records = device.template allocate<Brick>(count);
  device.for_each(
      "list bricks", rows, SDFBAKE_STAGE(size_t row) {
        if (row == 0) pair_starts[count] = pairs.count;
        uint32_t brick = row_starts[row];
        for (uint32_t rest = chosen_rows[row]; rest != 0; rest &= rest - 1, ++brick) {
          const size_t cell = row * 16 + lowest_bit(rest);
          firsts[brick] = blocks.first_of(cell);
          pair_starts[brick] = pairs.starts[cell];
          if (outside != nullptr) outside[brick] = cell_outside[cell];
          if (open.masks == nullptr || cell_outside[cell].settled()) continue;
          const size_t slot =
              open.slots[cell / kBlockBricks * kBlockGroups + group_number(firsts[brick])];
          records[brick].inside = open.masks[slot * kGroupBricks + number_in_group(firsts[brick])];
        }
      });
  return {count, chosen_rows, inside_rows, rows, row_starts, firsts, pair_starts, outside, records};
}

}  // namespace sdfbake
