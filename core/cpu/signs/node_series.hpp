// A node's winding number as a multipole series. Its bits never reach a field.
#pragma once

#include "core/cpu/signs/lattice_angles.hpp"
#include "core/mesh/cap_series.hpp"

namespace sdfbake {

// The most that the terms after the octupole come to, times d^5, at a gap from the node's sphere
// and so at d from its centre. For each bit of area at a radius r, that of degree n is at most
// n r^(n - 1) / d^(n + 1), which is summed in closed form from the fifth on.
SDFBAKE_SHARED float after_octupole(float radius, float most_next, float spread, float over_gap) {
  return mul_add(spread * over_gap, mul_add(radius, over_gap, 5), most_next);
}

// Adds the first three terms at each point of a lattice, from whose centre `to` leads to the
// node's.
SDFBAKE_SHARED void add_series(Vec3f dipole, const CapSeries& series, Vec3f to,
                               const Lattice<4>& lattice, float* __restrict windings) {
  const auto q = series.quadrupole;
  const auto o = series.octupole;
  const auto add = [&](int n) SDFBAKE_INLINE {
    // Each polynomial's factors of the powers of x.
    const float y = to.y - lattice.y[n], z = to.z - lattice.z[n];
    const float yy = y * y, yz = y * z, zz = z * z;
    const float d0 = mul_add(y, dipole.y, z * dipole.z);
    const float q0 = mul_add(yy, q.yy, mul_add(yz, q.yz, zz * q.zz));
    const float q1 = mul_add(y, q.xy, z * q.xz);
    const float o0 = mul_add(yy, mul_add(y, o.yyy, z * o.yyz), zz * mul_add(y, o.yzz, z * o.zzz));
    const float o1 = mul_add(yy, o.xyy, mul_add(yz, o.xyz, zz * o.xzz));
    const float o2 = mul_add(y, o.xxy, z * o.xxz);
    SDFBAKE_UNROLL
    for (int i = 0; i < 4; ++i) {
      const float x = to.x - lattice.x[i];
      const float closeness = inverse_root_by_series(mul_add(x, x, yy + zz));
      const float inverse = closeness * closeness;
      const float second = mul_add(x, mul_add(x, q.xx, q1), q0);
      const float third = mul_add(x, mul_add(x, mul_add(x, o.xxx, o2), o1), o0);
      const float all = mul_add(mul_add(third, inverse, second), inverse, mul_add(x, dipole.x, d0));
      windings[16 * i + n] = mul_add(all * inverse, closeness, windings[16 * i + n]);
    }
  };
#pragma omp simd
  for (int n = 0; n < 16; ++n) add(n);
}

}  // namespace sdfbake
