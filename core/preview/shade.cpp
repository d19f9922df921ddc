#include "core/preview/shade.hpp"

#include <optional>

#include "core/preview/sampler.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr Colour kShadow = {22, 48, 96};
constexpr Colour kLit = {150, 196, 240};

Vec3d unit(Vec3d v) { return v * (1 / length(v)); }

// The stretch of a ray that lies in a box.
struct Stretch {
  double enter = -INFINITY, leave = INFINITY;
  int enter_axis = 0;
};

class ShadedView {
 public:
  explicit ShadedView(const SparseField& field)
      : field_(field),
        box_(field.grid.box.as<double>()),
        level_(has_inside(field) ? 0 : 0.6),
        toward_eye_(unit({0.55, 0.42, 1})),
        right_(unit(cross(Vec3d{0, 1, 0}, toward_eye_))),
        up_(cross(toward_eye_, right_)) {
    frame();
  }

  // `across` and `down` run from 0 to 1 over the panel.
  Colour shade(double across, double down) const {
    const Vec3d origin = centre_ + (right_ * (across - 0.5) + up_ * (0.5 - down)) * span_;
    const std::optional<Vec3d> normal = trace(origin);
    if (!normal) return kBackdrop;
    const Vec3d key = unit(up_ * 0.75 - right_ * 0.55 + toward_eye_ * 0.7);
    const double diffuse = greater(dot(*normal, key), 0.0);
    const double sky = 0.5 + 0.5 * normal->y;
    const double rim = greater(dot(*normal, unit(right_ - toward_eye_ * 0.2)), 0.0);
    const double gloss = std::pow(greater(dot(*normal, unit(key + toward_eye_)), 0.0), 50);
    return mix(mix(kShadow, kLit, 0.74 * diffuse + 0.24 * sky + 0.3 * rim * rim), kPaper,
               0.45 * gloss);
  }

 private:
  // Fits the view around the bricks that the surface passes through.
  void frame() {
    Box<double> seen = Box<double>::none();
    const auto add = [&](IndexBox cell) {
      cell = cell.within(field_.grid.box);
      for (int corner = 0; corner < 8 && !cell.empty(); ++corner) {
        const Index3 index = {((corner & 4) != 0 ? cell.high : cell.low).x,
                              ((corner & 2) != 0 ? cell.high : cell.low).y,
                              ((corner & 1) != 0 ? cell.high : cell.low).z};
        const Vec3d point = index.as<double>() - box_.low;
        seen = seen.with(Vec3d{dot(point, right_), dot(point, up_), 0});
      }
    };
    for (const Block& block : field_.blocks) {
      const Brick* brick = field_.bricks_of(block).data();
      block.stored.for_each([&](int number) {
        if (!(brick++)->inside.none() || level_ > 0) {
          add(cell_at(block.first + brick_offset(number).as<int64_t>(), kBrickSide));
        }
      });
    }
    if (seen.empty()) add(field_.grid.box);
    const Vec3d middle = (seen.low + seen.high) * 0.5;
    centre_ = box_.low + right_ * middle.x + up_ * middle.y;
    span_ = 1.04 * largest(seen.high - seen.low) + 1;
  }

  // Rays run against `toward_eye_`, so they enter a box at its high sides.
  Stretch stretch_in(const Box<double>& box, Vec3d origin) const {
    Stretch stretch;
    for (int axis = 0; axis < 3; ++axis) {
      const double enter = (origin[axis] - box.high[axis]) / toward_eye_[axis];
      if (enter > stretch.enter) stretch = {enter, stretch.leave, axis};
      stretch.leave = lesser(stretch.leave, (origin[axis] - box.low[axis]) / toward_eye_[axis]);
    }
    return stretch;
  }

  Vec3d normal_at(Sampler& sampler, Vec3d position) const {
    Vec3d gradient = {};
    for (int axis = 0; axis < 3; ++axis) {
      Vec3d step = {};
      step[axis] = 0.75;
      gradient[axis] = sampler.between(position + step) - sampler.between(position - step);
    }
    return length(gradient) > 0 ? unit(gradient) : toward_eye_;
  }

  // The surface's normal where the ray first meets it.
  std::optional<Vec3d> trace(Vec3d origin) const {
    constexpr int kMostSteps = 4000;
    constexpr double kShortestStep = 0.3;
    Sampler sampler(field_);
    const Stretch stretch = stretch_in(box_, origin);
    double distance = stretch.enter + 1e-3;
    for (int step = 0; step < kMostSteps && distance < stretch.leave; ++step) {
      const Vec3d position = origin - toward_eye_ * distance;
      const Index3 index = index_below(position);
      if (const BrickView view = sampler.brick(index); view.brick == nullptr && !view.inside) {
        const int side = sampler.block(index).block == nullptr ? kBlockSide : kBrickSide;
        const Vec3d low = cell_start(index, side).as<double>();
        distance = stretch_in({low, low + side}, origin).leave + 0.01;
        continue;
      }
      const double clearance = sampler.between(position) - level_;
      if (clearance < 0 && step == 0) {  // the box cuts the solid here
        Vec3d normal = {};
        normal[stretch.enter_axis] = 1;
        return normal;
      }
      if (clearance < 0)
        return normal_at(sampler, position - toward_eye_ * greater(clearance, -1.0));
      distance += greater(0.9 * clearance, kShortestStep);
    }
    return {};
  }

  const SparseField& field_;
  Box<double> box_;
  double level_;  // of the surface, in voxels
  Vec3d toward_eye_, right_, up_;
  Vec3d centre_ = {};
  double span_ = 1;
};

}  // namespace

void draw_shaded(Picture& picture, Panel panel, const SparseField& field) {
  if (field.grid.box.empty()) return;
  const ShadedView view(field);
  // Rays are costly, so they go through the pixels' corners, and only at edges through subpixels.
  const int corners = panel.side + 1;
  Buffer<Colour> colours(corners * corners);
  parallel_for(colours.size(), 256, [&](size_t i) {
    const size_t row = i / corners;
    colours[i] = view.shade(static_cast<double>(i % corners) / panel.side,
                            static_cast<double>(row) / panel.side);
  });
  picture.fill(panel, [&](int x, int y) {
    const Colour* corner = &colours[y / Picture::kSubpixels * corners + x / Picture::kSubpixels];
    Box<float> spread = Box<float>::none();
    for (const int step : {0, 1, corners, corners + 1}) spread = spread.with(corner[step]);
    constexpr float kEdgeContrast = 20;
    if (largest(spread.high - spread.low) < kEdgeContrast) return (spread.low + spread.high) * 0.5F;
    const double subpixels = panel.side * Picture::kSubpixels;
    return view.shade((x + 0.5) / subpixels, (y + 0.5) / subpixels);
  });
}

}  // namespace sdfbake
