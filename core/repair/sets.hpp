// Disjoint sets that many threads can join at once.
#pragma once

#include <atomic>
#include <utility>

#include "core/support/buffer.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

// A set's root is its lowest member, so the result does not depend on the order of the joins. Each
// member also knows whether it is opposed to its root, as a reversed triangle is to its patch.
class DisjointSets {
 public:
  struct Root {
    uint32_t member;
    bool opposed;
  };

  explicit DisjointSets(size_t count) : DisjointSets(count, [](size_t i) { return i; }) {}
  template <class RootOf>
  DisjointSets(size_t count, RootOf root_of) : links_(count) {
    parallel_for(count, 1 << 14,
                 [&](size_t i) { links_[i] = static_cast<uint32_t>(2 * root_of(i)); });
  }

  Root find(uint32_t member) {
    uint32_t opposed = 0;
    while (true) {
      const uint32_t parent = link(member).load(kRelaxed);
      const uint32_t grandparent = link(parent >> 1).load(kRelaxed) ^ (parent & 1);
      if (grandparent == parent) return {parent >> 1, ((opposed ^ parent) & 1) != 0};
      link(member).store(grandparent, kRelaxed);
      opposed ^= grandparent;
      member = grandparent >> 1;
    }
  }

  void prefetch(uint32_t member) const { __builtin_prefetch(&links_[member]); }

  // Returns false if the two are joined already, the other way round.
  bool join(uint32_t first, uint32_t second, bool opposed = false) {
    while (true) {
      Root low = find(first);
      Root high = find(second);
      const bool roots_opposed = (low.opposed != high.opposed) != opposed;
      if (low.member == high.member) return !roots_opposed;
      if (low.member > high.member) std::swap(low, high);
      uint32_t expected = 2 * high.member;
      if (link(high.member)
              .compare_exchange_strong(expected, 2 * low.member + (roots_opposed ? 1 : 0),
                                       kRelaxed)) {
        return true;
      }
    }
  }

 private:
  static constexpr auto kRelaxed = std::memory_order_relaxed;
  std::atomic_ref<uint32_t> link(uint32_t member) { return std::atomic_ref(links_[member]); }

  Buffer<uint32_t> links_;  // twice the parent, plus one if opposed to it
};

}  // namespace sdfbake
