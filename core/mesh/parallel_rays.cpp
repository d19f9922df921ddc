#include "core/mesh/parallel_rays.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/mesh/section.hpp"

namespace sdfbake {
namespace {

// More than floats round by: in cells, and in runs.
constexpr double kMargin = 1e-3;
constexpr double kDepthMargin = 1e-6;
// Where more triangles than this are in line, the tree is quicker.
constexpr uint32_t kMostInACell = 256;

float with_margin(double depth, double sign) {
  return static_cast<float>(depth + sign * kDepthMargin * (1 + std::abs(depth)));
}

}  // namespace

ParallelRays::Shadow::Shadow(const Corners& seen, uint32_t number)
    : nearest(with_margin(seen.box().low.z, -1)),
      furthest(with_margin(seen.box().high.z, 1)),
      triangle(number) {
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
}

inline bool ParallelRays::Shadow::may_meet(Vec3f from) const {
  const Vec3f within = per_x * from.x + per_y * from.y + at_origin;
  return lesser(lesser(within.x, within.y), lesser(within.z, furthest - from.z)) >= 0;
}

ParallelRays::ParallelRays(const OrientedTree& tree, Vec3d run)
    : tree_(&tree), run_(run), origin_(tree.box().centre()), shadows_(tree.count()) {
  axes_[0] = unit(cross(run, std::abs(run.x) < std::abs(run.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  axes_[1] = unit(cross(run, axes_[0]));
  axes_[2] = run * (1 / dot(run, run));
  choose_cells();

  Buffer<std::pair<float, uint32_t>> order(tree.count());
  for (uint32_t i = 0; i < tree.count(); ++i) order[i] = {with_margin(seen(i).box().low.z, -1), i};
  std::ranges::sort(order, {}, [](const auto& each) { return each.first; });
  Buffer<Stretch> stretches;
  for (size_t i = 0; i < order.size(); ++i) {
    const Corners t = seen(order[i].second);
    shadows_[i] = Shadow(t, order[i].second);
    add_stretches(t.box(), static_cast<uint16_t>(i), stretches);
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

Vec3d ParallelRays::seen(Vec3d point) const {
  const Vec3d offset = point - origin_;
  return {dot(offset, axes_[0]), dot(offset, axes_[1]), dot(offset, axes_[2])};
}

Corners ParallelRays::seen(uint32_t triangle) const {
  const Corners t = tree_->corners(triangle);
  return {seen(t.a), seen(t.b), seen(t.c)};
}

// The finest grid in which a triangle has about sixteen cells.
void ParallelRays::choose_cells() {
  Box<double> all = Box<double>::none();
  double area = 0;
  Vec3d extents = {0, 0, 0};
  for (uint32_t i = 0; i < tree_->count(); ++i) {
    const Corners t = seen(i);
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
  axes_[0] = axes_[0] * (side_ / size.x);
  axes_[1] = axes_[1] * (side_ / size.y);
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

std::span<const uint16_t> ParallelRays::members_at(Vec3d seen_point) const {
  const auto place = [&](double at) { return static_cast<int>(clamped(at, 0.0, side_ - 1.0)); };
  const int cell = place(seen_point.x) * side_ + place(seen_point.y);
  return {members_.data() + starts_[cell], members_.data() + starts_[cell + 1]};
}

// Each step is a loop of its own, in which no load depends on the one before.
void ParallelRays::first_hits(std::span<const Vec3d> starts, Hit* hits) const {
  Vec3d places[kMostRays];
  std::span<const uint16_t> members[kMostRays];
  for (size_t ray = 0; ray < starts.size(); ++ray) {
    places[ray] = seen(starts[ray]);
    members[ray] = members_at(places[ray]);
    __builtin_prefetch(members[ray].data());
    hits[ray] = {HUGE_VAL, false, 0};
  }
  struct Candidate {
    uint16_t ray, shadow;
  };
  Candidate candidates[kMostRays * kMostInACell];
  Vec3f rough_places[kMostRays];
  size_t count = 0;
  for (size_t ray = 0; ray < starts.size(); ++ray) {
    rough_places[ray] = places[ray].as<float>();
    if (members[ray].size() > kMostInACell) {
      hits[ray] = tree_->first_hit({starts[ray], run_});
      continue;
    }
    for (const uint16_t shadow : members[ray]) {
      candidates[count++] = {static_cast<uint16_t>(ray), shadow};
      __builtin_prefetch(&shadows_[shadow]);
    }
  }
  uint8_t passes[std::size(candidates)];
  for (size_t i = 0; i < count; ++i)
    passes[i] = shadows_[candidates[i].shadow].may_meet(rough_places[candidates[i].ray]) ? 1 : 0;
  size_t kept = 0;
  for (size_t i = 0; i < count; kept += passes[i++]) candidates[kept] = candidates[i];
  for (const auto [ray, shadow] : std::span(candidates, kept)) {
    if (shadows_[shadow].nearest - places[ray].z > hits[ray].t) continue;
    const Hit hit = tree_->meet({starts[ray], run_}, shadows_[shadow].triangle);
    if (hit.is_before(hits[ray])) hits[ray] = hit;
  }
}

}  // namespace sdfbake
