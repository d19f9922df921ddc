// A packet is 4 x 4 x 4 samples that walk a tree together: an eighth of a brick.
//
// Code for a packet is written against `Lanes`. On the host one thread holds all 64 samples, in
// loops that vectorise; on the device each thread of a warp holds two.
#pragma once

#include "core/geometry/brick.hpp"

// Before a loop whose reduction reaches no field, and so may be taken in any order.
#ifdef SDFBAKE_OPENMP_SIMD
#define SDFBAKE_PRAGMA(text) _Pragma(#text)
#define SDFBAKE_ANY_ORDER(...) SDFBAKE_PRAGMA(omp simd reduction(__VA_ARGS__))
#else
#define SDFBAKE_ANY_ORDER(...)
#endif

namespace sdfbake {

constexpr int kPacketSide = 4;
constexpr int kPacketSamples = 64;
constexpr float kPacketRadius = 2.6F;  // half its diagonal
constexpr int kBrickPackets = 8;

// The offset of a packet's first sample from its brick's.
SDFBAKE_SHARED constexpr Vec3i packet_offset(int number) {
  return Vec3i{number >> 2, number >> 1 & 1, number & 1} * kPacketSide;
}
// The offset of a lane's sample from its packet's first.
SDFBAKE_SHARED constexpr Vec3i lane_offset(int lane) {
  return {lane >> 4, lane >> 2 & 3, lane & 3};
}

struct HostLanes {
  static constexpr int kEach = kPacketSamples;
  // The lane of this thread's i-th sample.
  SDFBAKE_SHARED static int lane(int i) { return i; }
  // Whether the condition holds in any of the packet's threads.
  SDFBAKE_SHARED static bool any(bool condition) { return condition; }
  // The sum and the greatest of the threads' values.
  SDFBAKE_SHARED static float sum(float value) { return value; }
  SDFBAKE_SHARED static float most(float value) { return value; }
};

// The offsets of a thread's samples, an array for each axis.
template <class Lanes>
struct LaneOffsets {
  float x[Lanes::kEach], y[Lanes::kEach], z[Lanes::kEach];

  SDFBAKE_SHARED explicit LaneOffsets(Vec3i first, const Lanes& lanes = {}) {
    for (int i = 0; i < Lanes::kEach; ++i) {
      const Vec3f offset = (first + lane_offset(lanes.lane(i))).template as<float>();
      x[i] = offset.x;
      y[i] = offset.y;
      z[i] = offset.z;
    }
  }
  SDFBAKE_SHARED Vec3f operator[](int i) const { return {x[i], y[i], z[i]}; }
};

}  // namespace sdfbake
