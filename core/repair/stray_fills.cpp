#include "core/repair/stray_fills.hpp"

#include <optional>

#include "core/repair/cut.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// For each fill, the facets that stay, unless all do.
std::vector<std::optional<std::vector<Facet>>> trim_fills(const Surface& surface, Triangles fills) {
  const WindingProbe probe(surface.points, surface.closed, &surface.caps, &surface.shortcut);
  const Cutter cutter(surface.points, surface.triangles);
  std::vector<std::optional<std::vector<Facet>>> trimmed(fills.size());
  parallel_for(fills.size(), 16, [&](size_t i) {
    std::vector<Facet> facets = cutter.cut(corners_of(surface.points.data(), fills[i]));
    const size_t strays = std::erase_if(facets, [&](const Facet& facet) {
      return !probe.holds(facet.probe(1)) && !probe.holds(facet.probe(-1));
    });
    if (strays > 0) trimmed[i] = std::move(facets);
  });
  return trimmed;
}

}  // namespace

void drop_stray_fills(Surface& surface, size_t first_fill) {
  const Buffer<Triangle> fills(surface.triangles.begin() + static_cast<ptrdiff_t>(first_fill),
                               surface.triangles.end());
  const auto trimmed = trim_fills(surface, fills);
  surface.triangles.resize(first_fill);
  for (size_t i = 0; i < fills.size(); ++i) {
    if (!trimmed[i]) {
      surface.triangles.push_back(fills[i]);
      continue;
    }
    for (const Facet& facet : *trimmed[i]) {
      const auto first = static_cast<uint32_t>(surface.points.size());
      surface.points.insert(surface.points.end(), facet.corners.begin(), facet.corners.end());
      for (uint32_t k = 2; k < facet.corners.size(); ++k) {
        surface.triangles.push_back({first, first + k - 1, first + k});
      }
    }
  }
  surface.measured = static_cast<uint32_t>(surface.triangles.size());
  surface.faces.resize(surface.measured, kCapFace);
  for (size_t i = 0; i < fills.size(); ++i) {
    if (trimmed[i]) surface.triangles.push_back(fills[i]);
  }
  surface.faces.resize(surface.triangles.size(), kNoFace);
}

}  // namespace sdfbake
