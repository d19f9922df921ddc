// Runs OpenVDB's meshToLevelSet once, and prints the time of that call as JSON. Given an output
// file, it is a whole command like vdb_tool, for releases of OpenVDB that are packaged without one.
//
// It needs nothing but OpenVDB, so that it builds against any release: see build-openvdb-peer.
#include <openvdb/openvdb.h>
#include <openvdb/tools/MeshToVolume.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr float kBandVoxels = 3;

struct Mesh {
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec3I> triangles;
};

// Only the layout that write_ply in mesh_files.py gives.
Mesh read_ply(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  Mesh mesh;
  for (std::string word; file >> word && word != "end_header";) {
    if (word != "element") continue;
    size_t count = 0;
    file >> word >> count;
    if (word == "vertex") mesh.points.resize(count);
    if (word == "face") mesh.triangles.resize(count);
  }
  file.ignore();
  for (auto& point : mesh.points) file.read(reinterpret_cast<char*>(&point), sizeof point);
  for (auto& corners : mesh.triangles) {
    if (file.get() != 3) file.setstate(std::ios::failbit);
    file.read(reinterpret_cast<char*>(&corners), sizeof corners);
  }
  if (!file) throw std::runtime_error(path + " is not a PLY file that the benchmark wrote");
  return mesh;
}

openvdb::FloatGrid::Ptr time_conversion(const Mesh& mesh, double voxel_size) {
  const auto transform = openvdb::math::Transform::createLinearTransform(voxel_size);
  const auto start = std::chrono::steady_clock::now();
  auto grid = openvdb::tools::meshToLevelSet<openvdb::FloatGrid>(*transform, mesh.points,
                                                                 mesh.triangles, kBandVoxels);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::printf("{\"ms\": %.3f, \"active_voxels\": %s}\n", time.count(),
              std::to_string(grid->activeVoxelCount()).c_str());
  return grid;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count == 2 && std::string(arguments[1]) == "--version") {
    std::printf("OpenVDB %s\n", openvdb::getLibraryVersionString());
    return 0;
  }
  if (count != 3 && count != 4) {
    std::fputs("usage: sdfbake_openvdb_bench MESH.ply VOXEL_SIZE [OUTPUT.vdb]\n", stderr);
    return 2;
  }
  openvdb::initialize();
  const auto grid = time_conversion(read_ply(arguments[1]), std::stod(arguments[2]));
  if (count == 4) openvdb::io::File(arguments[3]).write({grid});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
