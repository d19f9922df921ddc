// Pictures of fields, for people.
#pragma once

#include <optional>

#include "core/diff.hpp"
#include "core/field.hpp"
#include "core/preview/canvas.hpp"

namespace sdfbake {

struct PreviewOptions {
  int panel_pixels = 400;
  std::optional<Vec3d> through_world;  // where the slices cross; by default near the middle
};

// A slice across each axis and a shaded view, above a scale of the colours.
Picture draw_preview(const Field& field, const PreviewOptions& options);

// Both fields and their difference in the slice with the worst sample, and a close-up of that.
// The grids must line up.
Picture draw_difference(const Field& a, const Field& b, const DiffOptions& options,
                        const Difference& difference);

}  // namespace sdfbake
