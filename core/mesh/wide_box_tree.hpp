// A BoxTree that tests eight boxes at a time, for boxes that are asked about very often. It finds
// them in the same order.
#pragma once

#include "core/mesh/box_tree.hpp"
#include "core/support/function_ref.hpp"

namespace sdfbake {

class WideBoxTree {
 public:
  WideBoxTree() = default;
  explicit WideBoxTree(std::span<const Box<float>> boxes);

  // Whether something holds for the number of any box that touches this one.
  bool any_touching(const Box<float>& box, FunctionRef<bool(uint32_t)> holds) const;
  template <class Visit>
  void find_touching(const Box<float>& box, Visit visit) const {
    any_touching(box, [&](uint32_t number) {
      visit(number);
      return false;
    });
  }
  // The same, but it may leave out those that a plane misses. The normal has unit length.
  void find_in_plane(const Box<float>& box, Vec3d point, Vec3d normal,
                     FunctionRef<void(uint32_t)> visit) const;

 private:
  struct Lanes {
    alignas(32) float lows[3][8], highs[3][8];
    // In the last level these are items, and otherwise the places of further lanes.
    uint32_t numbers[8];
  };

  uint32_t add_lanes(const BoxTree& tree, uint32_t node, int level);
  template <class Test, class Holds>
  bool any(Test test, Holds holds) const;

  std::vector<Lanes> lanes_;
  int levels_ = 0;
};

}  // namespace sdfbake
