// Any polygon, three bytes a corner, is cut into triangles that have exactly its outline.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "tests/core/mesh/polygons.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace sdfbake;
  std::vector<Vec3d> points;
  for (size_t i = 0; i + 3 <= size; i += 3) {
    points.push_back(Vec3<uint8_t>{data[i], data[i + 1], data[i + 2]}.as<double>());
  }
  if (points.size() >= 3 && !has_outline(triangles_of(points), points.size())) std::abort();
  return 0;
}
