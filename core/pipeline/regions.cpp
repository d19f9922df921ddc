#include "core/pipeline/regions.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Cuts between blocks, and never across z: a region holds its columns whole.
std::optional<std::pair<Region, Region>> halves_of(const Region& region) {
  if (region.columns() == 1) return std::nullopt;
  const int axis = region.size.x >= region.size.y ? 0 : 1;
  Box<int32_t> lower = region.box;
  Box<int32_t> upper = region.box;
  upper.low[axis] = (region.low[axis] + region.size[axis] / 2) * kBlockSide;
  lower.high[axis] = upper.low[axis] - 1;
  return std::pair(Region(lower), Region(upper));
}

struct PendingBlock {
  Block block;
  const Brick* chosen;  // the records of the block's chosen bricks
  int chosen_count;
};

bool is_stored(const Brick& brick) {
  return !brick.active.none() || !(brick.inside.none() || brick.inside.all());
}

// Turns the chosen bricks that came out all on one side into plain bits.
void prune(PendingBlock& pending) {
  const Brick* brick = pending.chosen;
  const BlockMask chosen = pending.block.stored;
  chosen.for_each([&](int number) {
    if (!is_stored(*brick)) {
      pending.block.stored.set(number, false);
      pending.block.inside.set(number, brick->inside[0]);
    }
    ++brick;
  });
}

SparseField join(const Plan& plan, std::vector<RegionField>& parts) {
  SparseField field;
  static_cast<FieldLayout&>(field) = plan.layout;
  Buffer<PendingBlock> pending;
  for (RegionField& part : parts) {
    for (uint32_t entry = 0; entry < part.solid.size(); ++entry) {
      if (part.solid[entry] == 0) continue;
      field.solid_blocks.push_back(plan.base + part.region.first_of(entry).as<int64_t>());
    }
    const Brick* next = part.bricks.data();
    for (size_t i = 0; i < part.block_firsts.size(); ++i) {
      const Index3 first = plan.base + part.block_firsts[i].as<int64_t>();
      pending.push_back({{first, part.chosen[i], part.inside[i], 0}, next, part.chosen[i].count()});
      next += pending.back().chosen_count;
    }
    std::move(part.storage.begin(), part.storage.end(), std::back_inserter(field.storage));
  }
  parallel_for(pending.size(), 1, [&](size_t i) { prune(pending[i]); });

  std::vector<PendingBlock*> listed;
  for (PendingBlock& each : pending) {
    const Block& block = each.block;
    if (block.inside.all()) {
      field.solid_blocks.push_back(block.first);
    } else if (!block.stored.none() || !block.inside.none()) {
      listed.push_back(&each);
    }
  }
  std::sort(field.solid_blocks.begin(), field.solid_blocks.end());
  std::sort(listed.begin(), listed.end(),
            [](const auto* a, const auto* b) { return a->block.first < b->block.first; });

  size_t count = 0;
  field.blocks.reserve(listed.size());
  for (PendingBlock* each : listed) {
    each->block.first_brick = std::exchange(count, count + each->block.stored.count());
    field.blocks.push_back(each->block);
  }
  field.bricks.resize(count);
  parallel_for(listed.size(), 1, [&](size_t i) {
    const PendingBlock& each = *listed[i];
    std::copy_if(each.chosen, each.chosen + each.chosen_count,
                 field.bricks.data() + each.block.first_brick, is_stored);
  });
  return field;
}

}  // namespace

RegionField fetch_region(const SignedRegion& done, const FetchBytes& copy, Buffer<Brick> records) {
  uint32_t overlap = 0;
  std::vector<ByteCopy> copies = {{&overlap, done.overlap, sizeof overlap}};
  const auto fetch = [&]<class T>(Buffer<T>& into, const void* source, size_t count) {
    into.resize(count);
    copies.push_back({into.data(), source, count * sizeof(T)});
  };
  RegionField part = {done.blocks.region};
  fetch(part.solid, done.blocks.solid, part.region.entries());
  fetch(part.block_firsts, done.blocks.firsts, done.blocks.count);
  fetch(part.chosen, done.bricks.chosen_rows, done.blocks.count);
  fetch(part.inside, done.bricks.inside_rows, done.blocks.count);
  part.bricks = std::move(records);
  if (part.bricks.empty()) fetch(part.bricks, done.bricks.records, done.bricks.count);
  copy(copies);
  part.overlap = overlap != 0;
  return part;
}

Computed compute_in_regions(const Plan& plan, double parts, const ComputeRegion& compute) {
  const Region whole(job_settings(plan).box);
  double most_columns = whole.columns() / parts;
  double columns_done = 0;
  Computed computed;
  std::vector<RegionField> fields;
  for (std::vector<Region> waiting = {whole}; !waiting.empty();) {
    const Region region = waiting.back();
    waiting.pop_back();
    const auto halves = halves_of(region);
    const auto progress = [&](double share) {
      report_progress(kMeasuring, (columns_done + share * region.columns()) / whole.columns());
    };
    try {
      if (!halves || region.columns() <= most_columns) {
        fields.push_back(compute(region, progress));
        computed.found_overlap = computed.found_overlap || fields.back().overlap;
        progress(1);
        columns_done += region.columns();
        continue;
      }
    } catch (const RegionTooLarge&) {
      if (!halves) {
        throw Error(Fault::kMachine, {},
                    "not enough memory for even the thinnest slab of the field",
                    "lower the resolution or the band, or use another back end");
      }
      most_columns = region.columns() - 1;
    }
    waiting.push_back(halves->second);
    waiting.push_back(halves->first);
  }
  computed.field = join(plan, fields);
  return computed;
}

}  // namespace sdfbake
