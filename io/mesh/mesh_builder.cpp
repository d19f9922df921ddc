#include "io/mesh/mesh_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/mesh/triangulate.hpp"

namespace sdfbake::mesh_io {
namespace {

constexpr uint64_t kMaxPoints = std::numeric_limits<int32_t>::max();
constexpr uint64_t kMaxFaces = std::numeric_limits<int32_t>::max();
constexpr uint64_t kCountless = uint64_t{1} << 60;

uint64_t plus_times(uint64_t sum, uint64_t count, uint64_t times) {
  if (times > 0 && count > kCountless / times) return kCountless;
  return std::min(sum + count * times, kCountless);
}

void check_limit(uint64_t count, uint64_t limit, const char* things) {
  if (count <= limit) return;
  refuse({},
         fmt::format("the mesh has {}{} {}, past the limit of {}",
                     count == kCountless ? "over " : "", count, things, limit),
         "simplify it, or split it into several files");
}

bool is_flawed(const Vec3d& point) { return std::isnan(point.x); }

Place place_of(const Vec3d& flawed) { return {.byte = static_cast<int64_t>(flawed.y)}; }

std::string describe(const Input& input, const Vec3d& flawed, Form form) {
  constexpr std::array kCauses = {"has fewer than three coordinates",
                                  "has a coordinate that is not a number",
                                  "has a coordinate that is not finite"};
  const char* cause = kCauses.at(static_cast<size_t>(flawed.z));
  if (form == Form::kBinary) return fmt::format("a vertex {}", cause);
  return fmt::format("the vertex {} {}", excerpt(input.bytes.substr(place_of(flawed).byte)), cause);
}

}  // namespace

void Counts::add(const Counts& other, uint64_t times) {
  points = plus_times(points, other.points, times);
  faces = plus_times(faces, other.faces, times);
  triangles = plus_times(triangles, other.triangles, times);
  only_triangles = only_triangles && other.only_triangles;
}

std::vector<Counts> running_totals(std::span<const Counts> runs) {
  std::vector<Counts> totals(runs.size() + 1);
  for (size_t i = 0; i < runs.size(); ++i) {
    totals[i + 1] = totals[i];
    totals[i + 1].add(runs[i]);
  }
  return totals;
}

TriangleMesh allocate_mesh(const Counts& counts) {
  if (counts.triangles == 0) {
    if (counts.faces > 0) refuse({}, "no face has three corners or more");
    if (counts.points == 0) refuse({}, "the file has no faces");
    refuse(
        {},
        fmt::format("the file has {} but no faces", counted(counts.points, "vertex", "vertices")),
        "points and lines enclose nothing: make a surface from them first");
  }
  check_limit(counts.triangles, kMaxTriangles, "triangles");
  check_limit(counts.points, kMaxPoints, "vertices");
  check_limit(counts.faces, kMaxFaces, "faces");
  const uint64_t numbered = counts.only_triangles ? 0 : counts.triangles;
  const auto bytes =
      static_cast<double>(counts.points * sizeof(Vec3d) + counts.triangles * sizeof(Triangle) +
                          numbered * sizeof(int32_t));
  check_memory("a mesh of " + counted(counts.triangles, "triangle", "triangles"), bytes);
  return {Buffer<Vec3d>(counts.points), Buffer<Triangle>(counts.triangles),
          Buffer<int32_t>(numbered)};
}

void FaceWriter::add_numbered(std::span<const uint32_t> corners, const char* at) {
  const auto face = static_cast<int32_t>(face_++);
  if (corners.size() < 3) {
    warn_of_short_face(input_, input_.place(at));
    return;
  }
  const size_t count = corners.size() - 2;
  if (count == 1) {
    mesh_.triangles[triangle_] = {corners[0], corners[1], corners[2]};
  } else {
    triangulate(mesh_.points, corners, {mesh_.triangles.data() + triangle_, count});
  }
  std::fill_n(mesh_.faces.data() + triangle_, count, face);
  triangle_ += count;
}

void warn_of_short_face(const Input& input, Place place) {
  input.warnings.add("short-face", "skipped a face of fewer than three corners", std::move(place));
}

void resolve_points(const Input& input, TriangleMesh& mesh, Form form) {
  constexpr size_t kRun = size_t{1} << 15;
  Buffer<Vec3d>& points = mesh.points;
  const auto counts = map_runs(points.size(), kRun, [&](size_t begin, size_t end) {
    return static_cast<uint64_t>(
        std::count_if(points.data() + begin, points.data() + end, is_flawed));
  });
  const uint64_t count = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
  if (count == 0) return;

  uint32_t first_used = UINT32_MAX;
  for (const Triangle triangle : mesh.triangles) {
    for (const uint32_t corner : {triangle.a, triangle.b, triangle.c}) {
      if (corner < first_used && is_flawed(points[corner])) first_used = corner;
    }
  }
  if (first_used != UINT32_MAX) {
    refuse(place_of(points[first_used]), describe(input, points[first_used], form),
           "a face uses it, so correct it or export the mesh again");
  }
  const Vec3d first = *std::find_if(points.begin(), points.end(), is_flawed);
  input.warnings.add("unused-bad-vertex",
                     describe(input, first, form) + "; ignored, since no face uses it",
                     place_of(first), count);
  std::replace_if(points.begin(), points.end(), is_flawed, Vec3d{0, 0, 0});
}

}  // namespace sdfbake::mesh_io
