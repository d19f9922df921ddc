// The picture that preview draws.
#pragma once

#include <optional>

#include "core/field/field.hpp"
#include "core/preview/canvas.hpp"

namespace sdfbake {

struct PreviewOptions {
  int panel_pixels = 400;
  std::optional<Vec3d> through_world;  // where the slices cross; by default near the middle
};

// The sample that the slices pass through.
Index3 crossing_of_slices(const SparseField& field, const PreviewOptions& options);

// A slice across each axis and a shaded view, above a scale of the colours.
Picture draw_preview(const SparseField& field, const PreviewOptions& options);

}  // namespace sdfbake
