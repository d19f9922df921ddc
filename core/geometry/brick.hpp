// How samples are grouped. A brick is an OpenVDB leaf and a block is the node above it, so a field
// is written to VDB without being regrouped. Both start at a multiple of their side.
#pragma once

#include <cstdint>

#include "core/geometry/vector.hpp"

namespace sdfbake {

constexpr int kBrickSide = 8;
constexpr int kBrickSamples = 512;
constexpr int kBlockSide = 128;
constexpr int kBlockBricks = 4096;

// A sample's number in its brick; z runs fastest. Takes any index, negative ones too.
template <class T>
SDFBAKE_SHARED constexpr int sample_number(Vec3<T> index) {
  return static_cast<int>((index.x & 7) << 6 | (index.y & 7) << 3 | (index.z & 7));
}
SDFBAKE_SHARED constexpr Vec3i sample_offset(int number) {
  return {number >> 6, number >> 3 & 7, number & 7};
}

// The number, in its block, of the brick that holds a sample; z runs fastest.
template <class T>
SDFBAKE_SHARED constexpr int brick_number(Vec3<T> index) {
  return static_cast<int>((index.x >> 3 & 15) << 8 | (index.y >> 3 & 15) << 4 |
                          (index.z >> 3 & 15));
}
// The offset of a brick's first sample from its block's.
SDFBAKE_SHARED constexpr Vec3i brick_offset(int number) {
  return Vec3i{number >> 8, number >> 4 & 15, number & 15} * kBrickSide;
}

// The first sample of the cell that holds an index; `side` is a power of two.
template <class T>
SDFBAKE_SHARED constexpr Vec3<T> cell_start(Vec3<T> index, int side) {
  const T mask = -static_cast<T>(side);
  return {index.x & mask, index.y & mask, index.z & mask};
}
template <class T>
SDFBAKE_SHARED constexpr Box<T> cell_at(Vec3<T> first, int side) {
  return {first, first + static_cast<T>(side - 1)};
}

// Calls visit(first sample) for each cell of this side that has a sample in the box.
template <class T, class Visit>
SDFBAKE_SHARED void for_each_cell(const Box<T>& box, int side, Visit visit) {
  if (box.empty()) return;
  const Vec3<T> start = cell_start(box.low, side);
  for (T x = start.x; x <= box.high.x; x += side) {
    for (T y = start.y; y <= box.high.y; y += side) {
      for (T z = start.z; z <= box.high.z; z += side) visit(Vec3<T>{x, y, z});
    }
  }
}

SDFBAKE_SHARED int count_bits(uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#elif defined(__x86_64__) && !defined(__POPCNT__)
  // The builtin would be a library call here. Compilers turn this form into the instruction
  // wherever they may use it.
  word -= word >> 1 & 0x5555555555555555U;
  word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
  return static_cast<int>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
#else
  return __builtin_popcountll(word);
#endif
}

// The number of the lowest set bit; there is one.
SDFBAKE_SHARED int lowest_bit(uint32_t word) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(word)) - 1;
#else
  return __builtin_ctz(word);
#endif
}

// A set of bits, laid out as OpenVDB's node masks are.
template <int Bits>
struct Mask {
  static constexpr int kWords = Bits / 64;
  uint64_t words[kWords];

  SDFBAKE_SHARED static Mask filled(bool bit) {
    Mask mask;
    for (uint64_t& word : mask.words) word = bit ? ~uint64_t{0} : 0;
    return mask;
  }
  SDFBAKE_SHARED bool operator[](int n) const { return (words[n >> 6] >> (n & 63) & 1) != 0; }
  SDFBAKE_SHARED void set(int n, bool bit = true) {
    words[n >> 6] = (words[n >> 6] & ~(uint64_t{1} << (n & 63))) | uint64_t{bit} << (n & 63);
  }
  // How many bits below n are set.
  SDFBAKE_SHARED int rank(int n) const {
    int total = count_bits(words[n >> 6] & ((uint64_t{1} << (n & 63)) - 1));
    for (int word = 0; word < n >> 6; ++word) total += count_bits(words[word]);
    return total;
  }
  SDFBAKE_SHARED int count() const {
    int total = 0;
    for (const uint64_t word : words) total += count_bits(word);
    return total;
  }
  SDFBAKE_SHARED bool none() const { return *this == filled(false); }
  SDFBAKE_SHARED bool all() const { return *this == filled(true); }
  SDFBAKE_SHARED friend bool operator==(const Mask& a, const Mask& b) {
    uint64_t difference = 0;
    for (int word = 0; word < kWords; ++word) difference |= a.words[word] ^ b.words[word];
    return difference == 0;
  }

  // Calls visit(n) for each set bit, in rising order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int word = 0; word < kWords; ++word) {
      for (uint64_t rest = words[word]; rest != 0; rest &= rest - 1) {
        visit(word * 64 + __builtin_ctzll(rest));
      }
    }
  }
};

using BrickMask = Mask<kBrickSamples>;
using BlockMask = Mask<kBlockBricks>;

}  // namespace sdfbake
