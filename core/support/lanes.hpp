// From a test of eight lanes to a bit for each, and on to a list, in a form that vectorises.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/geometry/brick.hpp"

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

// For each byte, where its bits are, in four bits each.
inline constexpr auto kPlacesOfBits = [] {
  std::array<uint32_t, 256> places = {};
  for (uint32_t byte = 1; byte < places.size(); ++byte)
    places[byte] = places[byte & (byte - 1)] << 4 | std::countr_zero(byte);
  return places;
}();

// Lists the lanes that have a bit, where lane 0 has the number `first`, and returns how many those
// are. It writes eight numbers in any case.
SDFBAKE_SHARED int list_bits(uint32_t lanes, uint32_t first, uint32_t* __restrict numbers) {
  const uint32_t places = kPlacesOfBits[lanes];
#pragma omp simd simdlen(8)
  for (uint32_t i = 0; i < 8; ++i) numbers[i] = first + (places >> 4 * i & 0xF);
  return count_bits(lanes);
}

}  // namespace sdfbake
