// The nearest triangle by a walk through a tree: for bands so wide that windows would be wasteful.
// It measures with the same function as the windows do, so it finds the same bits.
//
// Far from a surface, many triangles are nearly as near as the nearest. Two things tell them apart
// cheaply: boxes that lie flat on the surface, and a bound on a packet's distances that slopes as
// they do. With those, one test serves a whole packet, and threads or lanes take a box each.
#pragma once

#include "core/geometry/bvh.hpp"
#include "core/geometry/distance.hpp"
#include "core/geometry/oriented_box.hpp"
#include "core/geometry/packet.hpp"
#include "core/geometry/sample.hpp"

namespace sdfbake {

constexpr int kFan = 8;  // a node's children

struct SearchItem {
  TriangleFrame frame;
  uint32_t face;
  bool measured;  // false for a triangle that only tells where the sign may change
};

// The boxes of a node's children, an array for each number.
struct alignas(32) SearchNode {
  float centre[3][kFan], u[3][kFan], v[3][kFan], w[3][kFan], half[3][kFan];

  SDFBAKE_SHARED OrientedBox<float> box(int i) const {
    const auto at = [i](const float (&vectors)[3][kFan]) SDFBAKE_INLINE {
      return Vec3f{vectors[0][i], vectors[1][i], vectors[2][i]};
    };
    return {at(centre), at(u), at(v), at(w), at(half)};
  }
};

// A complete tree in the order of a heap, except that the root, node 0, may have fewer children.
struct SearchShape {
  TreeShape bottom;  // its leaves are the nodes whose children are items
  uint32_t root_children = 0;
  uint32_t first_bottom = 0;

  // A walk has at most this many nodes waiting, for each that it takes at a time.
  static constexpr int kMostWaiting = 10 * kFan;

  struct Children {
    uint32_t first, count;
    bool are_items;
  };
  SDFBAKE_SHARED Children children_of(uint32_t node) const {
    if (node >= first_bottom) {
      const uint32_t leaf = bottom.first_leaf() + node - first_bottom;
      const uint32_t first = bottom.start(leaf, bottom.depth);
      return {first, bottom.start(leaf + 1, bottom.depth) - first, true};
    }
    if (node == 0) return {1, root_children, false};
    return {1 + root_children + kFan * (node - 1), kFan, false};
  }
};

struct SearchTreeView {
  SearchShape shape;
  const SearchNode* nodes;
  const SearchItem* items;
};

// From the nearest point of a box to a point, both along the box's axes and from its centre.
SDFBAKE_SHARED Vec3f beyond_box(Vec3f local, Vec3f half) {
  return {local.x - fast_min(fast_max(local.x, -half.x), half.x),
          local.y - fast_min(fast_max(local.y, -half.y), half.y),
          local.z - fast_min(fast_max(local.z, -half.z), half.z)};
}

// Whether any triangle may be within `reach` voxels of a sample in the cell.
SDFBAKE_SHARED bool any_within(const SearchTreeView& tree, const Box<int32_t>& cell, float reach) {
  if (tree.shape.bottom.items == 0) return false;
  const OrientedBox<float> around = {cell.as<float>().centre(),
                                     {1, 0, 0},
                                     {0, 1, 0},
                                     {0, 0, 1},
                                     (cell.high - cell.low).as<float>() * 0.5F};
  uint32_t waiting[SearchShape::kMostWaiting];
  waiting[0] = 0;
  for (int count = 1; count > 0;) {
    const uint32_t node = waiting[--count];
    const SearchShape::Children children = tree.shape.children_of(node);
    for (uint32_t i = 0; i < children.count; ++i) {
      const OrientedBox<float> box = tree.nodes[node].box(static_cast<int>(i));
      const Vec3f spread = {around.reach_along(box.u), around.reach_along(box.v),
                            around.reach_along(box.w)};
      const Vec3f gap = beyond_box(box.along_axes(around.centre - box.centre), box.half + spread);
      if (dot(gap, gap) > reach * reach) continue;
      if (!children.are_items) {
        waiting[count++] = children.first + i;
        continue;
      }
      const PlaneValues<double> p =
          plane_values(tree.items[children.first + i].frame, cell.as<double>().centre());
      const double outside = -lesser(p.at[kAcross], lesser(p.at[kAcross + 1], p.at[kAcross + 2]));
      if (outside <= reach + length(around.half)) return true;
    }
  }
  return false;
}

// A mesh of up to this many triangles may do without a walk: each brick sifts them by the next two.
constexpr uint32_t kMostSifted = 64;

SDFBAKE_SHARED float distance_to_centre(const BrickTriangle& t) {
  return sqrtf(squared_distance(t, Vec3f{3.5F, 3.5F, 3.5F}));
}
// A triangle this far from a brick's centre loses at every sample to one at `least`. The samples
// are within 6.07 of the centre, and the margin outweighs rounding.
SDFBAKE_SHARED float furthest_from_centre(float least) { return least * 1.0001F + 12.2F; }

// For bounds alone: these may differ in their last bits from one back end to another.
SDFBAKE_SHARED Vec3f rough_along(const OrientedBox<float>& box, Vec3f vector) {
  return {fused_dot(vector, box.u), fused_dot(vector, box.v), fused_dot(vector, box.w)};
}
SDFBAKE_SHARED float rough_inverse_root(float value) {
#ifdef __CUDA_ARCH__
  return rsqrtf(value);
#else
  return 1 / sqrtf(value);
#endif
}
SDFBAKE_SHARED float rough_root(float value) {
#ifdef __CUDA_ARCH__
  return value * rsqrtf(value + 1e-20F);
#else
  return sqrtf(value);
#endif
}

constexpr uint32_t kNoHint = UINT32_MAX;

// One packet's search. A back end supplies the walk: it asks remoteness() of the boxes, nearest
// first, calls measure() for the items that may win, and then tighten().
template <class Lanes, bool WithFaces>
struct PacketSearch {
  // Of this thread's samples, in squared voxels. A negative one takes a sample out, and
  // one that stays as it was set is beyond the band.
  alignas(Lanes::kEach * 4) float best[Lanes::kEach];
  alignas(Lanes::kEach * 4) uint32_t faces[Lanes::kEach];
  uint32_t last_winner = kNoHint;  // an item that a packet nearby does well to measure first

  SDFBAKE_SHARED PacketSearch(Vec3i brick_first, int packet)
      : offsets_(packet_offset(packet)),
        brick_first_(brick_first),
        middle_(packet_offset(packet).as<float>() + 1.5F),
        centre_(brick_first.as<float>() + middle_) {}

  SDFBAKE_SHARED BrickTriangle moved(const SearchItem& item) const {
    return rebase(item.frame, brick_first_);
  }

  // Returns whether it is the nearest so far to some sample.
  SDFBAKE_SHARED bool measure(const SearchTreeView& tree, uint32_t item) {
    return tree.items[item].measured &&
           measure(moved(tree.items[item]), tree.items[item].face, item);
  }
  SDFBAKE_SHARED bool measure(const BrickTriangle& t, uint32_t face, uint32_t item) {
    int won = 0;
    const auto keep = [&](int i, float squared) SDFBAKE_INLINE {
      won |= squared < best[i] ? 1 : 0;
      if constexpr (WithFaces)
        faces[i] = is_nearer(squared, face, best[i], faces[i]) ? face : faces[i];
      best[i] = fast_min(squared, best[i]);
    };
    // A thread's samples that differ only in x share the other two steps.
    constexpr int kSlices = Lanes::kEach == kPacketSamples ? kPacketSide : 1;
    constexpr int kInSlice = Lanes::kEach / kSlices;
    for (int i = 0; i < kInSlice; ++i) {
      const PlaneValues<float> row = step<1>(t, step<2>(t, t.start, offsets_.z[i]), offsets_.y[i]);
      SDFBAKE_UNROLL
      for (int x = 0; x < kSlices; ++x) {
        const int n = x * kInSlice + i;
        keep(n, squared_distance(t, step<0>(t, row, offsets_.x[n])));
      }
    }
    if (!Lanes::any(won != 0)) return false;
    last_winner = item;
    return true;
  }

  // Fits the bound to `best`. Any slope is right, and the samples' own is the tightest.
  SDFBAKE_SHARED void tighten() {
    alignas(Lanes::kEach * 4) float distances[Lanes::kEach];
    float x = 0, y = 0, z = 0;
    SDFBAKE_ANY_ORDER(+ : x, y, z)
    for (int i = 0; i < Lanes::kEach; ++i) {
      const float root = rough_root(fast_min(fast_max(best[i], 0), 1e30F));
      distances[i] = best[i] < 0 ? -1e6F : root;
      x += root * (offsets_.x[i] - middle_.x);
      y += root * (offsets_.y[i] - middle_.y);
      z += root * (offsets_.z[i] - middle_.z);
    }
    // 80 is the sum of the offsets' squares along one axis.
    const auto slope = [](float sum) SDFBAKE_INLINE {
      return clamped(Lanes::sum(sum) * 0.0125F, -1.0F, 1.0F);
    };
    const Vec3f slopes = slope_ = {slope(x), slope(y), slope(z)};
    float most = -1e6F, depth = -1e30F;
    SDFBAKE_ANY_ORDER(max : most, depth)
    for (int i = 0; i < Lanes::kEach; ++i) {
      const float rest = distances[i] - fused_dot(offsets_[i], slopes);
      most = greater(most, rest);
      depth = greater(depth, -rest);
    }
    most = Lanes::most(most);
    is_loose_ = Lanes::any(most + depth > kLoosest);
    // The margin outweighs rounding, so no triangle that could win or tie is skipped.
    height_ = (most + dot(middle_, slopes)) * 1.00003F + 2e-3F;
  }

  // Infinite if nothing in the box can win; otherwise less for the more promising. The distance to
  // a box is convex, so it is at least what its tangent at the packet's centre says.
  SDFBAKE_SHARED float remoteness(const OrientedBox<float>& box) const {
    const Vec3f local = rough_along(box, centre_ - box.centre);
    const Vec3f gap = beyond_box(local, box.half);
    const float squared = fused_dot(gap, gap);
    const float scale = rough_inverse_root(squared + 1e-6F);
    const auto turn = [&](int axis) SDFBAKE_INLINE {
      const float along = fused_dot({box.u[axis], box.v[axis], box.w[axis]}, gap);
      return fabsf(fmaf(along, scale, -slope_[axis]));
    };
    const float least = fmaf(turn(0) + turn(1) + turn(2), -1.5F, squared * scale);
    return least <= height_ ? fmaf(fused_dot(local, local), 0.25F, squared) : kFar;
  }

  // Near the surface, and where two parts of it are equally near, no plane fits the distances. Then
  // a box that is not too remote is worth a test against each sample.
  SDFBAKE_SHARED bool is_loose() const { return is_loose_; }
  SDFBAKE_SHARED bool may_win(const OrientedBox<float>& box) const {
    const Vec3f start = rough_along(box, brick_first_.as<float>() - box.centre);
    const auto gap = [&](Vec3f axis, float from, float half, int i) SDFBAKE_INLINE {
      const float at = fmaf(offsets_.x[i], axis.x,
                            fmaf(offsets_.y[i], axis.y, fmaf(offsets_.z[i], axis.z, from)));
      return fast_max(fabsf(at) - half, 0);
    };
    int any = 0;
    for (int i = 0; i < Lanes::kEach; ++i) {
      const float x = gap(box.u, start.x, box.half.x, i);
      const float y = gap(box.v, start.y, box.half.y, i);
      const float z = gap(box.w, start.z, box.half.z, i);
      any |= fmaf(x, x, fmaf(y, y, z * z)) <= fmaf(best[i], 1.00005F, 2e-4F) ? 1 : 0;
    }
    return Lanes::any(any != 0);
  }

 private:
  static constexpr float kLoosest = 0.25F;  // in voxels

  bool is_loose_ = false;
  LaneOffsets<Lanes> offsets_;
  Vec3i brick_first_;
  Vec3f middle_, centre_;  // of the packet, from its brick's first sample and from the base
  // No sample's distance is above height_ + dot(slope_, its offset from the centre).
  Vec3f slope_ = {0, 0, 0};
  float height_ = kFar;
};

}  // namespace sdfbake
