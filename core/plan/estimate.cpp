#include "core/plan/estimate.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/geometry/packet.hpp"
#include "core/geometry/search.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// How many cores an H100 stands for, in walking trees.
constexpr double kCoresPerGpu = 500;

double volume_of(const Box<double>& box) {
  const Vec3d size = box.high - box.low;
  return box.empty() ? 0 : size.x * size.y * size.z;
}

// The mesh's measures in voxels.
struct Shape {
  Box<double> bounds;
  double triangles, area, edge_length, volume;
  Box<double> box;  // the grid's

  // How many samples of the box are from `inward` inside the surface to `outward` outside it.
  double shell(double inward, double outward) const {
    if (outward == kNoLimit) return volume_of(box);
    const Box<double> around = bounds.grown(greater(outward, 0.5));
    const double share = volume_of(around.within(box)) / volume_of(around);
    const double rounded = 3 * largest(bounds.high - bounds.low) * outward * outward +
                           4 * outward * outward * std::abs(outward);
    const double inner =
        inward == kNoLimit ? volume : lesser(area * inward, greater(volume, area * 8));
    return clamped((inner + area * outward + rounded) * share, 0.0, volume_of(around.within(box)));
  }
};

constexpr size_t kProbes = 16;

const Cap& probed_cap(const CapTree& caps, size_t probe) {
  return caps.caps[(2 * probe + 1) * caps.caps.size() / (2 * kProbes)];
}

// How many caps and nodes a packet at a cap has to sum, until its error is within the slack.
double terms_of_a_sum(const CapTree& caps) {
  std::array<double, kProbes> totals = {};
  parallel_for(kProbes, caps.caps.size() > 1024 ? 1 : kProbes, [&](size_t i) {
    const Vec3f place = probed_cap(caps, i).corners.a.as<float>() * (1.0F / kSnap);
    double total = 0;
    for (float tolerance = kFirstTolerance, error = kFar; error > kSlack;
         tolerance *= kRefinement) {
      error = walk_caps(
          caps.view(), place, kPacketRadius, tolerance,
          [&](const CapNode&, float) { total += 0.25; },
          [&](const Cap*, uint32_t count) { total += count; }, [] { return false; });
    }
    totals[i] = total;
  });
  return std::accumulate(totals.begin(), totals.end(), 0.0) / kProbes;
}

}  // namespace

Estimate estimate_bake(const MeshMeasures& mesh, const Box<double>& mesh_voxels, const Plan& plan) {
  const FieldLayout& layout = plan.layout;
  const double unit = std::abs(plan.scale) / layout.grid.voxel_size;
  const Shape shape = {mesh_voxels,
                       static_cast<double>(mesh.triangles),
                       mesh.area * unit * unit,
                       mesh.edge_length * unit,
                       mesh.volume * unit * unit * unit,
                       layout.grid.box.as<double>().grown(0.5)};
  const double outward = layout.band.outside_voxels + plan.offset_voxels;
  const double inward = plan.find_inside ? layout.band.inside_voxels - plan.offset_voxels : outward;
  // Over all directions, a brick reaches 5.25 voxels beyond its centre.
  constexpr double kBrickReach = 5.25;

  Estimate estimate = {};
  estimate.active_voxels = shape.shell(inward, outward);
  estimate.bricks =
      1 + shape.shell(greater(inward, 1.0) + kBrickReach, greater(outward, 1.0) + kBrickReach) /
              kBrickSamples;
  // Each triangle grown by the reach, then by a brick: Steiner's formula for a flat convex body.
  const auto grown = [&](double radius) {
    return 2 * shape.area * radius + 1.57 * shape.edge_length * radius * radius +
           4.19 * shape.triangles * radius * radius * radius;
  };
  const double reach = greater(1.0, greater(inward, outward));
  const double share = lesser(1.0, volume_of(shape.box) / volume_of(mesh_voxels.grown(0.5)));
  const double pairs = plan.search ? 0 : share * grown(reach + kBrickReach) / kBrickSamples;

  double triangle_bytes = 12 + 4 + (plan.find_inside ? 60 : 0);
  if (plan.search) triangle_bytes += sizeof(SearchItem) + 60;
  if (plan.unite || plan.fill_holes) triangle_bytes += 100;
  const double crossings = plan.find_inside ? share * shape.area / 2 : 0;
  estimate.memory_bytes = (16 << 20) + static_cast<double>(mesh.points) * 40 +
                          shape.triangles * triangle_bytes + pairs * 4 + crossings * 11 +
                          estimate.bricks * (3 * sizeof(Brick) + 100) +
                          estimate.active_voxels * (layout.has_faces ? 8 : 4);

  // Nanoseconds for each unit, fitted to the benchmark; see docs/performance.md.
  const bool is_clustered = shape.edge_length < 6 * shape.triangles;
  const double of_a_pair = is_clustered ? 110 : 160;
  const double searched = plan.search ? estimate.bricks * kBrickSamples : 0;
  const double search_work = searched * (22 + 0.72 * std::sqrt(shape.triangles));
  estimate.cpu_seconds = 1e-9 * (pairs * of_a_pair + estimate.bricks * 3000 + search_work);
  estimate.gpu_seconds = 1e-9 * (1e6 + shape.triangles * 10 + estimate.active_voxels * 0.4 +
                                 search_work / kCoresPerGpu);
  return estimate;
}

Estimate estimate_queries(uint64_t triangles, uint64_t points) {
  const auto size = static_cast<double>(triangles);
  const auto count = static_cast<double>(points);
  return {0, 0, (16 << 20) + size * 300, 1e-9 * count * 150 * std::log2(size + 2),
          1e-9 * (3e5 + count * 20)};
}

Estimate with_caps(Estimate estimate, const CapTree& caps) {
  if (caps.caps.empty()) return estimate;
  const double area_voxels = 4 * std::numbers::pi * caps.nodes[1].area;
  // How many packets come near the threshold is not known, so this may be several times off.
  const double terms = lesser(area_voxels, 32 * estimate.bricks) * terms_of_a_sum(caps);
  estimate.cpu_seconds += 3.5e-9 * terms;
  estimate.gpu_seconds += 12e-9 * terms / kCoresPerGpu;
  return estimate;
}

}  // namespace sdfbake
