// From a test of eight lanes to a bit for each, in a form that vectorises.
#pragma once

#include <cstdint>

#include "core/geometry/vector.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace sdfbake {

constexpr uint32_t kLaneBits[8] = {1, 2, 4, 8, 16, 32, 64, 128};

// Calls passes(i) for each lane, and returns a bit for each where that holds.
template <class Test>
SDFBAKE_SHARED uint32_t lanes_where(Test passes) {
#ifdef __SSE2__
  alignas(32) int32_t masks[8];
#pragma omp simd simdlen(8)
  for (int i = 0; i < 8; ++i) masks[i] = -static_cast<int32_t>(passes(i));
  const __m128i low = _mm_load_si128(reinterpret_cast<const __m128i*>(masks));
  const __m128i high = _mm_load_si128(reinterpret_cast<const __m128i*>(masks + 4));
  return _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(low, high), _mm_setzero_si128()));
#else
  uint32_t lanes = 0;
#pragma omp simd reduction(| : lanes) simdlen(8)
  for (int i = 0; i < 8; ++i) lanes |= kLaneBits[i] & -static_cast<uint32_t>(passes(i));
  return lanes;
#endif
}

}  // namespace sdfbake
