#include "core/preview/slice.hpp"

#include <fmt/core.h>

#include "core/preview/sampler.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr Colour kNearInside = {36, 104, 190};
constexpr Colour kFarInside = {186, 214, 242};
constexpr Colour kNearOutside = {238, 128, 44};
constexpr Colour kFarOutside = {254, 243, 226};

// The least of 1, 2 or 5 times a power of ten that is at least `least`.
double round_number(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

// In voxels: far enough apart to be told from each other.
double contour_step(const Palette& palette, const SlicePlane& section, int side) {
  const double widest = greater(palette.inside_limit, palette.outside_limit);
  return round_number(greater(widest / 24, 5 * section.span_voxels / side));
}

}  // namespace

Palette::Palette(const SparseField& field) {
  // With no band inside, the limit is usually the outside's, and far deeper than any sample.
  const float deepest = field.band.inside_voxels == kNoLimit ? -active_range(field).low : 0;
  const float inside = deepest > 0 ? lesser(deepest, field.inside_limit) : field.inside_limit;
  inside_limit = greater(inside / field.grid.voxel_size, 1e-9);
  outside_limit = greater(field.outside_limit / field.grid.voxel_size, 1e-9);
}

Colour Palette::operator()(double value) const {
  if (value < 0) return mix(kNearInside, kFarInside, std::sqrt(-value / inside_limit));
  return mix(kNearOutside, kFarOutside, std::sqrt(value / outside_limit));
}

Vec3d SlicePlane::at_subpixel(int x, int y, int side) const {
  const double subpixels = side * Picture::kSubpixels;
  Vec3d position = centre;
  position[across_axis()] += ((x + 0.5) / subpixels - 0.5) * span_voxels;
  position[up_axis()] -= ((y + 0.5) / subpixels - 0.5) * span_voxels;
  return position;
}

Point SlicePlane::point_of(Index3 index, Panel panel) const {
  const Vec3d share = (index.as<double>() - centre) * (1 / span_voxels);
  return {panel.left + (0.5 + share[across_axis()]) * panel.side,
          panel.top + (0.5 - share[up_axis()]) * panel.side};
}

std::string SlicePlane::caption(const Grid& grid) const {
  const double position = grid.position(index_below(centre))[normal_axis];
  // Digits enough to tell a plane from the next.
  const int digits = 2 + static_cast<int>(std::log10(1 + std::abs(position / grid.voxel_size)));
  const bool is_zero = std::abs(position) < 1e-6 * grid.voxel_size;
  return fmt::format("{} = {:.{}g}", "xyz"[normal_axis], is_zero ? 0 : position, digits);
}

SlicePlane section_of(IndexBox box, int axis, Index3 through) {
  if (box.empty()) box = {through, through};
  Vec3d centre = (box.low + box.high).as<double>() * 0.5;
  centre[axis] = static_cast<double>(through[axis]);
  return {axis, centre, static_cast<double>(largest(box.high - box.low)) + 1};
}

Index3 middle_of(const SparseField& field) {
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

void draw_slice(Picture& picture, Panel panel, const SparseField& field,
                const SlicePlane& section) {
  // The values at the subpixels, with a border to find contours at the edge; NaN beyond the box.
  constexpr int kBorder = 2;
  const int stride = panel.side * Picture::kSubpixels + 2 * kBorder;
  const Box<double> box = field.grid.box.as<double>();
  Buffer<double> values(stride * stride);
  parallel_for(stride, 1, [&](size_t row) {
    Sampler sampler(field);
    for (int x = 0; x < stride; ++x) {
      const Vec3d at =
          section.at_subpixel(x - kBorder, static_cast<int>(row) - kBorder, panel.side);
      values[row * stride + x] =
          box.grown(0.5).holds(at) ? sampler.between(lesser(greater(at, box.low), box.high)) : NAN;
    }
  });

  const Palette palette(field);
  const double step = contour_step(palette, section, panel.side);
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
    if (std::isnan(*here)) return kBackdrop;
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

void draw_ruler(Picture& picture, Panel panel, const SlicePlane& section, const Grid& grid) {
  const double span_world = section.span_voxels * grid.voxel_size;
  const double length_world = round_number(span_world / 10);
  const double left = panel.left + 1;
  const double right = left + length_world / span_world * panel.side;
  const double y = panel.top + panel.side + 16.5;
  picture.stroke({{left, y - 6}, {left, y}, {right, y}, {right, y - 6}}, 1.4, kInk);
  picture.write({right + 9, y + 2}, 0, fmt::format("{:g}", length_world));

  const Point corner = {panel.left + 10.5, panel.top + panel.side - 10.5};
  picture.stroke({{corner.x, corner.y - 20}, corner, {corner.x + 20, corner.y}}, 1, kInk);
  picture.write({corner.x + 25, corner.y + 4}, 0, std::string(1, "xyz"[section.across_axis()]));
  picture.write({corner.x, corner.y - 28}, 0.5, std::string(1, "xyz"[section.up_axis()]));
}

}  // namespace sdfbake
