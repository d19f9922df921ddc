#include "core/preview/canvas.hpp"

#include <algorithm>

#include "core/preview/font.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

Point between(Point a, Point b, double share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

double distance_to_segment(Point point, Point a, Point b) {
  const Point along = {b.x - a.x, b.y - a.y};
  const double squared = greater(along.x * along.x + along.y * along.y, 1e-12);
  const double share = ((point.x - a.x) * along.x + (point.y - a.y) * along.y) / squared;
  const Point nearest = between(a, b, clamped(share, 0.0, 1.0));
  return length(Vec3d{point.x - nearest.x, point.y - nearest.y, 0});
}

}  // namespace

Picture::Picture(int width, int height)
    : width_(width), height_(height), pixels_(width * height, kPaper.as<uint8_t>()) {}

void Picture::blend(int x, int y, Colour colour, double cover) {
  if (x < 0 || y < 0 || x >= width_ || y >= height_) return;
  Vec3<uint8_t>& pixel = pixels_[y * width_ + x];
  pixel = lesser(mix(pixel.as<float>(), colour, cover) + 0.5F, kPaper).as<uint8_t>();
}

void Picture::fill(Panel panel, const std::function<Colour(int, int)>& shade) {
  parallel_for(panel.side, 1, [&](size_t row) {
    const auto y = static_cast<int>(row);
    for (int x = 0; x < panel.side; ++x) {
      Colour sum = {};
      for (int n = 0; n < kSubpixels * kSubpixels; ++n) {
        sum = sum + shade(x * kSubpixels + n % kSubpixels, y * kSubpixels + n / kSubpixels);
      }
      blend(panel.left + x, panel.top + y, sum * (1.0F / (kSubpixels * kSubpixels)), 1);
    }
  });
}

void Picture::stroke(const std::vector<Point>& points, double width, Colour colour) {
  Box<double> around = Box<double>::none();
  for (const Point point : points) around = around.with(Vec3d{point.x, point.y, 0});
  const Box<int> reach = around.grown(width + 1).as<int>();
  for (int y = reach.low.y; y <= reach.high.y; ++y) {
    for (int x = reach.low.x; x <= reach.high.x; ++x) {
      double distance = INFINITY;
      for (size_t i = 1; i < points.size(); ++i) {
        distance =
            lesser(distance, distance_to_segment({x + 0.5, y + 0.5}, points[i - 1], points[i]));
      }
      blend(x, y, colour, width / 2 + 0.5 - distance);
    }
  }
}

void Picture::write(Point at, double align, std::string_view text, Colour colour) {
  paint_text(at.x - align * text_width_pixels(text), at.y, text,
             [&](int x, int y, double cover) { blend(x, y, colour, cover); });
}

}  // namespace sdfbake
