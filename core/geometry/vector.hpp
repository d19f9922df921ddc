// Small vectors and boxes, for the host and the device.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

// Marks what runs on both the host and the device. Inlining is forced so that a caller compiled
// for wider vector instructions gets its own copy; SDFBAKE_INLINE does that for a lambda.
#ifdef __CUDACC__
#define SDFBAKE_SHARED __host__ __device__ __forceinline__
#define SDFBAKE_INLINE
#else
#define SDFBAKE_SHARED __attribute__((always_inline)) inline
#define SDFBAKE_INLINE __attribute__((always_inline))
#endif

// Before a short loop over an array that has to stay in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define SDFBAKE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define SDFBAKE_UNROLL
#else
#define SDFBAKE_UNROLL _Pragma("GCC unroll 8")
#endif

namespace sdfbake {

// Unlike fmin and fmax, these treat signed zeros the same way on every processor.
template <class T>
SDFBAKE_SHARED constexpr T lesser(T a, T b) {
  return a < b ? a : b;
}
template <class T>
SDFBAKE_SHARED constexpr T greater(T a, T b) {
  return a > b ? a : b;
}
template <class T>
SDFBAKE_SHARED constexpr T clamped(T value, T low, T high) {
  return lesser(greater(value, low), high);
}

// One instruction on the device too. For where the sign of a zero cannot reach the result.
SDFBAKE_SHARED float fast_min(float a, float b) {
#ifdef __CUDA_ARCH__
  return fminf(a, b);
#else
  return lesser(a, b);
#endif
}
SDFBAKE_SHARED float fast_max(float a, float b) {
#ifdef __CUDA_ARCH__
  return fmaxf(a, b);
#else
  return greater(a, b);
#endif
}

// Rounds towards minus infinity, which a cast does not.
SDFBAKE_SHARED int32_t round_down(double value) {
#ifdef __CUDA_ARCH__
  return __double2int_rd(value);
#else
  const auto truncated = static_cast<int32_t>(value);
  return truncated - (value < truncated ? 1 : 0);
#endif
}
SDFBAKE_SHARED int32_t round_up(double value) { return -round_down(-value); }

template <class T>
struct Vec3 {
  T x, y, z;

  SDFBAKE_SHARED constexpr T operator[](int axis) const {
    return axis == 0 ? x : (axis == 1 ? y : z);
  }
  SDFBAKE_SHARED constexpr T& operator[](int axis) { return axis == 0 ? x : (axis == 1 ? y : z); }

  template <class U>
  SDFBAKE_SHARED constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  SDFBAKE_SHARED friend constexpr Vec3 operator+(Vec3 a, Vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  SDFBAKE_SHARED friend constexpr Vec3 operator-(Vec3 a, Vec3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  SDFBAKE_SHARED friend constexpr Vec3 operator+(Vec3 a, T s) { return a + Vec3{s, s, s}; }
  SDFBAKE_SHARED friend constexpr Vec3 operator-(Vec3 a, T s) { return a - Vec3{s, s, s}; }
  SDFBAKE_SHARED friend constexpr Vec3 operator*(Vec3 a, T s) {
    return {a.x * s, a.y * s, a.z * s};
  }
  SDFBAKE_SHARED friend constexpr bool operator==(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  // By x, then y, then z: the order of nodes in a VDB tree.
  SDFBAKE_SHARED friend constexpr bool operator<(Vec3 a, Vec3 b) {
    return a.x != b.x ? a.x < b.x : (a.y != b.y ? a.y < b.y : a.z < b.z);
  }
};

using Vec3d = Vec3<double>;
using Vec3f = Vec3<float>;
using Vec3i = Vec3<int32_t>;

template <class T>
SDFBAKE_SHARED constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
template <class T>
SDFBAKE_SHARED constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T>
SDFBAKE_SHARED T length(Vec3<T> a) {
  return std::sqrt(dot(a, a));
}
template <class T>
SDFBAKE_SHARED constexpr Vec3<T> lesser(Vec3<T> a, Vec3<T> b) {
  return {lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)};
}
template <class T>
SDFBAKE_SHARED constexpr Vec3<T> greater(Vec3<T> a, Vec3<T> b) {
  return {greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)};
}
template <class T>
SDFBAKE_SHARED constexpr T largest(Vec3<T> a) {
  return greater(a.x, greater(a.y, a.z));
}

// An axis-aligned box; both ends belong to it.
template <class T>
struct Box {
  Vec3<T> low, high;

  // The box that holds nothing, and that any point or box can be added to.
  SDFBAKE_SHARED static constexpr Box none() {
    constexpr T most = std::numeric_limits<T>::max();
    return {{most, most, most}, {-most, -most, -most}};
  }
  SDFBAKE_SHARED constexpr bool empty() const {
    return low.x > high.x || low.y > high.y || low.z > high.z;
  }
  SDFBAKE_SHARED constexpr Box with(Vec3<T> point) const {
    return {lesser(low, point), greater(high, point)};
  }
  SDFBAKE_SHARED constexpr Box with(const Box& other) const {
    return {lesser(low, other.low), greater(high, other.high)};
  }
  SDFBAKE_SHARED constexpr Box within(const Box& other) const {
    return {greater(low, other.low), lesser(high, other.high)};
  }
  SDFBAKE_SHARED constexpr Box grown(T margin) const { return {low - margin, high + margin}; }
  SDFBAKE_SHARED constexpr bool holds(Vec3<T> point) const {
    return !within({point, point}).empty();
  }
  SDFBAKE_SHARED constexpr bool holds(const Box& other) const {
    return holds(other.low) && holds(other.high);
  }
  SDFBAKE_SHARED constexpr Vec3<T> centre() const { return (low + high) * T{0.5}; }
  template <class U>
  SDFBAKE_SHARED constexpr Box<U> as() const {
    return {low.template as<U>(), high.template as<U>()};
  }
  SDFBAKE_SHARED friend constexpr bool operator==(const Box& a, const Box& b) {
    return a.low == b.low && a.high == b.high;
  }
};

// The squared distance between the nearest points of two boxes.
template <class T>
SDFBAKE_SHARED constexpr T squared_gap(const Box<T>& a, const Box<T>& b) {
  const Vec3<T> gap = greater(greater(a.low - b.high, b.low - a.high), Vec3<T>{0, 0, 0});
  return dot(gap, gap);
}

// The whole-numbered points in a box.
SDFBAKE_SHARED Box<int32_t> samples_in(const Box<double>& box) {
  return {{round_up(box.low.x), round_up(box.low.y), round_up(box.low.z)},
          {round_down(box.high.x), round_down(box.high.y), round_down(box.high.z)}};
}

// A triangle as three indices into a list of points.
struct Triangle {
  uint32_t a, b, c;

  SDFBAKE_SHARED constexpr uint32_t operator[](int corner) const {
    return corner == 0 ? a : (corner == 1 ? b : c);
  }
  SDFBAKE_SHARED constexpr Triangle reversed() const { return {a, c, b}; }
  SDFBAKE_SHARED friend constexpr bool operator==(Triangle s, Triangle t) {
    return s.a == t.a && s.b == t.b && s.c == t.c;
  }
};

}  // namespace sdfbake
