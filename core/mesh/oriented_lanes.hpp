// Tests eight boxes or eight triangles at once, in float, against a flat box or a ray. A test
// returns a bit for each, and errs only by passing too many.
#pragma once

#include "core/geometry/oriented_box.hpp"
#include "core/support/lanes.hpp"

namespace sdfbake {

constexpr int kOrientedLanes = 8;

struct Vec3Lanes {
  alignas(32) float axes[3][kOrientedLanes];

  SDFBAKE_SHARED Vec3f operator[](int i) const { return {axes[0][i], axes[1][i], axes[2][i]}; }
  void put(int i, Vec3d value) {
    for (int axis = 0; axis < 3; ++axis) axes[axis][i] = static_cast<float>(value[axis]);
  }
};

struct BoxLanes {
  Vec3Lanes centre, u, v, w, half;
};

struct TriangleLanes {
  static constexpr uint32_t kNone = UINT32_MAX;
  Vec3Lanes a, b, c;
  alignas(32) uint32_t numbers[kOrientedLanes];
};

SDFBAKE_SHARED Vec3f magnitudes(Vec3f a) { return {std::abs(a.x), std::abs(a.y), std::abs(a.z)}; }

// More than what floats round by, in lanes that lie within `radius` of the origin.
SDFBAKE_SHARED double slack_for(double radius, Vec3d place, Vec3d extent) {
  return 1e-6 * (radius + length(place) + length(extent)) + 1e-8;
}

// Of the triangles that have to pass, to the box's w.
enum class Facing { kAnyWay, kAgainst };

template <Facing Wanted>
class FlatTest {
 public:
  SDFBAKE_SHARED FlatTest(const OrientedBox<double>& box, Vec3d origin, double radius)
      : centre_((box.centre - origin).as<float>()),
        u_(box.u.as<float>()),
        v_(box.v.as<float>()),
        w_(box.w.as<float>()),
        slack_(static_cast<float>(slack_for(radius, box.centre - origin, box.half))),
        half_(box.half.as<float>() + slack_) {}

  // The two boxes' own axes, but for the lane's longest, are tried as separating ones.
  SDFBAKE_SHARED uint32_t boxes(const BoxLanes& lanes) const {
    return lanes_where([&](int i) SDFBAKE_INLINE {
      const Vec3f offset = lanes.centre[i] - centre_;
      const Vec3f half = lanes.half[i];
      const Vec3f u = magnitudes(turned(lanes.u[i]));
      const Vec3f v = magnitudes(turned(lanes.v[i]));
      const Vec3f w = magnitudes(turned(lanes.w[i]));
      const Vec3f reach = {fused_dot(half, {u.x, v.x, w.x}), fused_dot(half, {u.y, v.y, w.y}),
                           fused_dot(half, {u.z, v.z, w.z})};
      const float along_v = std::abs(fused_dot(offset, lanes.v[i])) - half.y - fused_dot(half_, v);
      const float along_w = std::abs(fused_dot(offset, lanes.w[i])) - half.z - fused_dot(half_, w);
      return greater(largest(magnitudes(turned(offset)) - half_ - reach),
                     greater(along_v, along_w)) <= 0;
    });
  }

  SDFBAKE_SHARED uint32_t triangles(const TriangleLanes& lanes) const {
    return lanes_where([&](int i) SDFBAKE_INLINE {
      const Vec3f a = turned(lanes.a[i] - centre_);
      const Vec3f b = turned(lanes.b[i] - centre_);
      const Vec3f c = turned(lanes.c[i] - centre_);
      const Vec3f apart = greater(lesser(a, lesser(b, c)), greater(a, greater(b, c)) * -1.0F);
      const Vec3f ab = b - a, ac = c - a;
      const Vec3f normal = {fmaf(ab.y, ac.z, -ab.z * ac.y), fmaf(ab.z, ac.x, -ab.x * ac.z),
                            fmaf(ab.x, ac.y, -ab.y * ac.x)};
      const float squares = fused_dot(ab, ab) + fused_dot(ac, ac);
      const float extent = std::abs(ab.x) + std::abs(ab.y) + std::abs(ac.x) + std::abs(ac.y);
      // One that is to face the box need only overlap its bounds, as in Section::is_touched_by.
      const bool may_count = Wanted == Facing::kAnyWay
                                 ? std::abs(fused_dot(normal, a)) <=
                                       fmaf(slack_, squares, fused_dot(magnitudes(normal), half_))
                                 : normal.z <= 2 * slack_ * (extent + 4 * slack_);
      return (largest(apart - half_) <= 0) & may_count & (lanes.numbers[i] != TriangleLanes::kNone);
    });
  }

 private:
  SDFBAKE_SHARED Vec3f turned(Vec3f a) const {
    return {fused_dot(a, u_), fused_dot(a, v_), fused_dot(a, w_)};
  }

  Vec3f centre_, u_, v_, w_;
  float slack_;
  Vec3f half_;
};

// How the lanes look from a ray's start. The ray runs along z.
class AnyHeading {
 public:
  SDFBAKE_SHARED AnyHeading(Vec3f from, Vec3d run) : from_(from), run_(run.as<float>()) {
    const Vec3d other = std::abs(run.x) < std::abs(run.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0};
    const Vec3d across = cross(run, other);
    const Vec3d u = across * (1 / (length(across) + 1e-300));
    const Vec3d w = run * (1 / (length(run) + 1e-300));
    u_ = u.as<float>();
    v_ = cross(w, u).as<float>();
    w_ = w.as<float>();
  }

  SDFBAKE_SHARED float run_along(const Vec3Lanes& directions, int i) const {
    return fused_dot(run_, directions[i]);
  }
  SDFBAKE_SHARED Vec3f seen(const Vec3Lanes& points, int i) const {
    const Vec3f offset = points[i] - from_;
    return {fused_dot(offset, u_), fused_dot(offset, v_), fused_dot(offset, w_)};
  }

 private:
  Vec3f from_, run_, u_, v_, w_;
};

// The same for a ray along one axis, with far less work.
class AxisHeading {
 public:
  SDFBAKE_SHARED AxisHeading(Vec3f from, Vec3d run)
      : z_(run.z != 0 ? 2 : (run.y != 0 ? 1 : 0)),
        x_((z_ + 1) % 3),
        y_((z_ + 2) % 3),
        from_{from[x_], from[y_], from[z_]},
        run_(static_cast<float>(run[z_])) {}

  SDFBAKE_SHARED float run_along(const Vec3Lanes& directions, int i) const {
    return run_ * directions.axes[z_][i];
  }
  SDFBAKE_SHARED Vec3f seen(const Vec3Lanes& points, int i) const {
    return {points.axes[x_][i] - from_.x, points.axes[y_][i] - from_.y,
            (points.axes[z_][i] - from_.z) * std::copysign(1.0F, run_)};
  }

 private:
  int z_, x_, y_;
  Vec3f from_;
  float run_;
};

// For the points from + t * run, with t from 0 to `until`, and those within `margin` of them.
template <class Heading>
class RayTest {
 public:
  float until = 1;

  SDFBAKE_SHARED RayTest(Vec3d from, Vec3d run, Vec3d origin, double radius, double margin = 0)
      : from_((from - origin).as<float>()),
        slack_(static_cast<float>(slack_for(radius, from - origin, run) + margin)),
        length_(static_cast<float>(length(run))),
        heading_(from_, run) {}

  SDFBAKE_SHARED uint32_t boxes(const BoxLanes& lanes) const {
    alignas(32) float unused[kOrientedLanes];
    return boxes(lanes, unused);
  }

  // Also gives the t at which it enters each.
  SDFBAKE_SHARED uint32_t boxes(const BoxLanes& lanes, float* __restrict entries) const {
    return lanes_where([&](int i) SDFBAKE_INLINE {
      const Vec3f offset = lanes.centre[i] - from_;
      float enter = 0;
      float leave = until;
      const auto clip = [&](const Vec3Lanes& axes, float half) SDFBAKE_INLINE {
        const Vec3f axis = axes[i];
        const float speed = heading_.run_along(axes, i);
        const float scale = 1 / (speed + std::copysign(1e-20F, speed));
        const float spread = (half + slack_) * std::abs(scale);
        enter = greater(enter, fmaf(fused_dot(offset, axis), scale, -spread));
        leave = lesser(leave, fmaf(fused_dot(offset, axis), scale, spread));
      };
      clip(lanes.u, lanes.half[i].x);
      clip(lanes.v, lanes.half[i].y);
      clip(lanes.w, lanes.half[i].z);
      entries[i] = enter;
      return enter <= leave;
    });
  }

  // Seen along the ray, a triangle is missed if its edges surely go around the ray both ways.
  SDFBAKE_SHARED uint32_t triangles(const TriangleLanes& lanes) const {
    return lanes_where([&](int i) SDFBAKE_INLINE {
      const Vec3f a = heading_.seen(lanes.a, i), b = heading_.seen(lanes.b, i),
                  c = heading_.seen(lanes.c, i);
      const auto swept = [](Vec3f p, Vec3f q) SDFBAKE_INLINE { return fmaf(p.x, q.y, -p.y * q.x); };
      const Vec3f sides = {swept(a, b), swept(b, c), swept(c, a)};
      const Vec3f low = lesser(a, lesser(b, c)), high = greater(a, greater(b, c));
      const float both_ways = lesser(largest(sides), largest(sides * -1.0F));
      const float rounding = 2 * slack_ * (high.x - low.x + high.y - low.y + 4 * slack_);
      const float apart = largest(greater(low - Vec3f{0, 0, until * length_}, high * -1.0F));
      return (both_ways <= rounding) & (apart <= slack_) &
             (lanes.numbers[i] != TriangleLanes::kNone);
    });
  }

 private:
  Vec3f from_;
  float slack_, length_;
  Heading heading_;
};

}  // namespace sdfbake
