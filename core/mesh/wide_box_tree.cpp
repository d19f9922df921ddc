#include "core/mesh/wide_box_tree.hpp"

#include "core/support/instructions.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {
namespace {

constexpr int kLevelsInLanes = 3;
constexpr int kMostLevels = 32 / kLevelsInLanes + 2;

// The level of the nodes that have at most eight items each.
int last_level(TreeShape shape) {
  static_assert(2 * kLeafItems == 8);
  return greater(shape.depth - 1, 0);
}

SDFBAKE_SHARED bool touch(const Box<float>& a, const Box<float>& b) {
  const Box<float> both = a.within(b);
  return (both.low.x <= both.high.x) & (both.low.y <= both.high.y) & (both.low.z <= both.high.z);
}

}  // namespace

WideBoxTree::WideBoxTree(std::span<const Box<float>> boxes) {
  if (boxes.empty()) return;
  const BoxTree tree(boxes);
  levels_ = 1 + (last_level(tree.shape) + kLevelsInLanes - 1) / kLevelsInLanes;
  lanes_.reserve((size_t{8} << last_level(tree.shape)) / 7 + 2);
  add_lanes(tree, 1, 0);
}

// For what is below a node. Returns their place.
uint32_t WideBoxTree::add_lanes(const BoxTree& tree, uint32_t node, int level) {
  const auto place = static_cast<uint32_t>(lanes_.size());
  lanes_.emplace_back();
  const auto put = [&](uint32_t lane, const Box<float>& box, uint32_t number) {
    for (int axis = 0; axis < 3; ++axis) {
      lanes_[place].lows[axis][lane] = box.low[axis];
      lanes_[place].highs[axis][lane] = box.high[axis];
    }
    lanes_[place].numbers[lane] = number;
  };
  for (uint32_t lane = 0; lane < 8; ++lane) put(lane, Box<float>::none(), 0);
  if (const int left = last_level(tree.shape) - level; left > 0) {
    const int down = (left - 1) % kLevelsInLanes + 1;
    for (uint32_t lane = 0; lane < 1U << down; ++lane) {
      const uint32_t below = (node << down) + lane;
      put(lane, tree.node_boxes[below], add_lanes(tree, below, level + down));
    }
  } else {
    const uint32_t first = tree.shape.start(node, level);
    for (uint32_t item = first; item < tree.shape.start(node + 1, level); ++item)
      put(item - first, tree.item_boxes[item], tree.order[item]);
  }
  return place;
}

template <class Test, class Holds>
bool WideBoxTree::any(Test test, Holds holds) const {
  bool found = false;
  if (lanes_.empty()) return found;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    // For each level down to the present one: its lanes, and those that passed and are to come.
    const Lanes* path[kMostLevels];
    uint32_t waiting[kMostLevels];
    int level = 0;
    for (const Lanes* lanes = lanes_.data();; ++level) {
      path[level] = lanes;
      waiting[level] = lanes_where([&](int i) SDFBAKE_INLINE {
        return test(Box<float>{{lanes->lows[0][i], lanes->lows[1][i], lanes->lows[2][i]},
                               {lanes->highs[0][i], lanes->highs[1][i], lanes->highs[2][i]}});
      });
      for (uint32_t& rest = waiting[level]; level == levels_ - 1 && rest != 0; rest &= rest - 1) {
        found = holds(lanes->numbers[lowest_bit(rest)]);
        if (found) return;
      }
      while (waiting[level] == 0) {
        if (level-- == 0) return;
      }
      lanes = &lanes_[path[level]->numbers[lowest_bit(waiting[level])]];
      waiting[level] &= waiting[level] - 1;
    }
  });
  return found;
}

bool WideBoxTree::any_touching(const Box<float>& box, FunctionRef<bool(uint32_t)> holds) const {
  return any([box](const Box<float>& other) SDFBAKE_INLINE { return touch(box, other); }, holds);
}

void WideBoxTree::find_in_plane(const Box<float>& box, Vec3d point, Vec3d normal,
                                FunctionRef<void(uint32_t)> visit) const {
  const Vec3f place = point.as<float>(), up = normal.as<float>();
  // Of the lengths that go into a height: more than floats round by.
  constexpr float kRounding = 1e-6F;
  const Vec3f tilt = greater(up, up * -1.0F);
  const float slack =
      kRounding * (length(place) + length(greater(box.high - place, place - box.low)));
  const auto test = [=](const Box<float>& other) SDFBAKE_INLINE {
    const Vec3f low = other.low - place, high = other.high - place;
    const float reach = dot(high - low, tilt + 2 * kRounding) + 2 * slack;
    const bool is_met = std::abs(dot(low + high, up)) <= reach;
    return touch(box, other) & is_met;
  };
  any(test, [&](uint32_t number) {
    visit(number);
    return false;
  });
}

}  // namespace sdfbake
