// One cap's winding number at every point of a small lattice. Its bits never reach a field.
//
// Each dot product in the formula for a solid angle is a term in x plus a term in y and z, so
// tables of those halve the work.
#pragma once

#include <array>

#include "core/cpu/bits.hpp"
#include "core/cpu/signs/quick_math.hpp"
#include "core/geometry/caps.hpp"

namespace sdfbake {

// How a cap lies to a lattice.
enum class CapIs : uint8_t {
  kNarrow,    // from each point, it covers less than an eighth of the sphere
  kClear,     // of the lattice
  kTouching,  // it may pass through the lattice, or next to it
};

// N x N x N points around a centre. A slice has one x, and z runs fastest in it.
template <int N>
struct Lattice {
  alignas(64) float y[N * N] = {}, z[N * N] = {};
  float x[N] = {};

  constexpr Lattice(const std::array<float, N>& places, float scale) {
    for (int i = 0; i < N; ++i) x[i] = places[i] * scale;
    for (int n = 0; n < N * N; ++n) {
      y[n] = x[n / N];
      z[n] = x[n % N];
    }
  }
};

template <int N>
class LatticeAngles {
 public:
  // The corners are seen from the lattice's centre.
  SDFBAKE_SHARED LatticeAngles(const Lattice<N>& lattice, const Cap& cap, Vec3f a, Vec3f b, Vec3f c)
      : twice_area_(2 * cap.area) {
    const Vec3f normal = cap.normal * twice_area_;
    const auto of_x = [&](int i) SDFBAKE_INLINE {
      const float ax = a.x - lattice.x[i], bx = b.x - lattice.x[i], cx = c.x - lattice.x[i];
      const float terms[] = {ax * ax, bx * bx, cx * cx, ax * bx, bx * cx, cx * ax, ax * normal.x};
      SDFBAKE_UNROLL
      for (int k = 0; k < kProducts; ++k) in_x_[k][i] = terms[k];
    };
    const auto of_yz = [&](int n) SDFBAKE_INLINE {
      const Vec3f at = {0, lattice.y[n], lattice.z[n]};
      const auto put = [&](int k, Vec3f p, Vec3f q)
                           SDFBAKE_INLINE { in_yz_[k][n] = mul_add(p.y, q.y, p.z * q.z); };
      put(0, a - at, a - at);
      put(1, b - at, b - at);
      put(2, c - at, c - at);
      put(3, a - at, b - at);
      put(4, b - at, c - at);
      put(5, c - at, a - at);
      put(6, a - at, normal);
    };
#pragma omp simd
    for (int i = 0; i < N; ++i) of_x(i);
#pragma omp simd
    for (int n = 0; n < N * N; ++n) of_yz(n);
  }

  // Each of these takes as many slices as have 64 points. Each step is taken for four vectors of
  // points before the next, so that the core can overlap them.

  // For a narrow cap.
  SDFBAKE_SHARED void add_narrow(int first_slice, float* __restrict windings) const {
    const auto add = [&](int lane) SDFBAKE_INLINE {
      const Parts each_part = {first_slice, lane};
      float la[kParts], lb[kParts], lc[kParts], tangents[kParts];
      each_part([&](int part, int x, int n) SDFBAKE_INLINE { la[part] = sqrtf(product(0, x, n)); });
      each_part([&](int part, int x, int n) SDFBAKE_INLINE {
        lb[part] = root_by_series(product(1, x, n));
        lc[part] = root_by_series(product(2, x, n));
      });
      each_part([&](int part, int x, int n) SDFBAKE_INLINE {
        tangents[part] = product(6, x, n) / spread_at(x, n, la[part], lb[part], lc[part]);
      });
      each_part([&](int part, int /*x*/, int /*n*/) SDFBAKE_INLINE {
        float& sum = windings[kLanes * part + lane];
        sum = mul_add(tangents[part], turns_over_tangent(tangents[part]), sum);
      });
    };
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) add(lane);
  }

  // For a cap that is clear of the lattice.
  SDFBAKE_SHARED void add_wide(int first_slice, float* __restrict windings) const {
    const auto add = [&](int lane) SDFBAKE_INLINE {
      angles_at(first_slice, lane, [&](int n, SolidAngle<float> angle) SDFBAKE_INLINE {
        windings[n] += angle.winding;
      });
    };
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) add(lane);
  }

  // Calls take(n, angle) for the points of one lane in each vector. `delicate` is 1 on the cap,
  // where the angle's size is right but not its sign; more on an edge.
  template <class Take>
  SDFBAKE_SHARED void angles_at(int first_slice, int lane, Take take) const {
    const Parts each_part = {first_slice, lane};
    float la[kParts], lb[kParts], lc[kParts], volumes[kParts], spreads[kParts], tangents[kParts];
    each_part([&](int part, int x, int n) SDFBAKE_INLINE {
      la[part] = sqrtf(product(0, x, n));
      lb[part] = closer_root(product(1, x, n));
      lc[part] = closer_root(product(2, x, n));
    });
    each_part([&](int part, int x, int n) SDFBAKE_INLINE {
      volumes[part] = product(6, x, n);
      spreads[part] = spread_at(x, n, la[part], lb[part], lc[part]);
      // The angle from the diagonal, which needs no choice of octant.
      const float run = std::abs(spreads[part]), rise = std::abs(volumes[part]);
      tangents[part] = (run - rise) / (rise + run + 1e-30F);
    });
    each_part([&](int part, int /*x*/, int /*n*/) SDFBAKE_INLINE {
      const float volume = volumes[part], spread = spreads[part], t = tangents[part];
      const float short_of_right = mul_add(t, turns_over_tangent(t), 0.125F);
      const float half = 0.25F - negated_if_negative(short_of_right, spread);
      const float noise = 4e-4F * la[part] * greater(lb[part] * lc[part], twice_area_);
      const float rise = std::abs(volume);
      const int delicate = (greater(rise, spread) <= noise ? 1 : 0) +
                           (greater(rise, std::abs(spread)) <= noise ? 2 : 0);
      take(kLanes * part + lane, SolidAngle<float>{negated_if_negative(half, volume), delicate});
    });
  }

  static constexpr int kLanes = 16;

 private:
  static constexpr int kParts = 4;

  struct Parts {
    int first_slice, lane;

    // Calls visit(part, slice, point in the slice) for each.
    template <class Visit>
    SDFBAKE_SHARED void operator()(Visit visit) const {
      SDFBAKE_UNROLL
      for (int part = 0; part < kParts; ++part)
        visit(part, first_slice + kLanes * part / (N * N), kLanes * part % (N * N) + lane);
    }
  };

  SDFBAKE_SHARED static float negated_if_negative(float value, float other) {
    return std::bit_cast<float>(std::bit_cast<uint32_t>(value) ^
                                (std::bit_cast<uint32_t>(other) & 1U << 31));
  }

  SDFBAKE_SHARED float product(int k, int slice, int n) const {
    return in_x_[k][slice] + in_yz_[k][n];
  }

  // For t from -1 to 1. The turns are within 3e-7, and within 4e-6 for each radian.
  SDFBAKE_SHARED static float turns_over_tangent(float t) {
    const float s = t * t;
    const float tail = mul_add(s, mul_add(s, -0.001865487F, 0.008380036F), -0.018530867F);
    return mul_add(s, mul_add(s, mul_add(s, tail, 0.030803398F), -0.052938669F), 0.159151324F);
  }

  SDFBAKE_SHARED float spread_at(int slice, int n, float la, float lb, float lc) const {
    return mul_add(mul_add(lb, lc, product(4, slice, n)), la,
                   mul_add(product(3, slice, n), lc, product(5, slice, n) * lb));
  }

  // Of the corners with themselves, with the next, and of the first with the normal.
  static constexpr int kProducts = 7;

  alignas(64) float in_yz_[kProducts][N * N];
  alignas(32) float in_x_[kProducts][N];
  float twice_area_;
};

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

// Adds a cap at each sample of a brick, in the slices that have their bit set.
SDFBAKE_SHARED void add_cap_to_brick(const Cap& cap, CapIs lie, Vec3i first, uint32_t slices,
                                     float* __restrict windings) {
  static constexpr Lattice<kBrickSide> kSamples({-7, -5, -3, -1, 1, 3, 5, 7}, 0.5F);
  Vec3f a, b, c;
  cap.seen_from(first * kSnap + 7 * kSnap / 2, a, b, c);
  const LatticeAngles<kBrickSide> angles(kSamples, cap, a, b, c);
  for (; slices != 0; slices &= slices - 1) {
    const int x = lowest_bit(slices);
    float* sums = windings + 64 * x;
    if (lie != CapIs::kTouching) {
      lie == CapIs::kNarrow ? angles.add_narrow(x, sums) : angles.add_wide(x, sums);
      continue;
    }
    alignas(64) int delicate[64];
    alignas(64) float added[64];
    const auto add = [&](int lane) SDFBAKE_INLINE {
      int some = 0;
      angles.angles_at(x, lane, [&](int n, SolidAngle<float> angle) SDFBAKE_INLINE {
        sums[n] += added[n] = angle.winding;
        some |= delicate[n] = angle.delicate;
      });
      return some;
    };
    int any = 0;
#pragma omp simd reduction(| : any)
    for (int lane = 0; lane < LatticeAngles<kBrickSide>::kLanes; ++lane) any |= add(lane);
    if (any == 0) continue;
    for (uint64_t rest = bits_where([&](int n) SDFBAKE_INLINE { return delicate[n] != 0; });
         rest != 0; rest &= rest - 1) {
      const int n = __builtin_ctzll(rest);
      const Vec3i point = (first + sample_offset(64 * x + n)) * kSnap;
      const int side = delicate[n] == 1 ? side_of_cap(cap, point) : 0;
      sums[n] += (side != 0 ? static_cast<float>(side) * std::abs(added[n])
                            : static_cast<float>(careful_winding(cap.corners, point))) -
                 added[n];
    }
  }
}

}  // namespace sdfbake
