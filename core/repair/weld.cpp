#include "core/repair/weld.hpp"

#include <atomic>
#include <bit>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr uint32_t kEmpty = UINT32_MAX;
constexpr size_t kGrain = 1 << 11;
constexpr auto kRelaxed = std::memory_order_relaxed;

uint64_t hash_position(Vec3d point) {
  uint64_t hash = 0;
  for (const double coordinate : {point.x, point.y, point.z}) {
    hash = (hash ^ std::bit_cast<uint64_t>(coordinate)) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32;
  }
  return hash * 0x9E3779B97F4A7C15U;
}

// A hash table whose slot for a position ends up with its lowest point, whichever thread is first.
// Returns nothing if all positions differ.
Buffer<uint32_t> first_at_position(Points points) {
  Buffer<uint32_t> table(std::bit_ceil(points.size() * 3 / 2 + 2));
  parallel_for(table.size(), 1 << 14, [&](size_t i) { table[i] = kEmpty; });
  const size_t mask = table.size() - 1;
  // Above a point's number is more of its hash, which spares most looks at other points.
  const auto number_mask = static_cast<uint32_t>(std::bit_ceil(points.size() + 1) - 1);
  Buffer<uint32_t> firsts(points.size());
  std::atomic<bool> any_equal = false;
  parallel_ranges(points.size(), kGrain, [&](size_t begin, size_t end) {
    constexpr size_t kAhead = 32;
    uint32_t entries[kAhead];
    const auto look_ahead = [&](size_t i) {
      const uint64_t hash = hash_position(points[i]);
      firsts[i] = hash >> 32 & mask;
      entries[i % kAhead] = static_cast<uint32_t>((hash & ~number_mask) | i);
      __builtin_prefetch(&table[firsts[i]], 1);
    };
    for (size_t i = begin; i < lesser(begin + kAhead, end); ++i) look_ahead(i);
    bool has_equal = false;
    for (size_t i = begin; i < end; ++i) {
      const uint32_t own = entries[i % kAhead];
      if (i + kAhead < end) look_ahead(i + kAhead);
      for (uint32_t& slot = firsts[i];; slot = (slot + 1) & mask) {
        const std::atomic_ref entry(table[slot]);
        uint32_t held = entry.load(kRelaxed);
        if (held == kEmpty && entry.compare_exchange_strong(held, own, kRelaxed)) break;
        if ((held ^ own) > number_mask || points[held & number_mask] != points[i]) continue;
        while (own < held && !entry.compare_exchange_weak(held, own, kRelaxed)) {
        }
        has_equal = true;
        break;
      }
    }
    if (has_equal) any_equal.store(true, kRelaxed);
  });
  if (!any_equal) return {};
  parallel_for(points.size(), kGrain,
               [&](size_t i) { firsts[i] = table[firsts[i]] & number_mask; });
  return firsts;
}

}  // namespace

Buffer<Triangle> weld(Points points, Triangles triangles) {
  const Buffer<uint32_t> firsts = first_at_position(points);
  // Caps usually fit the spare room, which costs nothing until it is written.
  Buffer<Triangle> welded;
  welded.reserve(triangles.size() + lesser<size_t>(triangles.size() / 16, 1 << 16));
  welded.resize(triangles.size());
  parallel_for(triangles.size(), kGrain, [&](size_t i) {
    const Triangle t = triangles[i];
    welded[i] = firsts.empty() ? t : Triangle{firsts[t.a], firsts[t.b], firsts[t.c]};
  });
  return welded;
}

uint64_t drop_degenerate(Buffer<Triangle>& triangles) {
  std::atomic<bool> any = false;
  parallel_for(triangles.size(), 4 * kGrain, [&](size_t i) {
    if (repeats_a_corner(triangles[i])) any.store(true, kRelaxed);
  });
  return any ? std::erase_if(triangles, repeats_a_corner) : 0;
}

void merge_equal_points(Buffer<Vec3d>& points, std::span<Triangle> triangles) {
  const Buffer<uint32_t> firsts = first_at_position(points);
  if (firsts.empty()) return;
  Buffer<uint32_t> places(points.size());
  parallel_for(points.size(), 4 * kGrain, [&](size_t i) { places[i] = firsts[i] == i ? 1 : 0; });
  Buffer<Vec3d> merged(exclusive_scan(places.data(), places.size()));
  parallel_for(points.size(), 4 * kGrain, [&](size_t i) {
    if (firsts[i] == i) merged[places[i]] = points[i];
  });
  parallel_for(triangles.size(), kGrain, [&](size_t i) {
    const Triangle t = triangles[i];
    triangles[i] = {places[firsts[t.a]], places[firsts[t.b]], places[firsts[t.c]]};
  });
  points = std::move(merged);
}

uint64_t count_used(size_t points, Triangles triangles) {
  std::vector<uint8_t> used(points);
  parallel_for(triangles.size(), 4 * kGrain, [&](size_t i) {
    for (int k = 0; k < 3; ++k) std::atomic_ref(used[triangles[i][k]]).store(1, kRelaxed);
  });
  return std::count(used.begin(), used.end(), 1);
}

}  // namespace sdfbake
