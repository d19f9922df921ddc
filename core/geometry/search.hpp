// The nearest triangle by a walk through a tree: for bands so wide that windows would be wasteful.
// It measures with the same function as the windows do, so it finds the same bits.
#pragma once

#include "core/geometry/bvh.hpp"
#include "core/geometry/distance.hpp"
#include "core/geometry/packet.hpp"
#include "core/geometry/sample.hpp"

namespace sdfbake {

struct SearchItem {
  TriangleFrame frame;
  uint32_t face;
  bool measured;  // false for a triangle that only tells where the sign may change
};

struct SearchTreeView : BoxTreeView {
  const SearchItem* items;
};

// Whether any triangle may be within `reach` voxels of a sample in the cell.
SDFBAKE_SHARED bool any_within(const SearchTreeView& tree, const Box<int32_t>& cell, float reach) {
  const Box<float> box = cell.as<float>();
  const Vec3d half = (cell.high - cell.low).as<double>() * 0.5;
  bool found = false;
  tree.shape.walk(
      [&](uint32_t node) {
        return !found && squared_gap(tree.node_boxes[node], box) <= reach * reach;
      },
      [&](uint32_t item) {
        if (found || squared_gap(tree.item_boxes[item], box) > reach * reach) return;
        const TriangleFrame& frame = tree.items[item].frame;
        const PlaneValues<double> p = plane_values(frame, cell.as<double>().centre());
        const double outside = -lesser(p.at[kAcross], lesser(p.at[kAcross + 1], p.at[kAcross + 2]));
        found = greater(std::abs(p.at[kHeight]), outside) <= reach + length(half);
      });
  return found;
}

// Lowers `best` (squared voxels) at each of this thread's samples of a packet to the nearest
// triangle's distance, and sets `faces` to match. A negative `best` takes a sample out.
template <class Lanes>
SDFBAKE_SHARED void search_packet(const SearchTreeView& tree, Vec3i brick_first, int packet,
                                  float* __restrict best, uint32_t* __restrict faces) {
  const LaneOffsets<Lanes> offsets(packet_offset(packet));
  const Vec3f origin = brick_first.as<float>();
  const Vec3f centre = origin + packet_offset(packet).as<float>() + 1.5F;

  // The margin outweighs rounding in the distance, so no triangle that could win or tie is skipped.
  const auto may_win = [&](const Box<float>& box) SDFBAKE_INLINE {
    const Vec3f low = box.low - origin;
    const Vec3f high = box.high - origin;
    int any = 0;
    for (int i = 0; i < Lanes::kEach; ++i) {
      const float x = fast_max(fast_max(low.x - offsets.x[i], offsets.x[i] - high.x), 0);
      const float y = fast_max(fast_max(low.y - offsets.y[i], offsets.y[i] - high.y), 0);
      const float z = fast_max(fast_max(low.z - offsets.z[i], offsets.z[i] - high.z), 0);
      any |= fmaf(x, x, fmaf(y, y, z * z)) <= fmaf(best[i], 1.00005F, 2e-4F) ? 1 : 0;
    }
    return Lanes::any(any != 0);
  };
  const auto remoteness = [&](uint32_t node) SDFBAKE_INLINE {
    const Box<float>& box = tree.node_boxes[node];
    const Vec3f to_middle = box.centre() - centre;
    return squared_gap(box, {centre, centre}) + 0.25F * dot(to_middle, to_middle);
  };
  const auto measure = [&](const SearchItem& item) SDFBAKE_INLINE {
    const BrickTriangle t = rebase(item.frame, brick_first);
    const uint32_t face = item.face;
    for (int i = 0; i < Lanes::kEach; ++i) {
      const float squared = squared_distance(t, offsets[i]);
      faces[i] = is_nearer(squared, face, best[i], faces[i]) ? face : faces[i];
      best[i] = fast_min(squared, best[i]);
    }
  };
  const auto second_is_nearer = [&](uint32_t node) SDFBAKE_INLINE {
    return remoteness(2 * node + 1) < remoteness(2 * node);
  };
  tree.shape.walk_leaves(
      second_is_nearer,
      [&](uint32_t node) SDFBAKE_INLINE { return may_win(tree.node_boxes[node]); },
      [&](uint32_t begin, uint32_t end) SDFBAKE_INLINE {
        for (uint32_t i = begin; i < end; ++i) {
          if (may_win(tree.item_boxes[i]) && tree.items[i].measured) measure(tree.items[i]);
        }
      });
}

}  // namespace sdfbake
