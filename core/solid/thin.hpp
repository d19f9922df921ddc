// Closed parts that are too thin to hold samples, such as wires and panes.
#pragma once

#include "core/solid/exposure.hpp"

namespace sdfbake {

// A triangle of a body that has air in front and solid behind.
struct Skin {
  uint32_t triangle;  // among the bodies'
  float area;         // of what shows, in voxels
  float depth;        // of the solid behind it; infinite from the sheets' thickness on
  bool is_slender;    // the far side runs beside it, as in a plate or a wire, but not a wedge
  std::vector<Polygon> pieces = {};  // what shows, if it is thin
};

inline bool is_thin(const Skin& skin) { return std::isfinite(skin.depth); }

Skin measure_skin(const Bodies& bodies, uint32_t triangle, const Section& section,
                  const std::vector<Polygon>& pieces, double thickness);

// A long triangle may be thick in its middle and still run out into a spike, as on a spire. This
// adds the spike's axis to `sheets`.
void add_spike_cores(const Bodies& bodies, const Section& section,
                     const std::vector<Polygon>& pieces, int32_t face, double thickness,
                     Remains& sheets);

// Adds the middle of each thin part to `sheets`, so that it grows to their thickness. The skins are
// in their triangles' order.
void add_thin_cores(Points points, const Groups& bodies, std::span<const Skin* const> skins,
                    double thickness, Surface& sheets);

}  // namespace sdfbake
