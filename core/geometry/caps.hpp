// Inside and outside for open meshes.
//
// Caps close the mesh, so that an exact crossing count N exists. The mesh's own winding number is
// then N - W, where W is the caps'. W is summed through a tree whose distant nodes count as dipoles
// (Barill et al. 2018), with a bound on the error; where the bound leaves the side in doubt, the
// sum is taken again more finely. settle.hpp signs whole cells with one sum.
#pragma once

#include "core/geometry/bvh.hpp"
#include "core/geometry/packet.hpp"
#include "core/geometry/solid_angle.hpp"

namespace sdfbake {

// Next to a flat sheet the winding number is a hair below 0.5. Aiming above that, with an error of
// at most kSlack, keeps a sheet outside and is still right wherever the contract asks: from 0.55.
constexpr float kInsideFrom = 0.525F;
constexpr float kSlack = 0.021F;  // leaves 0.004 for rounding
// The first sum takes a node as a dipole if that errs by at most this; each next, by a 16th of it.
constexpr float kFirstTolerance = 4e-4F;
constexpr float kRefinement = 1.0F / 16;

struct Cap {
  SnappedTriangle corners;
  uint32_t rim;  // bit k: the edge from corner k is an open edge of the mesh
  Vec3f normal;  // of unit length, or zero
  float area;
  float inverse_squared_lengths[3];

  // The corners in voxels from a snapped point.
  SDFBAKE_SHARED void seen_from(Vec3i point, Vec3f& a, Vec3f& b, Vec3f& c) const {
    constexpr float kStep = 1.0F / kSnap;
    a = (corners.a - point).as<float>() * kStep;
    b = (corners.b - point).as<float>() * kStep;
    c = (corners.c - point).as<float>() * kStep;
  }
};

// Lengths are in voxels; all but `centre` and `radius` are divided by 4 pi.
struct CapNode {
  Vec3f centre;
  float radius;
  Vec3f dipole;  // the sum of area times normal
  float area;
  float rim_length;
  // At a gap g from the node's sphere, the dipole errs by at most first / g^3 + second / g^4.
  float first_error, second_error;
};

struct CapSeries;

enum class InsideIs { kNonZero, kPositive };  // the winding number

struct CapTreeView {
  TreeShape shape;
  const CapNode* nodes;
  const Cap* caps;
  InsideIs rule = InsideIs::kNonZero;
  const CapSeries* series = nullptr;  // for each node; only on the host
};

// The counts N that mean outside.
struct OutsideCounts {
  int32_t low, high;

  SDFBAKE_SHARED static constexpr OutsideCounts unsettled() { return {1, 0}; }
  SDFBAKE_SHARED bool settled() const { return low <= high; }
  SDFBAKE_SHARED bool inside(int count) const { return count < low || count > high; }
  SDFBAKE_SHARED bool inside_twice(int count) const { return count < low - 1 || count > high + 1; }
};

SDFBAKE_SHARED OutsideCounts outside_counts(float cap_winding, InsideIs rule) {
  return {rule == InsideIs::kPositive ? INT32_MIN / 2 : round_up(cap_winding - kInsideFrom),
          round_down(cap_winding + kInsideFrom)};
}

// Whether an error of this size could put a count on the wrong side by more than the slack.
SDFBAKE_SHARED bool in_doubt(float cap_winding, int count, float error) {
  return std::abs(std::abs(static_cast<float>(count) - cap_winding) - kInsideFrom) < error - kSlack;
}
SDFBAKE_SHARED bool in_doubt(float cap_winding, float error) {
  const int below = round_down(cap_winding);
  return in_doubt(cap_winding, below, error) || in_doubt(cap_winding, below + 1, error);
}

SDFBAKE_SHARED float dipole_winding(const CapNode& node, Vec3f to_centre) {
  const float squared = dot(to_centre, to_centre);
  return dot(node.dipole, to_centre) / (squared * sqrtf(squared));
}

// How a node would do as a dipole throughout a ball.
struct DipoleFit {
  float gap;
  float excess, fourth_power;

  SDFBAKE_SHARED DipoleFit(const CapNode& node, Vec3f centre, float radius)
      : DipoleFit(node, length(node.centre - centre) - node.radius - radius) {}
  SDFBAKE_SHARED DipoleFit(const CapNode& node, float own_gap)
      : gap(own_gap),
        excess(node.first_error * gap + node.second_error),
        fourth_power(gap * gap * (gap * gap)) {}

  SDFBAKE_SHARED bool fails(float tolerance) const {
    return static_cast<bool>((gap < 0.05F) | (excess > tolerance * fourth_power));
  }
  SDFBAKE_SHARED float error() const { return excess / fourth_power; }
};

// Calls far(node, gap) for nodes that will do as dipoles throughout a ball, and near(caps, count)
// for the other leaves, until stop() holds. Returns the bound on the dipoles' error.
template <class Far, class Near, class Stop>
SDFBAKE_SHARED float walk_caps(const CapTreeView& tree, Vec3f centre, float radius, float tolerance,
                               Far far, Near near, Stop stop) {
  float error = 0;
  tree.shape.walk_leaves(
      InOrder(),
      [&](uint32_t index) SDFBAKE_INLINE {
        if (stop()) return false;
        const CapNode& node = tree.nodes[index];
        const DipoleFit fit(node, centre, radius);
        if (fit.fails(tolerance)) return true;
        error += fit.error();
        far(node, fit.gap);
        return false;
      },
      [&](uint32_t begin, uint32_t end) SDFBAKE_INLINE { near(tree.caps + begin, end - begin); });
  return error;
}

// W at any point, and the bound on its error.
SDFBAKE_SHARED double caps_at_point(const CapTreeView& tree, Vec3d point, float tolerance,
                                    float& error) {
  const Vec3i snapped = snap(point);
  double winding = 0;
  error = walk_caps(
      tree, point.as<float>(), 0, tolerance,
      [&](const CapNode& node, float /*gap*/) SDFBAKE_INLINE {
        winding += dipole_winding(node, (node.centre.as<double>() - point).as<float>());
      },
      [&](const Cap* caps, uint32_t count) SDFBAKE_INLINE {
        for (uint32_t i = 0; i < count; ++i) {
          const SnappedTriangle& t = caps[i].corners;
          const SolidAngle<double> angle =
              solid_angle((t.a - snapped).as<double>(), (t.b - snapped).as<double>(),
                          (t.c - snapped).as<double>());
          winding += angle.delicate != 0 ? careful_winding(t, snapped) : angle.winding;
        }
      },
      []() SDFBAKE_INLINE { return false; });
  return winding;
}

// Adds one cap's winding number at each of a packet's samples.
template <class Lanes>
SDFBAKE_SHARED void add_cap(const Cap& cap, Vec3i first, const Lanes& lanes,
                            const LaneOffsets<Lanes>& offsets, float* __restrict windings) {
  Vec3f a, b, c;
  cap.seen_from(first * kSnap, a, b, c);
  int delicate[Lanes::kEach];
  int any_delicate = 0;
  for (int i = 0; i < Lanes::kEach; ++i) {
    const SolidAngle<float> angle = solid_angle(a - offsets[i], b - offsets[i], c - offsets[i]);
    delicate[i] = angle.delicate;
    windings[i] += angle.winding * static_cast<float>(1 - delicate[i]);
    any_delicate |= delicate[i];
  }
  if (any_delicate == 0) return;
  for (int i = 0; i < Lanes::kEach; ++i) {
    if (delicate[i] == 0) continue;
    const Vec3i sample = first + lane_offset(lanes.lane(i));
    windings[i] += static_cast<float>(careful_winding(cap.corners, sample * kSnap));
  }
}

// W at some samples of a packet, and the bound on its error.
template <class Lanes>
SDFBAKE_SHARED float sum_caps(const CapTreeView& tree, Vec3i first, float tolerance,
                              const Lanes& lanes, float* __restrict windings) {
  const LaneOffsets<Lanes> offsets({0, 0, 0}, lanes);
  for (int i = 0; i < Lanes::kEach; ++i) windings[i] = 0;
  return walk_caps(
      tree, first.as<float>() + 1.5F, kPacketRadius, tolerance,
      [&](const CapNode& shared_node, float /*gap*/) SDFBAKE_INLINE {
        const CapNode node = shared_node;
        const Vec3f centre = node.centre - first.as<float>();
        for (int i = 0; i < Lanes::kEach; ++i) {
          windings[i] += dipole_winding(node, centre - offsets[i]);
        }
      },
      [&](const Cap* caps, uint32_t count) SDFBAKE_INLINE {
        for (uint32_t i = 0; i < count; ++i) add_cap(caps[i], first, lanes, offsets, windings);
      },
      []() SDFBAKE_INLINE { return false; });
}

// W at each of this thread's samples of a packet, finely enough to tell the side given its count.
// Samples outside the box have no count, and no say.
template <class Lanes>
SDFBAKE_SHARED void wind_packet(const CapTreeView& tree, const Box<int32_t>& box, Vec3i first,
                                const int* counts, float* __restrict windings) {
  float tolerance = kFirstTolerance;
  while (true) {
    const float error = sum_caps(tree, first, tolerance, Lanes(), windings);
    bool doubt = false;
    for (int i = 0; i < Lanes::kEach; ++i) {
      doubt = doubt || (in_doubt(windings[i], counts[i], error) &&
                        box.holds(first + lane_offset(Lanes::lane(i))));
    }
    if (!Lanes::any(doubt)) return;
    tolerance *= kRefinement;
  }
}

}  // namespace sdfbake
