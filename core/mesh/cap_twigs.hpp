// A tree of caps in twigs, whose nodes a vector tests together.
//
// A twig is a node and three levels below it, numbered from 1 like a tree of its own. Each of its
// tips is a leaf, or the first node of another twig. The root's twig may have fewer levels.
#pragma once

#include <bit>
#include <vector>

#include "core/mesh/cap_tree.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {

struct CapTwig {
  static constexpr int kLevels = 3;
  static constexpr int kLanes = 2 << kLevels;

  // The tree's number for a lane of the twig that starts at `first`.
  SDFBAKE_SHARED static constexpr uint32_t node_of(uint32_t first, uint32_t lane) {
    return ((first - 1) << (std::bit_width(lane) - 1)) + lane;
  }

  void put(int lane, const CapNode& node, const CapSeries& series) {
    for (int axis = 0; axis < 3; ++axis) centres[axis][lane] = node.centre[axis];
    radii[lane] = node.radius;
    first_errors[lane] = node.first_error;
    second_errors[lane] = node.second_error;
    const auto& q = series.quadrupole;
    for (int k = 0; const float factor : {q.xx, q.xy, q.xz, q.yy, q.yz, q.zz})
      quadrupoles[k++][lane] = factor;
    most_quadrupoles[lane] = series.most_quadrupole;
    most_octupoles[lane] = series.most_octupole;
  }

  // With only what DipoleFit looks at.
  SDFBAKE_SHARED CapNode operator[](int lane) const {
    const Vec3f centre = {centres[0][lane], centres[1][lane], centres[2][lane]};
    return {centre, radii[lane], {}, 0, 0, first_errors[lane], second_errors[lane]};
  }

  alignas(64) float centres[3][kLanes];
  float radii[kLanes];
  float first_errors[kLanes], second_errors[kLanes];
  float quadrupoles[6][kLanes];  // in the order of CapSeries
  float most_quadrupoles[kLanes], most_octupoles[kLanes];
};

class CapTwigs {
 public:
  // The twigs that start at one level, in the order of their first nodes.
  struct Layer {
    uint32_t first_node;
    int levels;  // below that
    Buffer<CapTwig> twigs;
  };

  explicit CapTwigs(const CapTreeView& tree) : tree_(tree) {
    if (tree.shape.items == 0) return;
    add_layer(1, (tree.shape.depth - 1) % CapTwig::kLevels + 1);
    for (int level = layers_[0].levels; level < tree.shape.depth; level += CapTwig::kLevels)
      add_layer(1U << level, CapTwig::kLevels);
  }

  SDFBAKE_SHARED const CapTreeView& tree() const { return tree_; }
  // From the root down.
  SDFBAKE_SHARED const std::vector<Layer>& layers() const { return layers_; }

 private:
  void add_layer(uint32_t first_node, int levels) {
    Buffer<CapTwig> twigs(first_node);
    parallel_for(twigs.size(), 1024, [&](size_t i) {
      twigs[i] = {};
      for (int lane = 1; lane < 2 << levels; ++lane) {
        const uint32_t node = CapTwig::node_of(first_node + static_cast<uint32_t>(i), lane);
        twigs[i].put(lane, tree_.nodes[node], tree_.series[node]);
      }
    });
    layers_.push_back({first_node, levels, std::move(twigs)});
  }

  CapTreeView tree_;
  std::vector<Layer> layers_;
};

// Of a job's caps, and of its shortcut's.
struct OpenTwigs {
  CapTwigs own, shortcut;
};

}  // namespace sdfbake
