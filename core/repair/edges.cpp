// Uses are dealt into buckets of neighbouring lower vertices, and each bucket is then sorted in the
// cache. So no two threads count in one place, and no triangle is looked up.
#include "core/repair/edges.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/mesh/plain_edges.hpp"

namespace sdfbake {
namespace {

// What goes with a use until its bucket is sorted.
struct Mark {
  static constexpr int kPlaceBits = 12;

  uint16_t place : kPlaceBits;  // of the lower vertex, in the bucket
  uint16_t rises : 1;           // the triangle runs from the lower vertex to the higher
  // The edge is between the triangle's two lowest corners, and the next use has the third.
  uint16_t is_first : 1;
};

struct FullUse {
  EdgeUse use;
  uint32_t apex;  // or 0, unless the mark is_first
  Mark mark;

  bool shares_edge(const FullUse& other) const {
    return static_cast<bool>((use.high == other.use.high) & (mark.place == other.mark.place));
  }
};

std::array<uint32_t, 3> sorted_corners(Triangle t) {
  const uint32_t low = lesser(t.a, lesser(t.b, t.c));
  const uint32_t high = greater(t.a, greater(t.b, t.c));
  return {low, t.a ^ t.b ^ t.c ^ low ^ high, high};
}

// Calls add(lower vertex, use, rises, is_first) for each side that is not plain.
template <class Add>
void for_each_use(Triangles triangles, const uint8_t* plain_sides, size_t begin, size_t end,
                  Add add) {
  for (auto i = static_cast<uint32_t>(begin); i < end; ++i) {
    const uint32_t plain = plain_sides[i];
    if (plain == 7) continue;
    const Triangle t = triangles[i];
    const auto [low, middle, high] = sorted_corners(t);
    const bool rises = int{t.a < t.b} + int{t.b < t.c} + int{t.c < t.a} == 2;
    const auto is_listed_opposite = [&](uint32_t corner) {
      return plain == 0 || (plain & (corner == t.c ? 1 : (corner == t.a ? 2 : 4))) == 0;
    };
    // A twin has no plain side.
    if (is_listed_opposite(high)) add(low, EdgeUse{middle, i}, rises, plain == 0);
    if (is_listed_opposite(middle)) add(low, EdgeUse{high, i}, !rises, false);
    if (is_listed_opposite(low)) add(middle, EdgeUse{high, i}, rises, false);
  }
}

// One vertex's uses, which come by rising triangle.
void sort_uses(std::span<const FullUse> uses, FullUse* sorted) {
  const auto key_of = [](const FullUse& each) {
    return uint64_t{each.use.high} << 32 | each.use.triangle;
  };
  constexpr size_t kFew = 24;
  if (uses.size() > kFew) {
    std::ranges::sort(sorted, std::ranges::copy(uses, sorted).out, {}, key_of);
    return;
  }
  // Counting the lesser keys takes no branch that could be mispredicted.
  uint64_t keys[kFew];
  std::ranges::transform(uses, keys, key_of);
  for (size_t i = 0; i < uses.size(); ++i) {
    size_t rank = 0;
    for (const uint64_t other : std::span(keys, uses.size())) rank += other < keys[i] ? 1 : 0;
    sorted[rank] = uses[i];
  }
}

bool has_equal_apexes(std::span<const FullUse> uses) {
  std::vector<uint32_t> apexes;
  for (const FullUse& each : uses) {
    if (each.apex != 0) apexes.push_back(each.apex);
  }
  std::ranges::sort(apexes);
  return std::ranges::adjacent_find(apexes) != apexes.end();
}

// `sorted` ends with two uses of no edge.
Edges::Summary summarise(std::span<const FullUse> sorted) {
  Edges::Summary summary;
  for (const FullUse* first = sorted.data(); first != &sorted.back() - 1;) {
    if (!first->shares_edge(first[1])) {
      ++summary.open;
      ++first;
    } else if (!first->shares_edge(first[2])) {
      summary.opposed |= first->mark.rises == first[1].mark.rises;
      summary.twins |= static_cast<bool>((first->apex == first[1].apex) & (first->apex != 0));
      first += 2;
    } else {
      const FullUse* last = first + 3;
      while (first->shares_edge(*last)) ++last;
      ++summary.non_manifold;
      summary.twins = summary.twins || has_equal_apexes({first, last});
      first = last;
    }
  }
  return summary;
}

// Fills in where each of the bucket's vertices starts, counting from `first`.
Edges::Summary sort_bucket(std::span<EdgeUse> uses, const Mark* marks, uint32_t first,
                           std::span<uint32_t> starts) {
  std::vector<uint32_t> cursors(starts.size());
  for (const Mark mark : std::span(marks, uses.size())) ++cursors[mark.place];
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
  std::ranges::transform(cursors, starts.begin(), [&](uint32_t start) { return first + start; });

  Buffer<FullUse> by_vertex(uses.size()), sorted(uses.size() + 2);
  for (size_t i = 0; i < uses.size(); ++i) {
    const uint32_t apex = uses[i + marks[i].is_first].high & -uint32_t{marks[i].is_first};
    by_vertex[cursors[marks[i].place]++] = {uses[i], apex, marks[i]};
  }
  uint32_t begin = 0;
  for (const uint32_t end : cursors) {
    sort_uses({by_vertex.data() + begin, end - begin}, sorted.data() + begin);
    begin = end;
  }
  for (size_t i = 0; i < uses.size(); ++i) uses[i] = sorted[i].use;
  sorted[uses.size()] = sorted[uses.size() + 1] = {};
  return summarise(sorted);
}

}  // namespace

Edges::Edges(size_t points, Triangles triangles, Listed listed) : starts_(points + 1) {
  PlainEdges plain = listed == Listed::kAll ? PlainEdges{Buffer<uint8_t>(triangles.size(), 0),
                                                         Buffer<uint16_t>(triangles.size(), 0)}
                                            : find_plain_edges(points, triangles);
  back_to_first_ = std::move(plain.back_to_first);
  const int bits = clamped(static_cast<int>(std::bit_width(points / 256)), 9, Mark::kPlaceBits);
  const size_t buckets = (points >> bits) + 1;
  const size_t run = clamped<size_t>(triangles.size() / (4 * thread_count()), 1 << 12, 1 << 20);
  auto cursors = map_runs(triangles.size(), run, [&](size_t begin, size_t end) {
    Buffer<uint32_t> counts(buckets, 0);
    for_each_use(triangles, plain.sides.data(), begin, end,
                 [&](uint32_t low, EdgeUse, bool, bool) { ++counts[low >> bits]; });
    return counts;
  });
  std::vector<uint32_t> firsts(buckets + 1);
  for (size_t bucket = 0; bucket < buckets; ++bucket) {
    uint32_t total = firsts[bucket];
    for (Buffer<uint32_t>& counts : cursors) total += std::exchange(counts[bucket], total);
    firsts[bucket + 1] = total;
  }

  uses_.resize(firsts.back());
  Buffer<Mark> marks(uses_.size());
  parallel_for(cursors.size(), 1, [&](size_t n) {
    Buffer<uint32_t> next = cursors[n];  // a copy, which shares no cache line
    const auto add = [&](uint32_t low, EdgeUse use, bool rises, bool is_first) {
      const uint32_t at = next[low >> bits]++;
      uses_[at] = use;
      marks[at] = {static_cast<uint16_t>(low % (1U << bits)), rises, is_first};
    };
    for_each_use(triangles, plain.sides.data(), n * run, lesser((n + 1) * run, triangles.size()),
                 add);
  });

  for (const Summary& part : map_runs(buckets, 1, [&](size_t bucket, size_t /*end*/) {
         const uint32_t first = firsts[bucket];
         const std::span later = std::span(starts_).subspan(bucket << bits);
         return sort_bucket({uses_.data() + first, firsts[bucket + 1] - first},
                            marks.data() + first, first,
                            later.first(lesser(later.size(), size_t{1} << bits)));
       })) {
    summary_ = {summary_.open + part.open, summary_.non_manifold + part.non_manifold,
                summary_.twins || part.twins, summary_.opposed || part.opposed};
  }
}

}  // namespace sdfbake
