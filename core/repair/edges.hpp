// Which triangles share each edge.
#pragma once

#include "core/repair/repair.hpp"
#include "core/repair/sets.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

struct EdgeUse {
  uint32_t high;  // the edge's higher vertex
  uint32_t triangle;
};

struct Edge {
  uint32_t low, high;
  std::span<const EdgeUse> uses;  // by rising triangle

  // +1 if the triangle runs along the edge from low to high, else -1.
  int direction_in(Triangle t) const {
    const auto is_side = [&](uint32_t from, uint32_t to) {
      return static_cast<int>(from == low) & static_cast<int>(to == high);
    };
    return 2 * (is_side(t.a, t.b) | is_side(t.b, t.c) | is_side(t.c, t.a)) - 1;
  }
  uint32_t apex_of(Triangle t) const { return t.a ^ t.b ^ t.c ^ low ^ high; }
};

// Stays valid when triangles are reversed. No triangle may repeat a corner.
class Edges {
  struct NoFetch {
    void operator()(uint32_t /*triangle*/) const {}
  };

 public:
  struct Summary {
    uint64_t open = 0, non_manifold = 0;
    bool twins = false, opposed = false;
  };

  // Unless all are asked for, it leaves out plain edges where that is quick: see
  // core/mesh/plain_edges.hpp.
  enum class Listed : uint8_t { kUnusual, kAll };
  Edges(size_t points, Triangles triangles, Listed listed = Listed::kUnusual);

  // The triangles, as the edges that are left out join them.
  DisjointSets joined_so_far() const {
    return {back_to_first_.size(), [&](size_t i) { return i - back_to_first_[i]; }};
  }

  // Calls visit(edge) for each edge whose lower vertex is in [begin, end), in order.
  // fetch(triangle) is called some edges before that triangle comes up.
  template <class Visit, class Fetch = NoFetch>
  void for_each_in(size_t begin, size_t end, Visit visit, Fetch fetch = {}) const {
    constexpr ptrdiff_t kAhead = 24;
    const EdgeUse* stop = uses_.data() + starts_[end];
    for (auto low = static_cast<uint32_t>(begin); low < end; ++low) {
      const EdgeUse* last = uses_.data() + starts_[low + 1];
      for (const EdgeUse* use = uses_.data() + starts_[low]; use != last;) {
        const EdgeUse* first = use;
        for (; use != last && use->high == first->high; ++use) {
          if (stop - use > kAhead) fetch(use[kAhead].triangle);
        }
        visit(Edge{low, first->high, {first, use}});
      }
    }
  }

  // On all threads.
  template <class Visit>
  void for_each(Visit visit) const {
    parallel_ranges(points(), kGrain,
                    [&](size_t begin, size_t end) { for_each_in(begin, end, visit); });
  }

  // Calls visit(edge, list) on all threads, and returns what it added to the lists, in order.
  template <class T, class Visit, class Fetch = NoFetch>
  std::vector<T> collect(Visit visit, Fetch fetch = {}) const {
    const auto runs = map_runs(points(), kGrain, [&](size_t begin, size_t end) {
      std::vector<T> run;
      for_each_in(begin, end, [&](const Edge& edge) { visit(edge, run); }, fetch);
      return run;
    });
    std::vector<T> all;
    for (const std::vector<T>& run : runs) all.insert(all.end(), run.begin(), run.end());
    return all;
  }

  size_t points() const { return starts_.size() - 1; }
  uint64_t open_count() const { return summary_.open; }
  uint64_t non_manifold_count() const { return summary_.non_manifold; }
  // Whether two triangles have the same three corners.
  bool has_twins() const { return summary_.twins; }
  // Whether the two triangles of some edge ran along it the same way, as they faced when listed.
  bool had_opposed() const { return summary_.opposed; }

 private:
  static constexpr size_t kGrain = 1 << 9;

  Buffer<uint32_t> starts_;  // by lower vertex
  Buffer<EdgeUse> uses_;
  Buffer<uint16_t> back_to_first_;
  Summary summary_;
};

}  // namespace sdfbake
