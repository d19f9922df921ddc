// A plane through a field, in colours and contour lines.
#pragma once

#include <string>

#include "core/field/field.hpp"
#include "core/preview/canvas.hpp"

namespace sdfbake {

// The colours of distances, which are in voxels.
struct Palette {
  double inside_limit, outside_limit;

  explicit Palette(const SparseField& field);
  Colour operator()(double value) const;
};

// A square in a plane of samples.
struct SlicePlane {
  int normal_axis;
  Vec3d centre;  // an index
  double span_voxels;

  int across_axis() const { return normal_axis == 0 ? 2 : 0; }
  int up_axis() const { return normal_axis == 1 ? 2 : 1; }
  Vec3d at_subpixel(int x, int y, int side) const;
  Point point_of(Index3 index, Panel panel) const;
  // Such as "z = 0.25".
  std::string caption(const Grid& grid) const;
};

// All of the box, in the plane through a sample.
SlicePlane section_of(IndexBox box, int axis, Index3 through);

// The box's middle, moved to the nearest brick along each axis where it would meet none.
Index3 middle_of(const SparseField& field);

void draw_slice(Picture& picture, Panel panel, const SparseField& field, const SlicePlane& section);

// A bar of a round length in mesh units, below the panel, and the names of the panel's axes.
void draw_ruler(Picture& picture, Panel panel, const SlicePlane& section, const Grid& grid);

}  // namespace sdfbake
