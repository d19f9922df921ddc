#include "tests/core/harness.hpp"

#include <algorithm>
#include <map>

#include "api/bake.hpp"
#include "cuda/cuda_backend.hpp"

namespace sdfbake {

TriangleMesh mesh_of(const Soup& soup) {
  TriangleMesh mesh;
  for (const oracle::Face& face : soup) {
    const auto first = static_cast<uint32_t>(mesh.points.size());
    for (const Point& corner : face) mesh.points.push_back({corner[0], corner[1], corner[2]});
    mesh.triangles.push_back({first, first + 1, first + 2});
  }
  return mesh;
}

BakeOptions unit_voxels() {
  BakeOptions options;
  options.grid.voxel_size = 1;
  return options;
}

Baked bake_on(Backend& backend, const Soup& soup, const BakeOptions& options) {
  return bake_on(backend, mesh_of(soup), options);
}

Baked bake_on(Backend& backend, TriangleMesh mesh, const BakeOptions& options) {
  Backends backends({.backend = BackendKind::kCpu}, {.host = &backend});
  BakeNotes notes;
  SparseField field = bake_mesh(std::move(mesh), {recipe_of(options)}, backends, notes);
  return {std::move(field), notes.warnings};
}

Backend* backend_named(const std::string& name) {
  // Never destroyed: CUDA has shut down by the time that statics are.
  static auto& made = *new std::map<std::string, std::unique_ptr<Backend>>();
  std::unique_ptr<Backend>& backend = made[name];
  if (backend) return backend.get();
  const std::vector<std::string> sets = cpu_instruction_sets();
  if (name == "reference") backend = make_reference_backend();
  if (name == "cpu") backend = make_cpu_backend();
  if (name == "cuda" && !list_gpus().gpus.empty()) backend = make_cuda_backend({});
  if (std::find(sets.begin(), sets.end(), name) != sets.end()) backend = make_cpu_backend(name);
  return backend.get();
}

void OnBackend::SetUp() {
  if (backend_named(GetParam()) == nullptr) GTEST_SKIP() << "this machine has no " << GetParam();
}

Baked OnBackend::baked(const Soup& soup, const BakeOptions& options) const {
  return bake_on(*backend_named(GetParam()), soup, options);
}

std::vector<Index3> some_samples(const SparseField& field, size_t count) {
  std::vector<Index3> bricks;
  for (const Block& block : field.blocks) {
    block.stored.for_each(
        [&](int n) { bricks.push_back(block.first + brick_offset(n).as<int64_t>()); });
  }
  shapes::Random random(count);
  std::vector<Index3> samples;
  while (samples.size() < count) {
    IndexBox from = field.grid.box;
    if (samples.size() % 2 == 0 && !bricks.empty()) {
      from = cell_at(bricks[random.below(bricks.size())], kBrickSide).within(from);
    }
    Index3& sample = samples.emplace_back(from.low);
    for (int axis = 0; axis < 3; ++axis) {
      sample[axis] += static_cast<int64_t>(random.below(from.high[axis] - from.low[axis] + 1));
    }
  }
  return samples;
}

testing::AssertionResult agrees(const SparseField& field, const Truth& truth, size_t samples) {
  const double voxel = field.grid.voxel_size;
  size_t active = 0;
  for (const Index3 index : some_samples(field, samples)) {
    const Vec3d position = field.grid.position(index);
    const Point point = {position.x, position.y, position.z};
    const double distance = oracle::distance(truth.surface, point) / voxel;
    const double winding = std::abs(oracle::winding(truth.solid, point));
    const auto want = [&](bool inside) {
      return std::clamp((inside ? -distance : distance) - truth.offset_voxels,
                        -field.band.inside_voxels, field.band.outside_voxels);
    };
    const double got = value_at(field, index) / voxel;
    const auto matches = [&](bool inside) {
      return std::abs(got - want(inside)) <= truth.tolerance_voxels;
    };
    const bool either_side = distance < truth.tolerance_voxels || std::abs(winding - 0.5) < 0.05;
    if (!matches(winding > 0.5) && !(either_side && matches(winding <= 0.5))) {
      return testing::AssertionFailure()
             << "sample " << index.x << ", " << index.y << ", " << index.z << " is " << got
             << " voxels, not " << want(winding > 0.5) << "; winding " << winding;
    }
    active += got > -field.band.inside_voxels && got < field.band.outside_voxels ? 1 : 0;
  }
  if (active == 0) return testing::AssertionFailure() << "no active sample was checked";
  return testing::AssertionSuccess();
}

double largest_step(const SparseField& field) {
  double step = 0;
  for_each_sample(field.grid.box, [&](Index3 index) {
    const double value = value_at(field, index);
    for (const Index3 next : {Index3{1, 0, 0}, Index3{0, 1, 0}, Index3{0, 0, 1}}) {
      step = std::max(step, std::abs(value_at(field, index + next) - value));
    }
  });
  return step / field.grid.voxel_size;
}

}  // namespace sdfbake
