#include "core/preview/preview.hpp"

#include <fmt/core.h>

#include "core/parallel.hpp"
#include "core/preview/sampler.hpp"
#include "core/preview/shade.hpp"
#include "core/text.hpp"

namespace sdfbake {
namespace {

constexpr int kMargin = 16;
constexpr int kCaptionHeight = 34;
constexpr int kLegendHeight = 72;

constexpr Colour kBeyondBox = {244, 245, 247};
constexpr Colour kNearInside = {36, 104, 190};
constexpr Colour kFarInside = {186, 214, 242};
constexpr Colour kNearOutside = {238, 128, 44};
constexpr Colour kFarOutside = {254, 243, 226};
constexpr Colour kRing = {0, 170, 120};
constexpr Colour kSmallError = {252, 205, 190};
constexpr Colour kLargeError = {170, 10, 50};

// Four panels in a row, with room for captions above and a legend below.
Picture sheet(int side) { return {4 * side + 5 * kMargin, kCaptionHeight + side + kLegendHeight}; }

Panel captioned_panel(Picture& picture, int number, int side, const std::string& caption) {
  const Panel panel = {kMargin + number * (side + kMargin), kCaptionHeight, side};
  picture.write({panel.left + 1.0, kCaptionHeight - 10.0}, 0, caption);
  return panel;
}

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
double round_number(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// The colours of distances, which are in voxels.
struct Palette {
  double inside_limit, outside_limit;

  explicit Palette(const Field& field) {
    // With no band inside, the limit is usually the outside's, and far deeper than any sample.
    const float deepest = field.band.inside_voxels == kNoLimit ? -active_range(field).low : 0;
    const float inside = deepest > 0 ? lesser(deepest, field.inside_limit) : field.inside_limit;
    inside_limit = greater(inside / field.grid.voxel_size, 1e-9);
    outside_limit = greater(field.outside_limit / field.grid.voxel_size, 1e-9);
  }

  Colour operator()(double value) const {
    if (value < 0) return mix(kNearInside, kFarInside, std::sqrt(-value / inside_limit));
    return mix(kNearOutside, kFarOutside, std::sqrt(value / outside_limit));
  }
};

// A square in a plane of samples.
struct Window {
  int normal_axis;
  Vec3d centre;  // an index
  double span_voxels;

  int across_axis() const { return normal_axis == 0 ? 2 : 0; }
  int up_axis() const { return normal_axis == 1 ? 2 : 1; }

  Vec3d at_subpixel(int x, int y, int side) const {
    const double subpixels = side * Picture::kSubpixels;
    Vec3d position = centre;
    position[across_axis()] += ((x + 0.5) / subpixels - 0.5) * span_voxels;
    position[up_axis()] -= ((y + 0.5) / subpixels - 0.5) * span_voxels;
    return position;
  }
  Point point_of(Index3 index, Panel panel) const {
    const Vec3d share = (index.as<double>() - centre) * (1 / span_voxels);
    return {panel.left + (0.5 + share[across_axis()]) * panel.side,
            panel.top + (0.5 - share[up_axis()]) * panel.side};
  }
  std::string caption(const Grid& grid) const {
    const double position = grid.position(index_below(centre))[normal_axis];
    // Digits enough to tell a plane from the next.
    const int digits = 2 + static_cast<int>(std::log10(1 + std::abs(position / grid.voxel_size)));
    const bool is_zero = std::abs(position) < 1e-6 * grid.voxel_size;
    return fmt::format("{} = {:.{}g}", "xyz"[normal_axis], is_zero ? 0 : position, digits);
  }
};

// All of the box, in the plane through a sample.
Window window_on(IndexBox box, int axis, Index3 through) {
  if (box.empty()) box = {through, through};
  Vec3d centre = (box.low + box.high).as<double>() * 0.5;
  centre[axis] = static_cast<double>(through[axis]);
  return {axis, centre, static_cast<double>(largest(box.high - box.low)) + 1};
}

// The box's middle, moved to the nearest brick along each axis where it would meet none.
Index3 middle_of(const Field& field) {
  const IndexBox box = field.grid.box;
  if (box.empty()) return {0, 0, 0};
  const Index3 middle = index_below((box.low + box.high).as<double>() * 0.5);
  Index3 best = middle;
  Index3 gap = {INT64_MAX, INT64_MAX, INT64_MAX};
  for (const Block& block : field.blocks) {
    block.stored.for_each([&](int number) {
      const Index3 first = block.first + brick_offset(number).as<int64_t>();
      for (int axis = 0; axis < 3; ++axis) {
        const int64_t centre = clamped(first[axis] + kBrickSide / 2, box.low[axis], box.high[axis]);
        if (std::abs(centre - middle[axis]) >= gap[axis]) continue;
        gap[axis] = std::abs(centre - middle[axis]);
        best[axis] = gap[axis] <= kBrickSide / 2 ? middle[axis] : centre;
      }
    });
  }
  return best;
}

// In voxels: far enough apart to be told from each other.
double contour_step(const Palette& palette, const Window& window, int side) {
  const double widest = greater(palette.inside_limit, palette.outside_limit);
  return round_number(greater(widest / 24, 5 * window.span_voxels / side));
}

void draw_slice(Picture& picture, Panel panel, const Field& field, const Window& window) {
  // The values at the subpixels, with a border to find contours at the edge; NaN beyond the box.
  constexpr int kBorder = 2;
  const int stride = panel.side * Picture::kSubpixels + 2 * kBorder;
  const Box<double> box = field.grid.box.as<double>();
  Buffer<double> values(stride * stride);
  parallel_for(stride, 1, [&](size_t row) {
    Sampler sampler(field);
    for (int x = 0; x < stride; ++x) {
      const Vec3d at = window.at_subpixel(x - kBorder, static_cast<int>(row) - kBorder, panel.side);
      values[row * stride + x] =
          box.grown(0.5).holds(at) ? sampler.between(lesser(greater(at, box.low), box.high)) : NAN;
    }
  });

  const Palette palette(field);
  const double step = contour_step(palette, window, panel.side);
  // The band's edge is a contour too, drawn a little short of it, where the values are smooth.
  const auto level = [&](double value) {
    const double limit = value < 0 ? palette.inside_limit : palette.outside_limit;
    const bool has_edge =
        (value < 0 ? field.band.inside_voxels : field.band.outside_voxels) != kNoLimit;
    return has_edge && std::abs(value) > limit - lesser(0.25, limit / 10)
               ? -1
               : std::floor(std::abs(value) / step);
  };
  picture.fill(panel, [&](int x, int y) {
    const double* here = &values[(y + kBorder) * stride + x + kBorder];
    if (std::isnan(*here)) return kBeyondBox;
    bool on_contour = false;
    for (const int toward : {1, -1, stride, -stride}) {
      if (!std::isnan(here[2 * toward]) && (here[2 * toward] < 0) != (*here < 0)) return kInk;
      on_contour |= !std::isnan(here[toward]) && level(here[toward]) != level(*here);
    }
    const Colour colour = palette(*here);
    return on_contour ? mix(colour, *here < 0 ? Colour{16, 52, 110} : Colour{150, 70, 10}, 0.45)
                      : colour;
  });
}

// A bar of a round length in mesh units, below the panel, and the names of the panel's axes.
void draw_ruler(Picture& picture, Panel panel, const Window& window, const Grid& grid) {
  const double span_world = window.span_voxels * grid.voxel_size;
  const double length_world = round_number(span_world / 10);
  const double left = panel.left + 1;
  const double right = left + length_world / span_world * panel.side;
  const double y = panel.top + panel.side + 16.5;
  picture.stroke({{left, y - 6}, {left, y}, {right, y}, {right, y - 6}}, 1.4, kInk);
  picture.write({right + 9, y + 2}, 0, fmt::format("{:g}", length_world));

  const Point corner = {panel.left + 10.5, panel.top + panel.side - 10.5};
  picture.stroke({{corner.x, corner.y - 20}, corner, {corner.x + 20, corner.y}}, 1, kInk);
  picture.write({corner.x + 25, corner.y + 4}, 0, std::string(1, "xyz"[window.across_axis()]));
  picture.write({corner.x, corner.y - 28}, 0.5, std::string(1, "xyz"[window.up_axis()]));
}

// A strip of the colours from share 0 to 1, in the middle of the picture's foot, between two texts.
void draw_legend(Picture& picture, const std::string& low, const std::string& high,
                 const std::function<Colour(double)>& colour_at) {
  const int width = picture.width() / 5;
  const int left = (picture.width() - width) / 2;
  const int top = picture.height() - 30;
  for (int x = 0; x < width; ++x) {
    for (int y = 0; y < 14; ++y) picture.blend(left + x, top + y, colour_at((x + 0.5) / width), 1);
  }
  picture.write({left - 12.0, top + 12.0}, 1, low);
  picture.write({left + width + 12.0, top + 12.0}, 0, high);
}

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

Picture draw_preview(const Field& field, const PreviewOptions& options) {
  const Grid& grid = field.grid;
  const int side = options.panel_pixels;
  Index3 through = middle_of(field);
  if (options.through_world && !grid.box.empty()) {
    const Vec3d index = (*options.through_world - grid.origin_world) * (1 / grid.voxel_size) + 0.5;
    const Box<double> box = grid.box.as<double>();
    through = index_below(lesser(greater(index, box.low), box.high));
  }

  Picture picture = sheet(side);
  draw_shaded(picture, captioned_panel(picture, 0, side, "surface"), field);
  for (int axis = 0; axis < 3; ++axis) {
    const Window window = window_on(grid.box, axis, through);
    const Panel panel = captioned_panel(picture, 1 + axis, side, window.caption(grid));
    draw_slice(picture, panel, field, window);
    draw_ruler(picture, panel, window, grid);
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

Picture draw_difference(const Field& a, const Field& b, const DiffOptions& options,
                        const Difference& difference) {
  constexpr int kSide = 400;
  constexpr double kCloseUpVoxels = 33;
  const Index3 offset = *difference.offset;
  const std::optional<SamplePair>& worst = difference.samples.worst;
  const Index3 spot = worst ? worst->index : middle_of(a);
  IndexBox box = a.grid.box.with(spot);
  if (!b.grid.box.empty())
    box = box.with(IndexBox{b.grid.box.low - offset, b.grid.box.high - offset});
  const Window whole = window_on(box, 2, spot);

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
      return mix(kBeyondBox, kInk, ours < 0 ? 0.12 : 0);
    }
    return mix(kSmallError, kLargeError, error / a.grid.voxel_size / greater(largest_error, 1e-30));
  };

  Picture picture = sheet(kSide);
  const auto add_panel = [&](int number, const char* name, const Window& window, auto draw) {
    const Panel panel = captioned_panel(picture, number, kSide,
                                        fmt::format("{}  {}", name, window.caption(a.grid)));
    draw(panel, window);
    draw_ruler(picture, panel, window, a.grid);
    if (worst) draw_ring(picture, window.point_of(spot, panel));
  };
  const auto draw_errors = [&](Panel panel, const Window& window) {
    picture.fill(panel,
                 [&](int x, int y) { return error_colour(window.at_subpixel(x, y, kSide)); });
  };
  add_panel(0, "first", whole,
            [&](Panel panel, Window window) { draw_slice(picture, panel, a, window); });
  add_panel(1, "second", whole, [&](Panel panel, Window window) {
    window.centre = window.centre + offset.as<double>();
    draw_slice(picture, panel, b, window);
  });
  add_panel(2, "difference", whole, draw_errors);
  add_panel(3, "close-up", {2, spot.as<double>(), kCloseUpVoxels}, draw_errors);
  draw_legend(picture, "difference  0", voxels_text(largest_error, 3),
              [](double share) { return mix(kSmallError, kLargeError, share); });
  return picture;
}

}  // namespace sdfbake
