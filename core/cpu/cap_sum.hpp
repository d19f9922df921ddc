// The caps' winding number throughout a brick, quickly and with a bound on the error. Its bits
// never reach a field: it only proves which side of the threshold a sample is on.
//
// Far from its edges, a cap's winding number is smooth. All such caps are summed at 3 x 3 x 3 nodes
// and interpolated. Only the few that are left are taken sample by sample.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/geometry/settle.hpp"

namespace sdfbake {

// Samples of one brick, counted from its first.
struct SampleList {
  int count = 0;
  alignas(64) float x[kBrickSamples], y[kBrickSamples], z[kBrickSamples];
  uint16_t numbers[kBrickSamples];

  SDFBAKE_SHARED void add(int number) {
    const Vec3f offset = sample_offset(number).as<float>();
    x[count] = offset.x;
    y[count] = offset.y;
    z[count] = offset.z;
    numbers[count++] = static_cast<uint16_t>(number);
  }
};

// Caps as seen from a point, an array for each number.
struct CapLanes {
  static constexpr int kSize = 8;
  alignas(32) float corners[9][kSize];
  alignas(32) float normals[3][kSize];
  alignas(32) float inverse_squared_lengths[3][kSize];
  alignas(32) float areas[kSize];

  SDFBAKE_SHARED void put(int i, const Cap& cap, Vec3i snapped_point) {
    Vec3f seen[3];
    cap.seen_from(snapped_point, seen[0], seen[1], seen[2]);
    SDFBAKE_UNROLL
    for (int k = 0; k < 3; ++k) {
      corners[3 * k][i] = seen[k].x;
      corners[3 * k + 1][i] = seen[k].y;
      corners[3 * k + 2][i] = seen[k].z;
      normals[k][i] = cap.normal[k];
      inverse_squared_lengths[k][i] = cap.inverse_squared_lengths[k];
    }
    areas[i] = cap.area;
  }
  SDFBAKE_SHARED Vec3f corner(int k, int i) const {
    return {corners[3 * k][i], corners[3 * k + 1][i], corners[3 * k + 2][i]};
  }
};

// How far each of some caps, and each of its edges, is from the point.
struct CapDistances {
  alignas(32) float to_edges[3][CapLanes::kSize];
  alignas(32) float lengths[3][CapLanes::kSize];
  alignas(32) float to_cap[CapLanes::kSize];

  SDFBAKE_SHARED explicit CapDistances(const CapLanes& caps) {
    const auto measure = [&](int i) SDFBAKE_INLINE {
      const Vec3f normal = {caps.normals[0][i], caps.normals[1][i], caps.normals[2][i]};
      float inward = kFar;
      float nearest = kFar;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Vec3f from = caps.corner(k, i);
        const Vec3f edge = caps.corner(k == 2 ? 0 : k + 1, i) - from;
        const float along = -dot(from, edge) * caps.inverse_squared_lengths[k][i];
        to_edges[k][i] = length(from + edge * clamped(along, 0.0F, 1.0F));
        lengths[k][i] = length(edge);
        nearest = lesser(nearest, to_edges[k][i]);
        inward = lesser(inward, dot(cross(from, edge), normal));
      }
      to_cap[i] = inward > 0 ? std::abs(dot(caps.corner(0, i), normal)) : nearest;
    };
#pragma omp simd
    for (int i = 0; i < CapLanes::kSize; ++i) measure(i);
  }
};

SDFBAKE_SHARED float fused_dot(Vec3f a, Vec3f b) {
  return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

// solid_angle, with fewer operations. `normal` is cross(b - a, c - a), and `twice_area` its length.
SDFBAKE_SHARED SolidAngle<float> quick_angle(Vec3f a, Vec3f b, Vec3f c, Vec3f normal,
                                             float twice_area) {
  const float la = sqrtf(fused_dot(a, a));
  const float lb = sqrtf(fused_dot(b, b));
  const float lc = sqrtf(fused_dot(c, c));
  const float scale = la * lb * lc;
  const float volume = fused_dot(a, normal);
  const float spread =
      fmaf(fused_dot(a, b), lc, fmaf(fused_dot(b, c), la, fmaf(fused_dot(c, a), lb, scale)));
  const float run = std::abs(spread);
  const float rise = std::abs(volume);
  const float t = lesser(run, rise) / (greater(run, rise) + 1e-30F);
  const float s = t * t;
  const float octant =
      t * fmaf(s, fmaf(s, fmaf(s, fmaf(s, 0.00331601F, -0.01354934F), 0.02867033F), -0.05256880F),
               0.15913362F);
  const float quadrant = rise > run ? 0.25F - octant : octant;
  const float half = spread < 0 ? 0.5F - quadrant : quadrant;
  // 1 on the cap, where the angle's size is right but not its sign; more on an edge.
  const float noise = 4e-4F * la * greater(lb * lc, twice_area);
  const int delicate =
      (greater(rise, spread) <= noise ? 1 : 0) + (greater(rise, run) <= noise ? 2 : 0);
  return {std::copysign(half, volume), delicate};
}

// +1 if a point on a cap counts as behind it and -1 if in front, as the crossing count has it. 0 if
// that takes careful_winding to tell.
SDFBAKE_SHARED int side_of_cap(const Cap& cap, Vec3i point) {
  const SnappedTriangle& t = cap.corners;
  if (swept_area(t.b - t.a, t.c - t.a) != 0) {
    const Crossing crossing = cross_column(t, point.x, point.y);
    return point.z < crossing.z ? crossing.direction : -crossing.direction;
  }
  const Vec3i end = t.a.x != t.b.x || t.a.y != t.b.y ? t.b : t.c;
  const Vec3f edge = (end - t.a).as<float>();
  const int side = side_of_edge(t.a - point, end - point);
  return edge.x * cap.normal.y < edge.y * cap.normal.x ? side : -side;
}

// Over a cube of `Side` samples a side.
template <int Side>
class CapSum {
 public:
  static constexpr float kHalf = (Side - 1) / 2.0F;
  static constexpr float kRadius = 1.7335F * kHalf;

  // Interpolates each cap or node that adds at most `tolerance` to the error. Gives up, and returns
  // false, if more than `most_near` caps are left.
  SDFBAKE_SHARED bool prepare(const CapTreeView& tree, Vec3i first, float tolerance,
                              size_t most_near) {
    first_ = first;
    near_.clear();
    error_ = kRounding;
    std::fill_n(nodes_, kNodeLanes, 0.0F);
    const Vec3f centre = first.as<float>() + kHalf;
    const Cap* waiting[CapLanes::kSize];
    int count = 0;
    tree.shape.walk(
        [&](uint32_t index) SDFBAKE_INLINE {
          return near_.size() <= most_near && !add_node(tree.nodes[index], centre, tolerance);
        },
        [&](uint32_t item) SDFBAKE_INLINE {
          waiting[count++] = tree.caps + item;
          if (count == CapLanes::kSize) add_caps(waiting, std::exchange(count, 0), tolerance);
        });
    if (count > 0) add_caps(waiting, count, tolerance);
    return near_.size() <= most_near;
  }

  // The same for a part of a larger cube, whose interpolation is taken over.
  template <int Larger>
  SDFBAKE_SHARED bool prepare(const CapSum<Larger>& around, Vec3i first, float tolerance,
                              size_t most_near) {
    first_ = first;
    near_.clear();
    error_ = around.error_;
    std::copy_n(around.nodes_, kNodeLanes, nodes_);
    for (const int stride : {9, 3, 1}) {
      const int axis = stride == 9 ? 0 : (stride == 3 ? 1 : 2);
      const auto start = static_cast<float>(first[axis] - around.first_[axis]);
      for (int line = 0; line < 9; ++line) {
        float* values = nodes_ + line / stride * 3 * stride + line % stride;
        const float low = values[0], middle = values[stride], high = values[2 * stride];
        for (int k = 0; k < 3; ++k)
          values[k * stride] =
              around.blend(start + static_cast<float>(k) * kHalf, low, middle, high);
      }
    }
    const auto count = static_cast<int>(around.near_.size());
    for (int begin = 0; begin < count; begin += CapLanes::kSize) {
      add_caps(around.near_.data() + begin, lesser(count - begin, CapLanes::kSize), tolerance);
    }
    return near_.size() <= most_near;
  }

  SDFBAKE_SHARED float error() const { return error_; }
  // Whether the interpolation is all there is. No cap passes through the brick then.
  SDFBAKE_SHARED bool is_smooth() const { return near_.empty(); }

  // The interpolated part at every sample.
  SDFBAKE_SHARED void interpolate(float* __restrict windings) const {
    alignas(32) float rows[9][kBrickSide];
    alignas(32) float slices[3][64];
    for (int row = 0; row < 9; ++row) {
#pragma omp simd
      for (int z = 0; z < kBrickSide; ++z)
        rows[row][z] = blend(z, nodes_[3 * row], nodes_[3 * row + 1], nodes_[3 * row + 2]);
    }
    for (int x = 0; x < 3; ++x) {
      for (int y = 0; y < kBrickSide; ++y) {
#pragma omp simd
        for (int z = 0; z < kBrickSide; ++z)
          slices[x][8 * y + z] = blend(y, rows[3 * x][z], rows[3 * x + 1][z], rows[3 * x + 2][z]);
      }
    }
    for (int x = 0; x < kBrickSide; ++x) {
#pragma omp simd
      for (int n = 0; n < 64; ++n)
        windings[64 * x + n] = blend(x, slices[0][n], slices[1][n], slices[2][n]);
    }
  }

  // Bounds on the interpolated part. Its weights' magnitudes add up to less than 2.
  SDFBAKE_SHARED void range(float& middle, float& spread) const {
    float low = kFar, high = -kFar;
    for (int i = 0; i < 27; ++i) {
      low = lesser(low, nodes_[i]);
      high = greater(high, nodes_[i]);
    }
    middle = (low + high) / 2;
    spread = high - low;
  }

  // Adds the other caps, at each sample of the list. `windings` has room for whole vectors.
  SDFBAKE_SHARED void add_near(const SampleList& list, float* __restrict windings) const {
    const int padded = (list.count + 15) & -16;
    alignas(64) int delicate[kBrickSamples];
    alignas(64) float angles[kBrickSamples];
    for (const Cap* cap : near_) {
      Vec3f a, b, c;
      cap->seen_from(first_ * kSnap, a, b, c);
      const Vec3f normal = cap->normal * (2 * cap->area);
      const auto add = [&](int i) SDFBAKE_INLINE {
        const Vec3f at = {list.x[i], list.y[i], list.z[i]};
        const SolidAngle<float> angle = quick_angle(a - at, b - at, c - at, normal, 2 * cap->area);
        windings[i] += angles[i] = angle.winding;
        return delicate[i] = angle.delicate;
      };
      int any = 0;
#pragma omp simd reduction(| : any)
      for (int i = 0; i < padded; ++i) any |= add(i);
      for (int i = 0; i < list.count && any != 0; ++i) {
        if (delicate[i] == 0) continue;
        const Vec3i point = (first_ + sample_offset(list.numbers[i])) * kSnap;
        const int side = delicate[i] == 1 ? side_of_cap(*cap, point) : 0;
        windings[i] += (side != 0 ? static_cast<float>(side) * std::abs(angles[i])
                                  : static_cast<float>(careful_winding(cap->corners, point))) -
                       angles[i];
      }
    }
  }

 private:
  template <int>
  friend class CapSum;

  static constexpr int kNodeLanes = 32;
  static constexpr float kRounding = 3e-4F;
  static constexpr float kRoundingOfACap = 6e-6F;
  // The interpolation errs by at most this times a third derivative: 0.0642 * kHalf^3 along one
  // axis, and 1 + 1.25 + 1.25^2 times that along all three.
  static constexpr float kErrorFactor = 0.245F * kHalf * kHalf * kHalf;
  static constexpr float kQuarterOverPi = 0.07957747F;

  // The nodes' places along an axis, from the cube's centre.
  struct NodePlaces {
    alignas(64) float x[kNodeLanes], y[kNodeLanes], z[kNodeLanes];
  };
  static constexpr NodePlaces kPlaces = [] {
    NodePlaces places = {};
    for (int i = 0; i < 27; ++i) {
      const Vec3f place = (Vec3i{i / 9, i / 3 % 3, i % 3} - 1).as<float>() * kHalf;
      places.x[i] = place.x;
      places.y[i] = place.y;
      places.z[i] = place.z;
    }
    return places;
  }();

  // The parabola through values at both ends and in the middle.
  template <class T>
  SDFBAKE_SHARED static float blend(T at, float low, float middle, float high) {
    const float t = static_cast<float>(at) * (1 / kHalf) - 1;
    return fmaf(low, t * (t - 1) / 2, fmaf(middle, 1 - t * t, high * (t * (t + 1) / 2)));
  }

  // The n-th derivative of 1 / r is at most n! / r^(n + 1), and a dipole's field is the first.
  SDFBAKE_SHARED bool add_node(const CapNode& node, Vec3f centre, float tolerance) {
    const Vec3f to_node = node.centre - centre;
    const float apart = length(to_node) - kRadius;
    const float gap = apart - node.radius;
    if (gap < 0.5F) return false;
    const float gap_power = gap * gap * (gap * gap);
    const float excess = fmaf(node.first_error, gap, node.second_error);
    if (excess > tolerance * gap_power) return false;
    const float error = excess / gap_power + kErrorFactor * 24 * length(node.dipole) /
                                                 (apart * apart * (apart * apart) * apart);
    if (error > tolerance) return false;
    error_ += error;
    const Vec3f dipole = node.dipole;
    const auto add = [&](int i) SDFBAKE_INLINE {
      const Vec3f to = to_node - Vec3f{kPlaces.x[i], kPlaces.y[i], kPlaces.z[i]};
      const float squared = fused_dot(to, to);
      nodes_[i] += fused_dot(dipole, to) / (squared * sqrtf(squared));
    };
#pragma omp simd
    for (int i = 0; i < kNodeLanes; ++i) add(i);
    return true;
  }

  // A cap's derivatives are bounded both as a sheet of dipoles, and as a current around its edges.
  SDFBAKE_SHARED void add_caps(const Cap* const* caps, int count, float tolerance) {
    CapLanes lanes;
    for (int i = 0; i < CapLanes::kSize; ++i)
      lanes.put(i, *caps[lesser(i, count - 1)], first_ * kSnap + (Side - 1) * kSnap / 2);
    const CapDistances distances(lanes);
    alignas(32) float errors[CapLanes::kSize];
    const auto bound = [&](int i) SDFBAKE_INLINE {
      float by_edges = 0;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const float gap = greater(distances.to_edges[k][i] - kRadius, 0.01F);
        by_edges += 6 * lesser(distances.lengths[k][i], 1.571F * gap) / (gap * gap * (gap * gap));
      }
      const float gap = greater(distances.to_cap[i] - kRadius, 0.01F);
      const float by_area = 24 * lanes.areas[i] / (gap * gap * (gap * gap) * gap);
      // Beside a long edge, floats cannot tell the angle.
      const float longest = greater(distances.lengths[0][i],
                                    greater(distances.lengths[1][i], distances.lengths[2][i]));
      errors[i] = gap < 0.1F + longest * 2e-3F
                      ? kFar
                      : kErrorFactor * kQuarterOverPi * lesser(by_edges, by_area);
    };
#pragma omp simd
    for (int i = 0; i < CapLanes::kSize; ++i) bound(i);
    for (int n = 0; n < count; ++n) {
      error_ += kRoundingOfACap;
      if (errors[n] > tolerance) {
        near_.push_back(caps[n]);
        continue;
      }
      error_ += errors[n];
      const Vec3f a = lanes.corner(0, n);
      const Vec3f b = lanes.corner(1, n);
      const Vec3f c = lanes.corner(2, n);
      const Vec3f normal = caps[n]->normal * (2 * caps[n]->area);
      const auto add = [&](int i) SDFBAKE_INLINE {
        const Vec3f at = {kPlaces.x[i], kPlaces.y[i], kPlaces.z[i]};
        nodes_[i] += quick_angle(a - at, b - at, c - at, normal, 0).winding;
      };
#pragma omp simd
      for (int i = 0; i < kNodeLanes; ++i) add(i);
    }
  }

  Vec3i first_ = {};
  alignas(64) float nodes_[kNodeLanes];
  float error_ = 0;
  std::vector<const Cap*> near_;
};

// A lower bound on the gradient that settle_cell takes for any packet of a brick, or for the brick.
SDFBAKE_SHARED float least_gradient(const CapTreeView& tree, Vec3i first) {
  // A packet's ball reaches at least this far short of the brick's centre.
  constexpr float kShort = 0.9F;
  constexpr float kQuarterOverPi = 0.07957747F;
  float by_area = 0, by_rim = 0;
  CapLanes lanes = {};
  uint32_t rims[CapLanes::kSize] = {};
  int count = 0;
  const auto add_caps = [&]() SDFBAKE_INLINE {
    const CapDistances distances(lanes);
    for (int i = 0; i < count; ++i) {
      const float gap = distances.to_cap[i] + kShort;
      by_area += 2 * lanes.areas[i] / (gap * gap * gap);
      for (int k = 0; k < 3; ++k) {
        const float apart = distances.to_edges[k][i] + kShort;
        if ((rims[i] >> k & 1) != 0)
          by_rim += lesser(distances.lengths[k][i], 2 * apart) / (apart * apart);
      }
    }
    count = 0;
  };
  walk_caps(
      tree, first.as<float>() + 3.5F, CapSum<kBrickSide>::kRadius, 16 * kFirstTolerance,
      [](const CapNode&, float) {},
      [&](const Cap* caps, uint32_t size) SDFBAKE_INLINE {
        for (uint32_t i = 0; i < size; ++i) {
          rims[count] = caps[i].rim;
          lanes.put(count++, caps[i], first * kSnap + 7 * kSnap / 2);
          if (count == CapLanes::kSize) add_caps();
        }
      },
      [] { return false; });
  add_caps();
  return 0.99F * kQuarterOverPi * lesser(by_area, by_rim);
}

}  // namespace sdfbake
