// Numbers in binary files, at any alignment and in either byte order.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace sdfbake::mesh_io {

template <class T>
T load(const char* at, std::endian order = std::endian::little) {
  std::array<char, sizeof(T)> bytes;
  std::memcpy(bytes.data(), at, sizeof(T));
  if (order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

enum class Scalar {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kFloat32,
  kFloat64
};

inline size_t size_of(Scalar type) {
  constexpr std::array<size_t, 10> kSizes = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
  return kSizes[static_cast<size_t>(type)];
}

inline double load_scalar(const char* at, Scalar type, std::endian order = std::endian::little) {
  switch (type) {
    case Scalar::kInt8:
      return load<int8_t>(at);
    case Scalar::kUint8:
      return load<uint8_t>(at);
    case Scalar::kInt16:
      return load<int16_t>(at, order);
    case Scalar::kUint16:
      return load<uint16_t>(at, order);
    case Scalar::kInt32:
      return load<int32_t>(at, order);
    case Scalar::kUint32:
      return load<uint32_t>(at, order);
    case Scalar::kInt64:
      return static_cast<double>(load<int64_t>(at, order));
    case Scalar::kUint64:
      return static_cast<double>(load<uint64_t>(at, order));
    case Scalar::kFloat32:
      return load<float>(at, order);
    case Scalar::kFloat64:
      break;
  }
  return load<double>(at, order);
}

}  // namespace sdfbake::mesh_io
