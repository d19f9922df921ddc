#include "core/surface/losses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr size_t kWitnesses = 512;
// A solid's sharp edges and tips lose less than this share.
constexpr double kMostLost = 0.01;

bool has_inside_near(const SparseField& field, Index3 base, Vec3d point) {
  constexpr double kReach = 2;
  Vec3i brick = {1, 1, 1};  // no brick starts there
  BrickView view = {};
  // Nearly always, a corner of the point's own cell will do.
  for (const double reach : {1.0, kReach}) {
    bool found = false;
    for_each_cell(samples_in(Box<double>{point, point}.grown(reach)), 1, [&](Vec3i sample) {
      if (found || length(sample.as<double>() - point) > kReach) return;
      if (const Vec3i own = cell_start(sample, kBrickSide); std::exchange(brick, own) != own)
        view = brick_at(field, base + sample.as<int64_t>());
      found = view.brick != nullptr ? view.brick->inside[sample_number(sample)] : view.inside;
    });
    if (found) return true;
  }
  return false;
}

}  // namespace

bool can_lose_surface(const Plan& plan) {
  return plan.find_inside && plan.offset_voxels >= 0 && plan.thickness_voxels < std::numbers::sqrt3;
}

std::vector<Vec3d> pick_witnesses(std::span<const Vec3d> points,
                                  std::span<const Triangle> triangles) {
  const size_t run = 1 + triangles.size() / (16 * kWitnesses);
  // Of a dense mesh, a sample of the triangles stands for them all.
  const size_t stride = (run / 4) | 1;
  // A wire has next to no area, so each triangle counts as a voxel wider than it is.
  const auto area_of = [&](size_t i) {
    const Corners t = corners_of(points.data(), triangles[i]);
    return length(t.normal()) + 2 * largest(t.box().high - t.box().low);
  };
  std::vector<double> ends((triangles.size() + run - 1) / run);
  parallel_for(ends.size(), 1 + 2048 / run, [&](size_t i) {
    for (size_t k = i * run; k < std::min(triangles.size(), (i + 1) * run); k += stride)
      ends[i] += area_of(k);
  });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  if (!(ends.back() > 0)) return {};
  std::vector<Vec3d> witnesses(kWitnesses);
  parallel_for(kWitnesses, 1 + 1024 / run, [&](size_t n) {
    double rest = ends.back() * (static_cast<double>(n) + 0.5) / kWitnesses;
    size_t i = std::ranges::lower_bound(ends, rest) - ends.begin();
    rest -= i > 0 ? ends[i - 1] : 0;
    for (i *= run; i + stride < triangles.size() && rest > area_of(i); i += stride)
      rest -= area_of(i);
    // Multiples of two irrational numbers spread evenly over a square, which is folded in half.
    const auto fraction = [](double value) { return value - std::floor(value); };
    double u = fraction(static_cast<double>(n) * 0.7548776662 + 0.3);
    double v = fraction(static_cast<double>(n) * 0.5698402910 + 0.3);
    if (u + v > 1) {
      u = 1 - u;
      v = 1 - v;
    }
    const Corners t = corners_of(points.data(), triangles[i]);
    witnesses[n] = t.a + (t.b - t.a) * u + (t.c - t.a) * v;
  });
  return witnesses;
}

void warn_of_losses(const Surface& surface, const Plan& plan, const SparseField& field,
                    Warnings& warnings) {
  const Box<double> box =
      IndexBox{field.grid.box.low - plan.base, field.grid.box.high - plan.base}.as<double>();
  const Box<double> judged = plan.crops ? box.grown(-2) : box.grown(1);
  std::atomic<int> lost = 0;
  parallel_for(surface.witnesses.size(), 64, [&](size_t i) {
    const Vec3d point = surface.witnesses[i];
    if (!judged.empty() && judged.holds(point) && !has_inside_near(field, plan.base, point)) ++lost;
  });
  const double share = static_cast<double>(lost) / kWitnesses;
  if (share <= kMostLost) return;
  if (plan.solid) {
    warnings.add("lost-surface",
                 fmt::format("about {:.0f}% of the surface is lost: sheets this thin hold too few "
                             "samples; use --thickness-voxels 1.75 or more",
                             100 * share));
  } else if (plan.trust_normals) {
    warnings.add("lost-surface",
                 fmt::format("about {:.0f}% of the surface is lost: sheets, and parts that are "
                             "thin or face inward, have no inside; use --solid",
                             100 * share));
  } else if (plan.fill_holes) {
    warnings.add("dropped-surface",
                 fmt::format("about {:.0f}% of the surface is lost: capping leaves sheets and thin "
                             "parts with no inside; use --solid",
                             100 * share));
  } else {
    warnings.add("lost-surface", fmt::format("about {:.0f}% of the surface is lost: sheets and "
                                             "thin parts have no inside; use --solid",
                                             100 * share));
  }
}

}  // namespace sdfbake
