// The distance from a sample to a triangle, in voxels. Every back end gets its bits from here.
//
// A triangle is prepared in double, moved to a brick in double, and only then rounded to float, so
// that the floats are small wherever the distance is, however long the triangle.
#pragma once

#include <cmath>

#include "core/geometry/vector.hpp"

namespace sdfbake {

struct Corners {
  Vec3d a, b, c;

  SDFBAKE_SHARED Box<double> box() const {
    return {lesser(a, lesser(b, c)), greater(a, greater(b, c))};
  }
  // Twice the area, in the direction that the triangle faces.
  SDFBAKE_SHARED Vec3d normal() const { return cross(b - a, c - a); }
  SDFBAKE_SHARED Vec3d centre() const { return (a + b + c) * (1.0 / 3); }
};

SDFBAKE_SHARED Corners corners_of(const Vec3d* points, Triangle t) {
  return {points[t.a], points[t.b], points[t.c]};
}

// A dense mesh does not fit the host's cache, and a triangle's points may be anywhere in it.
SDFBAKE_SHARED void prefetch_corners([[maybe_unused]] const Vec3d* points,
                                     [[maybe_unused]] Triangle t) {
#ifndef __CUDA_ARCH__
  SDFBAKE_UNROLL
  for (int k = 0; k < 3; ++k) {
    __builtin_prefetch(&points[t[k]].x);
    __builtin_prefetch(&points[t[k]].z);  // which may be on the next line
  }
#endif
}

// Those of triangle i, for a loop that goes on up to `end`.
SDFBAKE_SHARED Corners corners_in_turn(const Vec3d* points, const Triangle* triangles, size_t i,
                                       size_t end) {
  constexpr size_t kAhead = 32;
  if (i + kAhead < end) prefetch_corners(points, triangles[i + kAhead]);
  return corners_of(points, triangles[i]);
}

// The distance follows from seven linear functions of position: the height above the plane, and
// for each edge how far across it (positive inward) and how far along it.
constexpr int kHeight = 0;
constexpr int kAcross = 1;
constexpr int kAlong = 4;
constexpr int kPlanes = 7;

// u runs along the longest edge from `origin`, v lies in the plane, and w is normal to it. A
// triangle without area gets any such frame, and needs no special case afterwards.
struct TriangleFrame {
  struct Edge {
    double u, v, length;  // a unit direction in the plane, towards the apex
  };
  Vec3d origin, u, v, w;
  double length;
  Edge from_end, from_origin;
  Vec3f slopes[kPlanes];
};

SDFBAKE_SHARED TriangleFrame::Edge frame_edge(double u, double v, double fallback_u) {
  const double length = std::sqrt(u * u + v * v);
  const bool has_length = length > 1e-30;
  const double scale = 1 / (has_length ? length : 1);
  return {has_length ? u * scale : fallback_u, v * scale, length};
}

SDFBAKE_SHARED Vec3d pick(bool first, Vec3d a, Vec3d b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

SDFBAKE_SHARED TriangleFrame frame_of(const Corners& t) {
  const double ab = dot(t.b - t.a, t.b - t.a);
  const double bc = dot(t.c - t.b, t.c - t.b);
  const double ca = dot(t.a - t.c, t.a - t.c);
  const bool from_a = ab >= greater(bc, ca);
  const bool from_b = bc >= ca;

  TriangleFrame f;
  f.origin = pick(from_a, t.a, pick(from_b, t.b, t.c));
  const Vec3d base = pick(from_a, t.b, pick(from_b, t.c, t.a)) - f.origin;
  const Vec3d apex = pick(from_a, t.c, pick(from_b, t.a, t.b)) - f.origin;
  f.length = std::sqrt(greater(ab, greater(bc, ca)));
  const bool has_length = f.length > 1e-30;
  f.u = pick(has_length, base * (1 / (has_length ? f.length : 1)), {1, 0, 0});

  const Vec3d normal = cross(f.u, apex);
  const Vec3d any_normal = pick(std::abs(f.u.x) > 0.5, {-f.u.y, f.u.x, 0}, {0, -f.u.z, f.u.y});
  const Vec3d inward = cross(pick(dot(normal, normal) > 1e-18, normal, any_normal), f.u);
  f.v = inward * (1 / length(inward));
  f.w = cross(f.u, f.v);

  const double apex_u = dot(apex, f.u);
  const double apex_v = greater(dot(apex, f.v), 0.0);
  f.from_end = frame_edge(apex_u - f.length, apex_v, -1);
  f.from_origin = frame_edge(apex_u, apex_v, 1);

  const Vec3f u = f.u.as<float>();
  const Vec3f v = f.v.as<float>();
  const auto end_u = static_cast<float>(f.from_end.u);
  const auto end_v = static_cast<float>(f.from_end.v);
  const auto origin_u = static_cast<float>(f.from_origin.u);
  const auto origin_v = static_cast<float>(f.from_origin.v);
  f.slopes[kHeight] = f.w.as<float>();
  f.slopes[kAcross] = v;
  f.slopes[kAcross + 1] = v * end_u - u * end_v;
  f.slopes[kAcross + 2] = u * origin_v - v * origin_u;
  f.slopes[kAlong] = u;
  f.slopes[kAlong + 1] = u * end_u + v * end_v;
  f.slopes[kAlong + 2] = u * origin_u + v * origin_v;
  return f;
}

// The seven functions' values at one point.
template <class T>
struct PlaneValues {
  T at[kPlanes];
};

SDFBAKE_SHARED PlaneValues<double> plane_values(const TriangleFrame& f, Vec3d point) {
  const Vec3d offset = point - f.origin;
  const double u = dot(offset, f.u);
  const double v = dot(offset, f.v);
  const double past_end = u - f.length;
  return {{dot(offset, f.w), v, v * f.from_end.u - past_end * f.from_end.v,
           u * f.from_origin.v - v * f.from_origin.u, u, past_end * f.from_end.u + v * f.from_end.v,
           u * f.from_origin.u + v * f.from_origin.v}};
}

// A triangle as seen from one brick's first sample. "Along" is measured from an edge's middle.
struct BrickTriangle {
  PlaneValues<float> start;
  float half_lengths[3];
  Vec3f slopes[kPlanes];
};

// Cuts an edge down to the part that can be nearest to a sample of the brick.
SDFBAKE_SHARED void centre_edge(double along, double length, float& start, float& half_length) {
  constexpr double kBeyondBrick = 16;
  const double low = greater(-along, lesser(length - along, -kBeyondBrick));
  const double high = lesser(length - along, greater(-along, kBeyondBrick));
  start = static_cast<float>(-0.5 * (low + high));
  half_length = static_cast<float>(0.5 * (high - low));
}

SDFBAKE_SHARED BrickTriangle rebase(const TriangleFrame& f, Vec3i brick_first) {
  const PlaneValues<double> p = plane_values(f, brick_first.as<double>());
  BrickTriangle t;
  SDFBAKE_UNROLL
  for (int i = 0; i < kAlong; ++i) t.start.at[i] = static_cast<float>(p.at[i]);
  centre_edge(p.at[kAlong], f.length, t.start.at[kAlong], t.half_lengths[0]);
  centre_edge(p.at[kAlong + 1], f.from_end.length, t.start.at[kAlong + 1], t.half_lengths[1]);
  centre_edge(p.at[kAlong + 2], f.from_origin.length, t.start.at[kAlong + 2], t.half_lengths[2]);
  SDFBAKE_UNROLL
  for (int i = 0; i < kPlanes; ++i) t.slopes[i] = f.slopes[i];
  return t;
}

// Moves along one axis. A sample is always reached by z, then y, then x: the order fixes the bits.
template <int Axis>
SDFBAKE_SHARED PlaneValues<float> step(const BrickTriangle& t, const PlaneValues<float>& from,
                                       float voxels) {
  PlaneValues<float> to;
  SDFBAKE_UNROLL
  for (int i = 0; i < kPlanes; ++i) to.at[i] = fmaf(voxels, t.slopes[i][Axis], from.at[i]);
  return to;
}

SDFBAKE_SHARED float squared_edge_distance(float across, float along, float half_length) {
  const float beyond = fast_max(fabsf(along) - half_length, 0.0F);
  return fmaf(across, across, beyond * beyond);
}

SDFBAKE_SHARED float squared_distance(const BrickTriangle& t, const PlaneValues<float>& p) {
  const float* across = p.at + kAcross;
  const float* along = p.at + kAlong;
  // Over the face, only the longest edge's "along" is left. It is zero there, but not off the tip
  // of a needle, where rounding alone can make all three "across" positive.
  const bool over_face = fast_min(across[0], fast_min(across[1], across[2])) > 0;
  const float first = squared_edge_distance(over_face ? 0 : across[0], along[0], t.half_lengths[0]);
  const float second = squared_edge_distance(across[1], along[1], t.half_lengths[1]);
  const float third = squared_edge_distance(across[2], along[2], t.half_lengths[2]);
  return fmaf(p.at[kHeight], p.at[kHeight], fast_min(first, fast_min(second, third)));
}

// `offset` is the sample's place in the brick.
SDFBAKE_SHARED float squared_distance(const BrickTriangle& t, Vec3f offset) {
  return squared_distance(
      t, step<0>(t, step<1>(t, step<2>(t, t.start, offset.z), offset.y), offset.x));
}

}  // namespace sdfbake
