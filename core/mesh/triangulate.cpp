#include "core/mesh/triangulate.hpp"

#include <cmath>
#include <queue>
#include <tuple>
#include <utility>
#include <vector>

#include "core/mesh/triangulate_corners.hpp"

namespace sdfbake {
namespace {

// A polygon's corners, relative to the first.
struct Outline {
  std::span<const Vec3d> points;
  std::span<const uint32_t> corners;

  size_t size() const { return corners.size(); }
  Vec3d operator[](size_t i) const { return points[corners[i]] - points[corners[0]]; }
  Vec3d fan_area(size_t i) const { return cross((*this)[i], (*this)[i + 1]); }
};

Vec3d area_of(const Outline& outline) {
  Vec3d area{0, 0, 0};
  for (size_t i = 1; i + 1 < outline.size(); ++i) area = area + outline.fan_area(i);
  return area;
}

int main_axis(Vec3d v) {
  const Vec3d size = greater(v, v * -1.0);
  return size.x >= size.y && size.x >= size.z ? 0 : (size.y >= size.z ? 1 : 2);
}

// Signed areas always add up to the polygon, so a fan with no reversed triangle covers exactly it.
// Without an area, or without finite coordinates, no other cut is better.
bool fan_fits(const Outline& outline, Vec3d area) {
  constexpr double kRoundingNoise = 1e-14;
  const Vec3d normal = area * (1 / std::abs(area[main_axis(area)]));
  const double least = -kRoundingNoise * dot(area, normal);
  for (size_t i = 1; i + 1 < outline.size(); ++i) {
    if (dot(outline.fan_area(i), normal) < least) return false;
  }
  return true;
}

// Each value as a whole number below 2^29, by one power of two: round values stay in line.
std::vector<int64_t> snapped(const std::vector<double>& values) {
  double most = 0;
  for (const double value : values) {
    if (std::isfinite(value)) most = greater(most, std::abs(value));
  }
  int exponent = 0;
  std::frexp(most, &exponent);
  std::vector<int64_t> whole(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isfinite(values[i])) whole[i] = std::llround(std::ldexp(values[i], 29 - exponent));
  }
  return whole;
}

// The outline as seen along its normal, running anticlockwise.
std::vector<FlatPoint> flattened(const Outline& outline, Vec3d area) {
  const int w = main_axis(area);
  const int u = (w + (area[w] > 0 ? 1 : 2)) % 3;
  const int v = 3 - w - u;
  std::vector<double> us(outline.size());
  std::vector<double> vs(outline.size());
  for (size_t i = 0; i < outline.size(); ++i) {
    const Vec3d p = outline[i];
    us[i] = p[u] - p[w] * (area[u] / area[w]);
    vs[i] = p[v] - p[w] * (area[v] / area[w]);
  }
  const std::vector<int64_t> xs = snapped(us);
  const std::vector<int64_t> ys = snapped(vs);
  std::vector<FlatPoint> flat(outline.size());
  for (size_t i = 0; i < flat.size(); ++i) flat[i] = {xs[i], ys[i]};
  return flat;
}

// Cuts off one corner at a time, so the triangles have the polygon's outline whichever it picks.
// Taking the ear with the shortest diagonal keeps triangles compact, and so their tests cheap.
class EarClipper {
 public:
  EarClipper(const Outline& outline, Vec3d area)
      : outline_(outline),
        flat_(flattened(outline, area)),
        blockers_(flat_),
        ring_(flat_.size()),
        retries_left_(2 * flat_.size() + 1000) {
    const auto count = static_cast<uint32_t>(ring_.size());
    for (uint32_t i = 0; i < count; ++i) ring_[i] = {(i + count - 1) % count, (i + 1) % count, 0};
    for (uint32_t i = 0; i < count; ++i) offer(i);
  }

  Triangle clip() {
    const uint32_t corner = choose();
    const Link link = ring_[corner];
    ring_[link.before].after = link.after;
    ring_[link.after].before = link.before;
    ++ring_[corner].version;
    blockers_.set(corner, false);
    offer(link.before);
    offer(link.after);
    return {outline_.corners[link.before], outline_.corners[corner], outline_.corners[link.after]};
  }

 private:
  struct Link {
    uint32_t before, after;
    uint32_t version;  // offers of an earlier version are out of date
  };
  struct Offer {
    double cost;
    uint32_t corner, version;
    bool operator<(const Offer& other) const {
      return std::tie(other.cost, other.corner) < std::tie(cost, corner);
    }
  };
  static constexpr double kSpikeCost = -1;

  int64_t turn_at(uint32_t corner) const {
    return turn(flat_[ring_[corner].before], flat_[corner], flat_[ring_[corner].after]);
  }

  // Whether the outline doubles back or stands still: cutting there changes no area.
  bool is_spike(uint32_t corner) const {
    const FlatPoint a = flat_[ring_[corner].before];
    const FlatPoint b = flat_[corner];
    const FlatPoint c = flat_[ring_[corner].after];
    return turn(a, b, c) == 0 && (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) <= 0;
  }

  void offer(uint32_t corner) {
    Link& link = ring_[corner];
    ++link.version;
    const bool convex = turn_at(corner) > 0;
    blockers_.set(corner, !convex);
    if (is_spike(corner)) {
      ears_.push({kSpikeCost, corner, link.version});
    } else if (convex) {
      const Vec3d diagonal = outline_[link.after] - outline_[link.before];
      ears_.push({greater(dot(diagonal, diagonal), 0.0), corner, link.version});
    } else {
      put_aside(corner);
    }
  }

  void put_aside(uint32_t corner) {
    others_.push({std::abs(static_cast<double>(turn_at(corner))), corner, ring_[corner].version});
  }

  bool is_ear(uint32_t corner) const {
    const FlatPoint a = flat_[ring_[corner].before];
    const FlatPoint b = flat_[corner];
    const FlatPoint c = flat_[ring_[corner].after];
    const auto leads_in = [&](uint32_t to) {
      return turn(a, b, flat_[to]) > 0 && turn(b, c, flat_[to]) > 0;
    };
    // The outline may pass the tip again, as at a bridge; that blocks only if it turns inwards.
    // One that does so very often is tangled, and not worth the time.
    int passes_left = 16;
    return !blockers_.any_within(a, b, c, [&](uint32_t other) {
      return flat_[other] != b || --passes_left < 0 || leads_in(ring_[other].before) ||
             leads_in(ring_[other].after);
    });
  }

  bool is_current(const Offer& offer) const { return offer.version == ring_[offer.corner].version; }

  uint32_t choose() {
    for (bool retried = false;;) {
      while (!ears_.empty()) {
        const Offer best = ears_.top();
        ears_.pop();
        if (!is_current(best)) continue;
        if (best.cost == kSpikeCost || is_ear(best.corner)) return best.corner;
        put_aside(best.corner);
      }
      while (!is_current(others_.top())) others_.pop();
      // An outline that crosses itself may have no ear: the smallest triangle does least harm.
      if (retried || others_.size() > retries_left_) return others_.top().corner;
      // Where an outline touches itself, an ear can come free though its neighbours stay.
      retried = true;
      retries_left_ -= others_.size();
      for (auto waiting = std::exchange(others_, {}); !waiting.empty(); waiting.pop()) {
        if (is_current(waiting.top())) offer(waiting.top().corner);
      }
    }
  }

  Outline outline_;
  std::vector<FlatPoint> flat_;
  CornerTree blockers_;  // if any corner lies within a would-be ear, one that is not convex does
  std::vector<Link> ring_;
  std::priority_queue<Offer> ears_;    // spikes, and convex corners yet to be tested
  std::priority_queue<Offer> others_;  // the rest, by area
  size_t retries_left_;
};

}  // namespace

void triangulate(std::span<const Vec3d> points, std::span<const uint32_t> corners,
                 std::span<Triangle> triangles) {
  const Outline outline{points, corners};
  const Vec3d area = area_of(outline);
  if (fan_fits(outline, area)) {
    for (size_t i = 0; i + 2 < corners.size(); ++i) {
      triangles[i] = {corners[0], corners[i + 1], corners[i + 2]};
    }
    return;
  }
  EarClipper clipper(outline, area);
  for (size_t i = 0; i + 2 < corners.size(); ++i) triangles[i] = clipper.clip();
}

}  // namespace sdfbake
