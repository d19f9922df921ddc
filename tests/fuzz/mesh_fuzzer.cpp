// Any bytes, named SDFBAKE_FUZZ_FILE, give either a sound mesh or an Error that names the file.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "io/mesh/read_mesh.hpp"

namespace {

using namespace sdfbake;

bool is_sound(const Mesh& mesh) {
  const auto finite = [](Vec3d p) {
    return std::isfinite(p.x) && std::isfinite(p.y) && std::isfinite(p.z);
  };
  const auto in_range = [&](Triangle t) { return std::max({t.a, t.b, t.c}) < mesh.points.size(); };
  return !mesh.triangles.empty() && std::all_of(mesh.points.begin(), mesh.points.end(), finite) &&
         std::all_of(mesh.triangles.begin(), mesh.triangles.end(), in_range) &&
         (mesh.faces.empty() || mesh.faces.size() == mesh.triangles.size()) &&
         std::is_sorted(mesh.faces.begin(), mesh.faces.end());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  constexpr uint64_t kMemoryBytes = 8 << 20;
  try {
    Warnings warnings;
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (!is_sound(parse_mesh(bytes, SDFBAKE_FUZZ_FILE, warnings, kMemoryBytes))) std::abort();
  } catch (const Error& error) {
    if (error.place().file != SDFBAKE_FUZZ_FILE || error.remedy().empty()) std::abort();
  }
  return 0;
}
