#include "core/preview/preview.hpp"

#include <fmt/core.h>

#include "core/preview/page.hpp"
#include "core/preview/sampler.hpp"
#include "core/preview/shade.hpp"
#include "core/preview/slice.hpp"
#include "core/support/scope.hpp"
#include "core/support/text.hpp"

namespace sdfbake {

Index3 crossing_of_slices(const SparseField& field, const PreviewOptions& options) {
  const Grid& grid = field.grid;
  if (!options.through_world || grid.box.empty()) return middle_of(field);
  const Vec3d index = (*options.through_world - grid.origin_world) * (1 / grid.voxel_size) + 0.5;
  const Box<double> box = grid.box.as<double>();
  return index_below(lesser(greater(index, box.low), box.high));
}

Picture draw_preview(const SparseField& field, const PreviewOptions& options) {
  const Grid& grid = field.grid;
  const int side = options.panel_pixels;
  const Index3 through = crossing_of_slices(field, options);

  ProgressCounter progress("drawing", 4);
  Picture picture = blank_page(side);
  draw_shaded(picture, captioned_panel(picture, 0, side, "surface"), field);
  for (int axis = 0; axis < 3; ++axis) {
    progress.add();
    const SlicePlane section = section_of(grid.box, axis, through);
    const Panel panel = captioned_panel(picture, 1 + axis, side, section.caption(grid));
    draw_slice(picture, panel, field, section);
    draw_ruler(picture, panel, section, grid);
  }

  const Palette palette(field);
  const std::string far_end = "+" + voxels_text(palette.outside_limit, 3);
  if (field.is_signed) {
    draw_legend(picture, fmt::format("inside  -{:.3g}", palette.inside_limit),
                far_end + "  outside", [&](double share) {
                  const double limit = share < 0.5 ? palette.inside_limit : palette.outside_limit;
                  return palette((2 * share - 1) * limit);
                });
  } else {
    draw_legend(picture, "distance  0", far_end,
                [&](double share) { return palette(share * palette.outside_limit); });
  }
  return picture;
}

}  // namespace sdfbake
