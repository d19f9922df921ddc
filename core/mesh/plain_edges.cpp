// The triangles are cut into runs that fit the cache. If one end of an edge is used by a single
// run, then that run has all the edge's triangles, and can judge it alone.
#include "core/mesh/plain_edges.hpp"

#include <atomic>
#include <bit>

#include "core/mesh/mesh.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

using Run = std::span<const Triangle>;

constexpr size_t kLongestRun = size_t{1} << 14;
constexpr uint16_t kSeveralRuns = UINT16_MAX;
static_assert(kMaxTriangles / kLongestRun < kSeveralRuns);
constexpr auto kRelaxed = std::memory_order_relaxed;

// Calls visit(the run's number, the run) on all threads.
template <class Visit>
void for_each_run(std::span<const Triangle> triangles, size_t length, Visit visit) {
  parallel_for((triangles.size() + length - 1) / length, 1, [&](size_t number) {
    const Run rest = triangles.subspan(number * length);
    visit(static_cast<uint16_t>(number), rest.first(lesser(length, rest.size())));
  });
}

// For each point that is used: the number of its one run, or kSeveralRuns.
Buffer<uint16_t> find_owners(size_t points, std::span<const Triangle> triangles, size_t length) {
  Buffer<uint16_t> owners(points);
  const auto for_each_corner = [&](auto visit) {
    for_each_run(triangles, length, [&](uint16_t number, Run run) {
      uint16_t* const all = owners.data();
      for (const Triangle t : run) {
        visit(std::atomic_ref(all[t.a]), number);
        visit(std::atomic_ref(all[t.b]), number);
        visit(std::atomic_ref(all[t.c]), number);
      }
    });
  };
  for_each_corner([](auto owner, uint16_t number) { owner.store(number, kRelaxed); });
  for_each_corner([](auto owner, uint16_t number) {
    if (owner.load(kRelaxed) != number) owner.store(kSeveralRuns, kRelaxed);
  });
  return owners;
}

// Within its run, a triangle's side is numbered 4 * triangle + the corner that it starts at.
constexpr uint32_t kUnmatched = UINT32_MAX, kSpoilt = UINT32_MAX - 1;

// For each side of a plain edge, the other side's number. The rest get one of the above.
Buffer<uint32_t> match_sides(Run run, const uint16_t* owners) {
  Buffer<uint32_t> mates(4 * run.size());
  // A hash table of each edge's first side, plus one. More bits of its hash lie above that.
  constexpr uint32_t kSideMask = 8 * kLongestRun - 1;
  Buffer<uint32_t> firsts(std::bit_ceil(8 * run.size()), 0);
  const int shift = 64 - std::countr_zero(firsts.size());
  const size_t slot_mask = firsts.size() - 1;

  const auto add = [&](uint32_t side, uint32_t from, uint32_t to, uint32_t apex) SDFBAKE_INLINE {
    mates[side] = kUnmatched;
    if (owners[from] == kSeveralRuns && owners[to] == kSeveralRuns) return;
    const uint64_t ends = uint64_t{lesser(from, to)} << 32 | greater(from, to);
    const uint64_t hash = (ends ^ ends >> 29) * 0x9E3779B97F4A7C15U;
    const uint32_t tag = static_cast<uint32_t>(hash >> 14) & ~kSideMask;
    size_t slot = hash >> shift;
    for (; firsts[slot] != 0; slot = (slot + 1) & slot_mask) {
      if ((firsts[slot] & ~kSideMask) != tag) continue;
      const uint32_t first = (firsts[slot] & kSideMask) - 1;
      const Triangle t = run[first / 4];
      const uint32_t corners[] = {t.a, t.b, t.c, t.a};
      const uint32_t start = corners[first % 4], end = corners[first % 4 + 1];
      const bool is_opposite = start == to && end == from;
      if (!is_opposite && (start != from || end != to)) continue;
      const bool is_twin = (t.a ^ t.b ^ t.c) == (from ^ to ^ apex);
      if (is_opposite && !is_twin && mates[first] == kUnmatched) {
        mates[first] = side;
        mates[side] = first;
        return;
      }
      if (mates[first] < kSpoilt) mates[mates[first]] = kSpoilt;
      mates[first] = kSpoilt;
      return;
    }
    firsts[slot] = tag | (side + 1);
  };
  for (uint32_t i = 0; i < run.size(); ++i) {
    const Triangle t = run[i];
    add(4 * i, t.a, t.b, t.c);
    add(4 * i + 1, t.b, t.c, t.a);
    add(4 * i + 2, t.c, t.a, t.b);
  }
  return mates;
}

// `links` end up as PlainEdges::back_to_first. Until then each is an earlier triangle's number.
void join_mates(std::span<const uint32_t> mates, uint8_t* sides, std::span<uint16_t> links) {
  const auto find = [&](uint16_t at) {
    while (links[at] != at) at = links[at] = links[links[at]];
    return at;
  };
  for (uint32_t i = 0; i < links.size(); ++i) {
    uint16_t root = links[i] = static_cast<uint16_t>(i);
    uint32_t plain = 0;
    for (uint32_t k = 0; k < 3; ++k) {
      const uint32_t mate = mates[4 * i + k];
      plain |= mate < kSpoilt ? 1U << k : 0;
      if (mate >= 4 * i) continue;
      const uint16_t other = find(static_cast<uint16_t>(mate / 4));
      links[greater(root, other)] = lesser(root, other);
      root = lesser(root, other);
    }
    sides[i] = static_cast<uint8_t>(plain);
  }
  for (uint16_t& link : links) link = links[link];
  for (size_t i = 0; i < links.size(); ++i) links[i] = static_cast<uint16_t>(i - links[i]);
}

}  // namespace

PlainEdges find_plain_edges(size_t points, std::span<const Triangle> triangles) {
  // Half the longest suits the cache better, unless the runs would then be too many to number.
  const size_t most = triangles.size() < kMaxTriangles / 2 ? kLongestRun / 2 : kLongestRun;
  const size_t length = clamped<size_t>(triangles.size() / (4 * thread_count()), 1 << 11, most);
  const Buffer<uint16_t> owners = find_owners(points, triangles, length);
  PlainEdges plain = {Buffer<uint8_t>(triangles.size()), Buffer<uint16_t>(triangles.size())};
  for_each_run(triangles, length, [&](uint16_t number, Run run) {
    const size_t first = number * length;
    join_mates(match_sides(run, owners.data()), plain.sides.data() + first,
               {plain.back_to_first.data() + first, run.size()});
  });
  return plain;
}

}  // namespace sdfbake
