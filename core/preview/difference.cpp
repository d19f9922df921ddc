#include "core/preview/difference.hpp"

#include <fmt/core.h>

#include "core/preview/page.hpp"
#include "core/preview/sampler.hpp"
#include "core/preview/slice.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

constexpr Colour kRing = {0, 170, 120};
constexpr Colour kSmallError = {252, 205, 190};
constexpr Colour kLargeError = {170, 10, 50};

void draw_ring(Picture& picture, Point centre) {
  constexpr int kSegments = 24;
  constexpr double kRadius = 13;
  std::vector<Point> points;
  for (int i = 0; i <= kSegments; ++i) {
    const double angle = 2 * M_PI * i / kSegments;
    points.push_back({centre.x + kRadius * std::cos(angle), centre.y + kRadius * std::sin(angle)});
  }
  picture.stroke(points, 2, kRing);
}

}  // namespace

Picture draw_difference(const SparseField& a, const SparseField& b, const DiffOptions& options,
                        const Difference& difference) {
  constexpr int kSide = 400;
  constexpr double kCloseUpVoxels = 33;
  const Index3 offset = *difference.offset;
  const std::optional<SamplePair>& worst = difference.samples.worst;
  const Index3 spot = worst ? worst->index : middle_of(a);
  IndexBox box = a.grid.box.with(spot);
  if (!b.grid.box.empty())
    box = box.with(IndexBox{b.grid.box.low - offset, b.grid.box.high - offset});
  const SlicePlane whole = section_of(box, 2, spot);

  const ValueRange range = compared_range(a, b, options);
  const double largest_error = difference.samples.max_error_voxels;
  const auto error_colour = [&](Vec3d position) {
    const Index3 index = index_below(position + 0.5);
    const float ours = value_at(a, index);
    const float theirs = value_at(b, index + offset);
    if (!std::isfinite(ours) || !std::isfinite(theirs)) return kInk;
    const double error = std::abs(double{clamped(ours, range.low, range.high)} -
                                  clamped(theirs, range.low, range.high));
    const bool a_inactive = ours == -a.inside_limit || ours == a.outside_limit;
    const bool b_inactive = theirs == -b.inside_limit || theirs == b.outside_limit;
    if (error == 0 || (a_inactive && b_inactive && (ours < 0) == (theirs < 0))) {
      return mix(kBackdrop, kInk, ours < 0 ? 0.12 : 0);
    }
    return mix(kSmallError, kLargeError, error / a.grid.voxel_size / greater(largest_error, 1e-30));
  };

  Picture picture = blank_page(kSide);
  const auto add_panel = [&](int number, const char* name, const SlicePlane& section, auto draw) {
    const Panel panel = captioned_panel(picture, number, kSide,
                                        fmt::format("{}  {}", name, section.caption(a.grid)));
    draw(panel, section);
    draw_ruler(picture, panel, section, a.grid);
    if (worst) draw_ring(picture, section.point_of(spot, panel));
  };
  const auto draw_errors = [&](Panel panel, const SlicePlane& section) {
    picture.fill(panel,
                 [&](int x, int y) { return error_colour(section.at_subpixel(x, y, kSide)); });
  };
  add_panel(0, "first", whole,
            [&](Panel panel, SlicePlane section) { draw_slice(picture, panel, a, section); });
  add_panel(1, "second", whole, [&](Panel panel, SlicePlane section) {
    section.centre = section.centre + offset.as<double>();
    draw_slice(picture, panel, b, section);
  });
  add_panel(2, "difference", whole, draw_errors);
  add_panel(3, "close-up", {2, spot.as<double>(), kCloseUpVoxels}, draw_errors);
  draw_legend(picture, "difference  0", voxels_text(largest_error, 3),
              [](double share) { return mix(kSmallError, kLargeError, share); });
  return picture;
}

}  // namespace sdfbake
