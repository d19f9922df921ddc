#include "tests/fields.hpp"

#include <array>
#include <fstream>
#include <sstream>

#include "core/field/field_builder.hpp"

namespace sdfbake {

FieldLayout layout_for(IndexBox box, double voxel_size, Band band) {
  const auto limit = [&](double voxels) { return band_limit(lesser(voxels, 1000.0), voxel_size); };
  return {
      {voxel_size, {0, 0, 0}, box}, band, limit(band.inside_voxels), limit(band.outside_voxels)};
}

FieldLayout small_layout(Band band) {
  return layout_for({{-25, -20, -18}, {29, 22, 20}}, 0.01, band);
}

SparseField sampled(const FieldLayout& layout, const std::function<TestSample(Index3)>& sample) {
  FieldBuilder builder(layout);
  const IndexBox box = layout.grid.box;
  for_each_cell(box, kBrickSide, [&](Index3 first) {
    BrickMask active = {};
    std::array<float, kBrickSamples> values = {};
    std::array<int32_t, kBrickSamples> faces = {};
    for (int n = 0; n < kBrickSamples; ++n) {
      const Index3 index = first + sample_offset(n).as<int64_t>();
      if (!box.holds(index)) continue;
      const auto [value, face] = sample(index);
      values[n] = value;
      faces[n] = face;
      active.set(n, !(value <= -layout.inside_limit || value >= layout.outside_limit));
    }
    builder.add_brick(first, active, values, faces);
  });
  return std::move(builder).finish();
}

SparseField balls(const FieldLayout& layout) {
  const Index3 low = layout.grid.box.low;
  const Vec3d dims = layout.grid.dims().as<double>();
  return sampled(layout, [&](Index3 index) {
    const Vec3d from_middle = (index - low).as<double>() - dims * 0.5;
    const double large = length(from_middle - Vec3d{-0.11, 0.02, -0.01} * dims.x) - 0.36 * dims.z;
    const double small = length(from_middle - Vec3d{0.3, 0.2, 0.1} * dims.x) - 0.1 * dims.z;
    const double voxels = lesser(large, small);
    return TestSample{
        static_cast<float>((layout.is_signed ? voxels : std::abs(voxels)) * layout.grid.voxel_size),
        large < small ? static_cast<int32_t>(index.x - low.x) : kCapFace};
  });
}

SparseField sparse_oddities() {
  FieldBuilder builder(layout_for({{-128, 0, 0}, {23, 127, 130}}, 0.5));
  builder.add_inside_block({-128, 0, 0});
  builder.add_inside_brick({0, 8, 16});
  std::array<float, kBrickSamples> values = {};
  for (int n = 0; n < kBrickSamples; ++n) values[n] = n % 3 == 0 ? -1 : 1;
  builder.add_brick({8, 0, 0}, {}, values);
  builder.add_brick({16, 0, 0}, BrickMask::filled(true), values);
  builder.add_brick({16, 8, 0}, {{1}}, values);
  return std::move(builder).finish();
}

std::string contents_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void overwrite(const std::filesystem::path& path, const std::string& bytes) {
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;
}

std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return std::to_string(static_cast<int>(error.fault())) + ": " + error.what();
  }
  return "no failure";
}

std::filesystem::path FolderTest::store(const std::string& name, const SparseField& field,
                                        Storage storage) const {
  storage.format = *format_of(name);
  store_field(folder_ / name, field, storage, provenance_);
  return folder_ / name;
}

std::set<std::string> FolderTest::listing() const {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    names.insert(entry.path().filename().string());
  }
  return names;
}

}  // namespace sdfbake
