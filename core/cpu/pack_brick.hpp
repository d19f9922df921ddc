// From a brick's squared distances and signs to its masks and its active values.
#pragma once

#include <cstring>

#include "core/cpu/bits.hpp"
#include "core/cpu/nearest.hpp"

namespace sdfbake {

// Copies those of a slice's values that have their bit set, and returns the end. It reads and
// writes up to a row too far.
SDFBAKE_SHARED float* pack_slice(const float* values, uint64_t bits, float* packed) {
  // A row nearly always has at most one run of set bits, so no branch here is a guess.
  SDFBAKE_UNROLL
  for (int row = 0; row < 64; row += kBrickSide) {
    uint32_t rest = bits >> row & 0xFF;
    do {
      const uint32_t after = rest + (rest & -rest);
      std::memcpy(packed, values + row + lowest_bit(rest | 0x100), kBrickSide * sizeof(float));
      packed += count_bits(rest & ~after);
      rest &= after;
    } while (rest != 0);
  }
  return packed;
}

SDFBAKE_SHARED void pack_brick(const BakeJob& job, Vec3i first, const Nearest& nearest,
                               Brick& brick) {
  const ValueRule rule = job.rule;
  const bool whole = job.box.holds(cell_at(first, kBrickSide));
  alignas(64) float values[kBrickSamples + kBrickSide];
  for (int x = 0; x < kBrickSide; ++x) {
    const uint64_t in_box = whole ? ~uint64_t{0} : slice_in_box(first, x, job.box);
    const uint64_t inside = brick.inside.words[x];
    if ((nearest.slices >> x & 1) == 0) {
      brick.active.words[x] = 0;
      brick.inside.words[x] = inside & in_box;
      continue;
    }
    const float* squared = nearest.squared + x * 64;
    float* slice = values + x * 64;
    brick.active.words[x] = in_box & bits_where(inside, [&](int n, bool is_inside) SDFBAKE_INLINE {
                              const Sample sample = finish_sample(rule, squared[n], is_inside);
                              slice[n] = sample.value;
                              return sample.active;
                            });
    brick.inside.words[x] = in_box & bits_where([&](int n) SDFBAKE_INLINE { return slice[n] < 0; });
  }
  float* next_value = brick.values;
  int32_t* next_face = brick.faces;
  for (int x = 0; x < kBrickSide; ++x) {
    const uint64_t active = brick.active.words[x];
    if (active == 0) continue;
    next_value = pack_slice(values + x * 64, active, next_value);
    for (uint64_t rest = job.with_faces ? active : 0; rest != 0; rest &= rest - 1) {
      *next_face++ = static_cast<int32_t>(nearest.faces[x * 64 + __builtin_ctzll(rest)]);
    }
  }
}

}  // namespace sdfbake
