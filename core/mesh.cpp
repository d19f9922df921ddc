#include "core/mesh.hpp"

#include "core/parallel.hpp"

namespace sdfbake {

Box<double> bounds_of(const Mesh& mesh) {
  const auto boxes = map_runs(mesh.triangles.size(), 1 << 15, [&](size_t begin, size_t end) {
    Box<double> box = Box<double>::none();
    for (size_t i = begin; i < end; ++i) {
      const Triangle t = mesh.triangles[i];
      box = box.with(mesh.points[t.a]).with(mesh.points[t.b]).with(mesh.points[t.c]);
    }
    return box;
  });
  Box<double> bounds = Box<double>::none();
  for (const Box<double>& box : boxes) bounds = bounds.with(box);
  return bounds;
}

}  // namespace sdfbake
