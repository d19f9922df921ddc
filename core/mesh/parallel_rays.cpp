#include "core/mesh/parallel_rays.hpp"

#include <bit>
#include <numeric>

#include "core/mesh/section.hpp"

namespace sdfbake {
namespace {

// More than floats round by: in cells, and in runs.
constexpr double kMargin = 1e-3;
constexpr double kDepthMargin = 2e-6;
constexpr auto kSurelyWithin = static_cast<float>(2 * kMargin);
constexpr uint64_t kSignBits = 0x8000000080000000;  // of two floats
// Where more triangles than this are in line, the tree is quicker.
constexpr uint32_t kMostInACell = 256;

// Bounds on where a ray first meets a back and a front, and then the ray that runs against it.
class Hits {
 public:
  // The depths are along the first ray. What a ray may only graze may show it either side.
  void add(bool shows_back, bool is_within, float least_depth, float most_depth) {
    static constexpr float kUnlessShown[2][4] = {{kNever, 0, 0, kNever}, {0, kNever, kNever, 0}};
    static constexpr float kAlong[] = {1, 1, 0, 0}, kAgainst[] = {0, 0, 1, 1};
    static constexpr float kLeastIfSure[] = {kNever, 0};
    const float least_if_sure = kLeastIfSure[is_within ? 1 : 0];
#pragma omp simd
    for (int k = 0; k < 4; ++k) {
      const float nearest = least_depth * kAlong[k] - most_depth * kAgainst[k];
      const float furthest = most_depth * kAlong[k] - least_depth * kAgainst[k];
      const float unless_shown = kUnlessShown[shows_back ? 1 : 0][k];
      const float unless_sure = nearest > least_if_sure ? 0 : kNever;
      const float unless_ahead = furthest < 0 ? kNever : 0;
      const float spared = greater(unless_shown - unless_sure, unless_ahead);
      earliest_[k] = lesser(float{earliest_[k]}, nearest + spared);
      latest_[k] = lesser(float{latest_[k]}, furthest + (unless_shown + unless_sure));
    }
  }

  bool is_back_first(int way) const { return latest_[2 * way] < earliest_[2 * way + 1]; }
  bool is_plain(int way) const {
    return static_cast<bool>(is_back_first(way) | (latest_[2 * way + 1] < earliest_[2 * way]) |
                             (earliest_[2 * way] == kNever));
  }

 private:
  static constexpr float kNever = 1e30F;

  float earliest_[4] = {kNever, kNever, kNever, kNever};
  float latest_[4] = {kNever, kNever, kNever, kNever};
};

}  // namespace

ParallelRays::Shadow::Shadow(const Corners& seen) {
  const Vec3d corners[] = {seen.a, seen.b, seen.c, seen.a, seen.b};
  for (int k = 0; k < 3; ++k) {
    const Vec2 from = {corners[k].x, corners[k].y};
    const Vec2 edge = Vec2{corners[k + 1].x, corners[k + 1].y} - from;
    // Each edge asks the third corner, since a needle's area has no sign to rely on.
    const double side = cross(edge, Vec2{corners[k + 2].x, corners[k + 2].y} - from);
    const Vec2 along = edge * std::copysign(1 / (length(edge) + 1e-100), side);
    per_x[k] = static_cast<float>(-along.y);
    per_y[k] = static_cast<float>(along.x);
    at_origin[k] = static_cast<float>(kMargin - cross(along, from));
  }
  const Vec3d normal = seen.normal();
  const Box<double> box = seen.box();
  shows_back = normal.z > 0;
  // Seen nearly edge on, it is better bounded by its box than by its plane.
  const double rise = kMargin * (std::abs(normal.x) + std::abs(normal.y));
  const bool is_steep = 2 * rise >= std::abs(normal.z) * (box.high.z - box.low.z);
  const Vec3d slope = normal * (is_steep ? 0 : -1 / normal.z);
  const double play = kDepthMargin + kMargin * (std::abs(slope.x) + std::abs(slope.y));
  per_x[3] = static_cast<float>(slope.x);
  per_y[3] = static_cast<float>(slope.y);
  at_origin[3] = static_cast<float>(play + (is_steep ? box.high.z : -dot(slope, seen.a)));
  thickness = static_cast<float>(2 * play + (is_steep ? box.high.z - box.low.z : 0));
}

inline std::array<float, 4> ParallelRays::Shadow::from(Vec3f point) const {
  static constexpr float kPerZ[] = {0, 0, 0, -1};
  std::array<float, 4> found;
#pragma omp simd
  for (int k = 0; k < 4; ++k)
    found[k] = per_x[k] * point.x + per_y[k] * point.y + (kPerZ[k] * point.z + at_origin[k]);
  return found;
}

ParallelRays::ParallelRays(const OrientedTree& tree, Vec3d run)
    : tree_(&tree), run_(run), origin_(tree.box().centre()), shadows_(tree.count()) {
  axes_[0] = unit(cross(run, std::abs(run.x) < std::abs(run.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  axes_[1] = unit(cross(run, axes_[0]));
  axes_[2] = run * (1 / dot(run, run));
  Buffer<Corners> all(tree.count());
  for (uint32_t i = 0; i < tree.count(); ++i) {
    const Corners t = tree.corners(i);
    all[i] = {seen(t.a), seen(t.b), seen(t.c)};
  }
  choose_cells(all);

  Buffer<Stretch> stretches;
  stretches.reserve(8 * all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    shadows_[i] = Shadow(all[i]);
    add_stretches(all[i].box(), static_cast<uint16_t>(i), stretches);
  }

  // Summed once, these changes give each cell's count, and summed again its end.
  starts_.assign(static_cast<size_t>(side_) * side_ + 1, 0);
  for (const Stretch stretch : stretches) {
    ++starts_[stretch.first];
    --starts_[stretch.end];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (size_t i = stretches.size(); i-- > 0;) {
    const Stretch stretch = stretches[i];
    for (size_t cell = stretch.first; cell < stretch.end; ++cell)
      members_[--starts_[cell]] = stretch.shadow;
  }
}

inline Vec3d ParallelRays::seen(Vec3d point) const {
  const Vec3d offset = point - origin_;
  return {dot(offset, axes_[0]), dot(offset, axes_[1]), dot(offset, axes_[2])};
}

// The finest grid in which a triangle has about sixteen cells. They are then seen in those.
void ParallelRays::choose_cells(std::span<Corners> seen) {
  Box<double> all = Box<double>::none();
  double area = 0;
  Vec3d extents = {0, 0, 0};
  for (const Corners& t : seen) {
    all = all.with(t.box());
    area += std::abs(t.normal().z) / 2;
    extents = extents + (t.box().high - t.box().low);
  }
  all = all.grown(1);
  const Vec3d size = all.high - all.low;
  const auto members = [&](double side) {
    return side * (side * area / (size.x * size.y) + extents.x / size.x + extents.y / size.y);
  };
  const double most = 16.0 * tree_->count() + 2048;
  side_ = static_cast<int>(std::sqrt(most / 4));
  while (side_ > 1 && members(side_) > most) side_ = side_ * 3 / 4;
  origin_ = origin_ + axes_[0] * all.low.x + axes_[1] * all.low.y;
  const Vec2 scale = {side_ / size.x, side_ / size.y};
  axes_[0] = axes_[0] * scale.x;
  axes_[1] = axes_[1] * scale.y;
  const auto in_cells = [&](Vec3d p) {
    return Vec3d{(p.x - all.low.x) * scale.x, (p.y - all.low.y) * scale.y, p.z};
  };
  for (Corners& t : seen) t = {in_cells(t.a), in_cells(t.b), in_cells(t.c)};
}

void ParallelRays::add_stretches(const Box<double>& box, uint16_t shadow,
                                 Buffer<Stretch>& stretches) const {
  // Over the column of cells from x to x + 1, each edge bounds y from below or from above.
  Vec3d slopes = {}, lows = {}, highs = {};
  const Shadow& own = shadows_[shadow];
  for (int k = 0; k < 3; ++k) {
    const double scale = -1 / (own.per_y[k] + std::copysign(1e-9, own.per_y[k]));
    const double offset = (own.at_origin[k] + greater(own.per_x[k], 0.0F)) * scale;
    slopes[k] = own.per_x[k] * scale;
    lows[k] = scale < 0 ? offset : -HUGE_VAL;
    highs[k] = scale < 0 ? HUGE_VAL : offset;
  }
  const auto first = [](double from) { return greater(static_cast<int>(from - kMargin), 0); };
  const auto last = [&](double to) { return lesser(static_cast<int>(to + kMargin), side_ - 1); };
  for (int x = first(box.low.x); x <= last(box.high.x); ++x) {
    const Vec3d rises = slopes * static_cast<double>(x);
    const double low = clamped(largest(lows + rises), box.low.y, box.high.y);
    const double high = clamped(-largest((highs + rises) * -1.0), low, box.high.y);
    stretches.push_back({static_cast<uint16_t>(x * side_ + first(low)),
                         static_cast<uint16_t>(x * side_ + last(high) + 1), shadow});
  }
}

inline std::span<const uint16_t> ParallelRays::members_at(Vec3d seen_point) const {
  const auto place = [&](double at) { return static_cast<int>(clamped(at, 0.0, side_ - 1.0)); };
  const int cell = place(seen_point.x) * side_ + place(seen_point.y);
  return {members_.data() + starts_[cell], members_.data() + starts_[cell + 1]};
}

// Each step is a loop of its own, in which no load depends on the one before.
std::array<uint32_t, 2> ParallelRays::meet_backs(std::span<const Vec3d> starts) const {
  Vec3f places[kMostRays];
  std::span<const uint16_t> members[kMostRays];
  for (size_t ray = 0; ray < starts.size(); ++ray) {
    const Vec3d place = seen(starts[ray]);
    places[ray] = place.as<float>();
    members[ray] = members_at(place);
    __builtin_prefetch(members[ray].data());
  }
  struct Candidate {
    uint16_t ray, shadow;
  };
  Candidate candidates[kMostRays * kMostInACell];
  size_t count = 0;
  for (size_t ray = 0; ray < starts.size(); ++ray) {
    if (members[ray].size() > kMostInACell) continue;
    const Vec3f place = places[ray];
    for (const uint16_t shadow : members[ray]) {
      candidates[count] = {static_cast<uint16_t>(ray), shadow};
      const auto halves = std::bit_cast<std::array<uint64_t, 2>>(shadows_[shadow].from(place));
      count += ((halves[0] | static_cast<uint32_t>(halves[1])) & kSignBits) == 0 ? 1 : 0;
    }
  }
  Hits hits[kMostRays];
  for (const auto [ray, number] : std::span(candidates, count)) {
    const Shadow& shadow = shadows_[number];
    const auto [a, b, c, most_depth] = shadow.from(places[ray]);
    hits[ray].add(shadow.shows_back, lesser(a, lesser(b, c)) > kSurelyWithin,
                  most_depth - shadow.thickness, most_depth);
  }
  std::array<uint32_t, 2> backs = {};
  for (const int way : {0, 1}) {
    for (size_t ray = 0; ray < starts.size(); ++ray) {
      bool is_back = hits[ray].is_back_first(way);
      if (!hits[ray].is_plain(way) || members[ray].size() > kMostInACell) {
        const Hit hit = tree_->first_hit({starts[ray], run_ * (1.0 - 2 * way)});
        is_back = hit.t <= 1 && hit.from_behind;
      }
      backs[way] |= static_cast<uint32_t>(is_back) << ray;
    }
  }
  return backs;
}

}  // namespace sdfbake
