// The first words of some records, as an array for each word. Each record is copied whole, and the
// compiler's shuffles then take all of them apart together.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "core/geometry/vector.hpp"

namespace sdfbake {

template <class Record, int Words>
class WordLanes {
 public:
  static constexpr int kSize = 16;

  SDFBAKE_SHARED void put(int i, const Record& record) {
    static_assert(sizeof record >= Words * sizeof(int32_t));
    std::memcpy(rows_ + Words * i, &record, Words * sizeof(int32_t));
  }

  // Call it between putting and reading.
  SDFBAKE_SHARED void turn() {
#pragma omp simd
    for (int i = 0; i < kSize; ++i) {
      SDFBAKE_UNROLL
      for (int k = 0; k < Words; ++k) columns_[k][i] = rows_[Words * i + k];
    }
  }

  // What record i has at an offset in bytes.
  SDFBAKE_SHARED int32_t whole(size_t offset, int i) const { return columns_[offset / 4][i]; }
  SDFBAKE_SHARED float number(size_t offset, int i) const {
    return std::bit_cast<float>(whole(offset, i));
  }
  SDFBAKE_SHARED Vec3f vector(size_t offset, int i) const {
    return {number(offset, i), number(offset + 4, i), number(offset + 8, i)};
  }

 private:
  alignas(64) int32_t rows_[kSize * Words] = {};
  alignas(64) int32_t columns_[Words][kSize] = {};
};

}  // namespace sdfbake
