// Times OpenVDB's meshToLevelSet once, with the mesh already in memory, and prints it as JSON.
#include <fmt/core.h>
#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "io/mesh/read_mesh.hpp"

namespace {

constexpr float kBandVoxels = 3;

void time_conversion(const std::string& path, double voxel_size) {
  const sdfbake::Buffer<char> bytes = sdfbake::load_file(path);
  sdfbake::Warnings warnings;
  const sdfbake::TriangleMesh mesh =
      sdfbake::parse_mesh({bytes.data(), bytes.size()}, path, warnings);
  std::vector<openvdb::Vec3s> points;
  for (const sdfbake::Vec3d& point : mesh.points) points.emplace_back(point.x, point.y, point.z);
  std::vector<openvdb::Vec3I> triangles;
  for (const sdfbake::Triangle& corners : mesh.triangles) {
    triangles.emplace_back(corners[0], corners[1], corners[2]);
  }
  openvdb::initialize();
  const auto transform = openvdb::math::Transform::createLinearTransform(voxel_size);

  const auto start = std::chrono::steady_clock::now();
  const auto grid = openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, points,
                                                                       triangles, kBandVoxels);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  fmt::print("{{\"ms\": {:.3f}, \"active_voxels\": {}}}\n", time.count(), grid->activeVoxelCount());
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::fputs("usage: sdfbake_openvdb_bench MESH VOXEL_SIZE\n", stderr);
    return 2;
  }
  time_conversion(arguments[1], std::stod(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
