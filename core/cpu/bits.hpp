// Between a slice's 64 samples and its word of a mask, in a form that vectorises.
#pragma once

#include <cstdint>

#include "core/geometry/vector.hpp"

namespace sdfbake {

// Bit n of the result is holds(n, bit n of `given`).
template <class Holds>
SDFBAKE_SHARED uint64_t bits_where(uint64_t given, Holds holds) {
  uint64_t word = 0;
  for (int half = 0; half < 64; half += 32) {
    const auto part = static_cast<uint32_t>(given >> half);
    uint32_t bits = 0;
    for (int n = 0; n < 32; ++n)
      bits |= static_cast<uint32_t>(holds(half + n, (part >> n & 1) != 0)) << n;
    word |= uint64_t{bits} << half;
  }
  return word;
}

// Bit n is holds(n).
template <class Holds>
SDFBAKE_SHARED uint64_t bits_where(Holds holds) {
  return bits_where(0, [&](int n, bool /*given*/) SDFBAKE_INLINE { return holds(n); });
}

// The same for one vector of lanes.
template <int Lanes, class Holds>
SDFBAKE_SHARED uint32_t bits_among(Holds holds) {
  uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
  for (int n = 0; n < Lanes; ++n) bits |= holds(n) ? 1U << n : 0;
  return bits;
}

}  // namespace sdfbake
