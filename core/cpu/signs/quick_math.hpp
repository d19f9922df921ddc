// Arithmetic for the quick sums, whose bits never reach a field.
#pragma once

#include <bit>

#include "core/geometry/vector.hpp"

namespace sdfbake {

// Without the instruction, fmaf is a slow call. SDFBAKE_FUSED is for a file whose functions have it
// by their own attributes.
SDFBAKE_SHARED float mul_add(float a, float b, float c) {
#if defined(SDFBAKE_FUSED) || defined(__FP_FAST_FMAF)
  return fmaf(a, b, c);
#else
  return a * b + c;
#endif
}

SDFBAKE_SHARED float quick_dot(Vec3f a, Vec3f b) {
  return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}

// 1 / sqrt(x) to within 3.5%: halving the bits halves the exponent.
SDFBAKE_SHARED float guess_inverse_root(float x) {
  return std::bit_cast<float>(0x5F3759DF - (std::bit_cast<int32_t>(x) >> 1));
}

// What makes up the rest, to within a millionth, given x times that guess.
SDFBAKE_SHARED float root_correction(float inverse, float root) {
  const float miss = mul_add(-root, inverse, 1);
  const float tail = mul_add(miss, 0.313082785F, 0.376278873F);
  return mul_add(miss, mul_add(miss, tail, 0.500000356F), 0.999999254F);
}

// These go without the divider, for which all else would wait.
SDFBAKE_SHARED float inverse_root_by_series(float x) {
  const float inverse = guess_inverse_root(x);
  return inverse * root_correction(inverse, x * inverse);
}
SDFBAKE_SHARED float root_by_series(float x) {
  const float inverse = guess_inverse_root(x);
  return x * inverse * root_correction(inverse, x * inverse);
}

// The same to within its last place or two, for two more steps.
SDFBAKE_SHARED float closer_root(float x) {
  const auto half_inverse = std::bit_cast<float>(0x5EB759DF - (std::bit_cast<int32_t>(x) >> 1));
  const float root = root_by_series(x);
  return mul_add(mul_add(-root, root, x), half_inverse, root);
}

}  // namespace sdfbake
