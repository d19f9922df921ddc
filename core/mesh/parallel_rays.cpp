#include "core/mesh/parallel_rays.hpp"

#include <algorithm>
#include <numeric>

#include "core/geometry/sweep.hpp"
#include "core/mesh/section.hpp"

namespace sdfbake {
namespace {

constexpr double kRounding = 1e-6;  // in cells, or in runs
// Where more triangles than this are in line, the tree is quicker.
constexpr uint32_t kMostInACell = 64;

}  // namespace

ParallelRays::ParallelRays(const OrientedTree& tree, Vec3d run)
    : tree_(&tree), run_(run), origin_(tree.box().centre()), depths_(tree.count()) {
  axes_[0] = unit(cross(run, std::abs(run.x) < std::abs(run.y) ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  axes_[1] = unit(cross(run, axes_[0]));
  axes_[2] = run * (1 / dot(run, run));
  choose_cells();

  starts_.assign(static_cast<size_t>(side_) * side_ + 1, 0);
  for (uint32_t i = 0; i < tree.count(); ++i) {
    const Box<double> box = seen(i).box();
    depths_[i] = {box.low.z - kRounding, box.high.z + kRounding};
    for_each_cell(i, [&](int cell) { ++starts_[cell]; });
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  // Each cell fills from its end.
  Buffer<uint16_t> order(tree.count());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](uint16_t i) { return depths_[i].nearest; });
  for (const uint16_t i : order) for_each_cell(i, [&](int cell) { members_[--starts_[cell]] = i; });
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

template <class Visit>
void ParallelRays::for_each_cell(uint32_t triangle, Visit visit) const {
  const auto first = [](double from) { return greater(round_down(from - kRounding), 0); };
  const auto last = [&](double to) { return lesser(round_down(to + kRounding), side_ - 1); };
  const Corners t = seen(triangle);
  for (int x = first(t.box().low.x); x <= last(t.box().high.x); ++x) {
    const Interval span = extent_in_slab(t, 0, 1, {x - kRounding, x + 1 + kRounding});
    for (int y = first(span.low); y <= last(span.high); ++y) visit(x * side_ + y);
  }
}

Hit ParallelRays::first_hit(Vec3d from) const {
  Hit first = {HUGE_VAL, false, 0};
  const Vec3d at = seen(from);
  if (lesser(at.x, at.y) < 0 || greater(at.x, at.y) >= side_) return first;
  const int cell = static_cast<int>(at.x) * side_ + static_cast<int>(at.y);
  if (starts_[cell + 1] - starts_[cell] > kMostInACell) return tree_->first_hit({from, run_});
  for (uint32_t n = starts_[cell]; n < starts_[cell + 1]; ++n) {
    const Depths depths = depths_[members_[n]];
    if (depths.nearest - at.z > first.t) break;
    if (depths.furthest < at.z) continue;
    const Hit hit = tree_->meet({from, run_}, members_[n]);
    if (hit.is_before(first)) first = hit;
  }
  return first;
}

}  // namespace sdfbake
