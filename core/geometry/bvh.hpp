// Walks a bounding volume hierarchy. core/mesh/box_tree.hpp builds one.
#pragma once

#include "core/geometry/brick.hpp"

namespace sdfbake {

constexpr uint32_t kLeafItems = 4;  // at most

struct InOrder {
  SDFBAKE_SHARED bool operator()(uint32_t /*node*/) const { return false; }
};

// A complete binary tree over items in a row, so it needs no links and a walk needs no stack. The
// root is node 1, node n has the children 2n and 2n + 1, and each halves its parent's items.
struct TreeShape {
  uint32_t items = 0;
  int depth = 0;

  SDFBAKE_SHARED uint32_t first_leaf() const { return 1U << depth; }
  SDFBAKE_SHARED uint32_t nodes() const { return 2U << depth; }
  // Where the items of a node at some level start; the next node's start ends them.
  SDFBAKE_SHARED uint32_t start(uint32_t node, int level) const {
    return static_cast<uint32_t>(uint64_t{node - (1U << level)} * items >> level);
  }

  // Goes into each node for which enter(node) holds, and calls visit(item) in the leaves it enters.
  template <class Enter, class Visit>
  SDFBAKE_SHARED void walk(Enter enter, Visit visit) const {
    walk_leaves(InOrder(), enter, [&](uint32_t begin, uint32_t end) SDFBAKE_INLINE {
      for (uint32_t item = begin; item < end; ++item) visit(item);
    });
  }

  // The same, but second_first(node) says which child of an entered node comes first, and
  // visit(begin, end) gets a leaf's items together.
  template <class SecondFirst, class Enter, class Visit>
  SDFBAKE_SHARED void walk_leaves(SecondFirst second_first, Enter enter, Visit visit) const {
    if (items == 0) return;
    uint32_t node = 1;
    uint32_t waiting = 0;  // a bit for each level up from here whose sibling is still to come
    while (true) {
      if (enter(node)) {
        if (node < first_leaf()) {
          node = 2 * node + (second_first(node) ? 1 : 0);
          waiting = 2 * waiting + 1;
          continue;
        }
        visit(start(node, depth), start(node + 1, depth));
      }
      if (waiting == 0) return;
      const int levels = lowest_bit(waiting);
      node = (node >> levels) ^ 1;
      waiting = (waiting >> levels) ^ 1;
    }
  }
};

}  // namespace sdfbake
