// A mesh from arrays in memory, held to the rules that files are.
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "io/mesh/mesh_builder.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

using mesh_io::refuse;

constexpr size_t kRun = size_t{1} << 12;

bool is_finite(Vec3d point) {
  return std::isfinite(point.x) && std::isfinite(point.y) && std::isfinite(point.z);
}

void check_threes(size_t count, const char* things, const char* remedy) {
  if (count % 3 == 0) return;
  refuse({}, fmt::format("the number of {}, {}, is no multiple of three", things, count), remedy);
}

// Refuses a point that is not finite if a triangle uses it. Others become zero, with a warning.
void resolve_bad_points(TriangleMesh& mesh, Warnings& warnings) {
  constexpr const char* kCause = "vertex {} has a coordinate that is not finite";
  for (const Triangle triangle : mesh.triangles) {
    for (const uint32_t corner : {triangle.a, triangle.b, triangle.c}) {
      if (is_finite(mesh.points[corner])) continue;
      refuse({}, fmt::format(kCause, corner), "a face uses it, so correct it");
    }
  }
  for (size_t i = 0; i < mesh.points.size(); ++i) {
    if (is_finite(mesh.points[i])) continue;
    warnings.add("unused-bad-vertex", fmt::format(kCause, i) + "; ignored, since no face uses it");
    mesh.points[i] = {0, 0, 0};
  }
}

}  // namespace

template <class T>
TriangleMesh copy_mesh(std::span<const T> coordinates, std::span<const uint32_t> indices,
                       Warnings& warnings) {
  check_threes(coordinates.size(), "coordinates", "give x, y and z for each vertex");
  check_threes(indices.size(), "indices", "give three for each triangle");
  const size_t points = coordinates.size() / 3;
  const size_t triangles = indices.size() / 3;
  if (triangles == 0) {
    refuse({}, fmt::format("the mesh has {} but no faces", counted(points, "vertex", "vertices")),
           "points and lines enclose nothing: make a surface from them first");
  }
  TriangleMesh mesh = mesh_io::allocate_mesh({points, triangles, triangles});

  std::atomic<bool> has_bad_point = false;
  parallel_for(points, kRun, [&](size_t i) {
    // Adding zero turns -0 into +0, as the readers do.
    mesh.points[i] =
        Vec3d{coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]} + 0.0;
    if (!is_finite(mesh.points[i])) has_bad_point = true;
  });
  const mesh_io::Input input = {{}, warnings};
  mesh_io::for_each_item(input, triangles, kRun, [&](size_t i) {
    mesh.triangles[i] = {indices[3 * i], indices[3 * i + 1], indices[3 * i + 2]};
    const uint32_t highest = std::ranges::max(indices.subspan(3 * i, 3));
    if (highest < points) return;
    refuse({},
           fmt::format("face {} has the index {}, which is out of range: the mesh has {}", i,
                       highest, counted(points, "vertex", "vertices")),
           "count the vertices from 0");
  });
  if (has_bad_point) resolve_bad_points(mesh, warnings);
  return mesh;
}

template TriangleMesh copy_mesh(std::span<const float>, std::span<const uint32_t>, Warnings&);
template TriangleMesh copy_mesh(std::span<const double>, std::span<const uint32_t>, Warnings&);

}  // namespace sdfbake
