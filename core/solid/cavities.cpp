#include "core/solid/cavities.hpp"

#include <tuple>

#include "core/field/block_view.hpp"
#include "core/pipeline/layers.hpp"
#include "core/repair/sets.hpp"
#include "core/solid/runs.hpp"

namespace sdfbake {
namespace {

// The signs all around the solid, whatever box, band and offset were asked for.
SparseField signs_of(const Surface& solid, Plan plan, const Box<int32_t>& box) {
  FieldLayout& layout = plan.layout;
  layout.grid.box = {plan.base + box.low.as<int64_t>(), plan.base + box.high.as<int64_t>()};
  layout.band = {0.01, 0.01};
  layout.inside_limit = layout.outside_limit = band_limit(0.01, layout.grid.voxel_size);
  layout.has_faces = plan.search = false;
  plan.offset_voxels = 0;
  if (solid.sheets && sheets_plan(plan).search)
    solid.sheets->search = build_search_tree(*solid.sheets);
  return compute_layers(solid, plan, *make_cpu_backend()).field;
}

SampleSet air_of(const SparseField& field, Index3 base, const Box<int32_t>& box) {
  return {box, [&](int x, int y, const auto& add) {
            const auto add_within = [&](int low, int high) {
              const SampleRun run = {greater(low, box.low.z), lesser(high, box.high.z)};
              if (run.low <= run.high) add(run);
            };
            for (int start = box.low.z & -kBlockSide; start <= box.high.z; start += kBlockSide) {
              const BlockView block = block_at(field, base + Index3{x, y, start});
              for (int z = start; z < start + kBlockSide; z += kBrickSide) {
                const BrickView view = block.brick_at(field, base + Index3{x, y, z});
                if (view.brick == nullptr && !view.inside) add_within(z, z + kBrickSide - 1);
                for (int k = z; k < z + kBrickSide && view.brick != nullptr; ++k) {
                  // A sample right on a face reads as zero, and is no way through.
                  const int n = sample_number(Vec3i{x, y, k});
                  const bool is_wall = view.brick->inside[n] ||
                                       (view.brick->active[n] && value_at(field, view, n) == 0);
                  if (!is_wall) add_within(k, k);
                }
              }
            }
          }};
}

// The air that the box's first sample cannot be reached from.
SampleSet sealed_part(const SampleSet& air) {
  const Box<int32_t>& box = air.box();
  DisjointSets rooms(air.run_count());
  parallel_for(box.high.x - box.low.x + 1, 4, [&](size_t row) {
    const int x = box.low.x + static_cast<int>(row);
    for (int y = box.low.y; y <= box.high.y; ++y) {
      for (const int step : {0, 1}) {
        Column ours = air.at(x, y);
        Column theirs = air.at(x + step, y + 1 - step);
        while (!ours.empty() && !theirs.empty()) {
          if (ours[0].low <= theirs[0].high && theirs[0].low <= ours[0].high) {
            rooms.join(air.number_of(x, ours[0]), air.number_of(x + step, theirs[0]));
          }
          Column& lower = ours[0].high < theirs[0].high ? ours : theirs;
          lower = lower.subspan(1);
        }
      }
    }
  });
  return {box, [&](int x, int y, const auto& add) {
            for (const SampleRun& run : air.at(x, y)) {
              if (rooms.find(air.number_of(x, run)).member != 0) add(run);
            }
          }};
}

// A rectangle between the cubes of a set and the others. It is flat along `axis`.
struct Wall {
  int axis;
  bool faces_up;
  Box<int32_t> box;
};

// Joins the walls that continue each other along an axis.
void join_along(int axis, Buffer<Wall>& walls) {
  const auto rest = [axis](Wall wall) {
    wall.box.low[axis] = wall.box.high[axis] = 0;
    return std::tuple(wall.axis, wall.faces_up, wall.box.low.x, wall.box.low.y, wall.box.low.z,
                      wall.box.high.x, wall.box.high.y, wall.box.high.z);
  };
  std::ranges::sort(walls, {},
                    [&](const Wall& wall) { return std::pair(rest(wall), wall.box.low[axis]); });
  size_t kept = 0;
  for (const Wall& wall : walls) {
    if (kept > 0 && wall.axis != axis && rest(walls[kept - 1]) == rest(wall) &&
        walls[kept - 1].box.high[axis] == wall.box.low[axis]) {
      walls[kept - 1].box.high[axis] = wall.box.high[axis];
    } else {
      walls[kept++] = wall;
    }
  }
  walls.resize(kept);
}

// A body of unit cubes, each with its lowest corner at a sample plus `shift`.
void add_cubes(const SampleSet& cubes, double shift, Buffer<Vec3d>& points, Roles& roles) {
  Buffer<Wall> walls;
  for (int x = cubes.box().low.x; x <= cubes.box().high.x; ++x) {
    for (int y = cubes.box().low.y; y <= cubes.box().high.y; ++y) {
      const auto add = [&](int axis, bool up, SampleRun run) {
        Box<int32_t> box = {{x, y, run.low}, {x + 1, y + 1, run.high + 1}};
        box.low[axis] = box.high[axis] = up ? box.high[axis] : box.low[axis];
        walls.push_back({axis, up, box});
      };
      for (const int step : {-1, 1}) {
        for (const SampleRun run : cubes.at(x, y)) add(2, step > 0, run);
        for_each_not_in(cubes.at(x, y), cubes.at(x + step, y),
                        [&](SampleRun run) { add(0, step > 0, run); });
        for_each_not_in(cubes.at(x, y), cubes.at(x, y + step),
                        [&](SampleRun run) { add(1, step > 0, run); });
      }
    }
  }
  if (walls.empty()) return;
  for (const int axis : {1, 0}) join_along(axis, walls);
  for (const Wall& wall : walls) {
    const auto first = static_cast<uint32_t>(points.size());
    Vec3i second = wall.box.low;
    Vec3i fourth = wall.box.low;
    second[(wall.axis + 1) % 3] = wall.box.high[(wall.axis + 1) % 3];
    fourth[(wall.axis + 2) % 3] = wall.box.high[(wall.axis + 2) % 3];
    for (const Vec3i corner : {wall.box.low, second, wall.box.high, fourth})
      points.push_back(corner.as<double>() + shift);
    for (const Triangle t :
         {Triangle{first, first + 1, first + 2}, Triangle{first, first + 2, first + 3}}) {
      roles.bodies.triangles.push_back(wall.faces_up ? t : t.reversed());
    }
  }
  roles.bodies.faces.resize(roles.bodies.triangles.size(), kCapFace);
  roles.bodies.end_group();
  roles.has_caps.push_back(0);
}

}  // namespace

bool add_plug(const Surface& solid, const Plan& plan, Buffer<Vec3d>& points, Roles& roles) {
  Box<double> around = Box<double>::none();
  for (const Surface* layer : {&solid, static_cast<const Surface*>(solid.sheets.get())}) {
    if (layer == nullptr) continue;
    for (const Triangle t : layer->triangles)
      around = around.with(corners_of(layer->points.data(), t).box());
  }
  if (around.empty()) return false;
  if (largest(around.high - around.low) > kMaxResolution + 1) {
    throw Error(
        Fault::kInput, {},
        "--fill-cavities has to look at the whole mesh, which is past the limit of resolution",
        "use a larger voxel size");
  }
  const Box<int32_t> box = samples_in(around.grown(plan.thickness_voxels / 2 + 2));
  const SampleSet air = air_of(signs_of(solid, plan, box), plan.base, box);
  const SampleSet sealed = sealed_part(air);
  if (sealed.run_count() == 0) return false;

  // The cells between samples, from the sealed ones into the walls, that touch no open air. A
  // sealed sample that is diagonal to open air gets a cube around itself instead.
  const SampleSet open = air.without(sealed);
  add_cubes(sealed.grown(3, 2).without(open.grown(1, 0)), 0, points, roles);
  add_cubes(sealed.without(sealed.without(open.grown(1, 1))), -0.5, points, roles);
  return true;
}

}  // namespace sdfbake
