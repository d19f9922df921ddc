#include "core/preview/canvas.hpp"

#include <algorithm>

#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// Strokes, parted by blanks, on a grid 4 wide whose baseline is at 2. A point is two digits, x
// then y; one after a tilde pulls a curve towards itself.
struct Glyph {
  char letter;
  std::string_view strokes;
};
constexpr Glyph kGlyphs[] = {
    {'0', "29~4946~4222~0206~0929"},
    {'1', "182922 1232"},
    {'2', "07~0929~4947~4635~030242"},
    {'3', "08~1929~4947~4626~4644~4222~1203"},
    {'4', "32390444"},
    {'5', "49090626~4644~4222~1203"},
    {'6', "39~0904~0222~4244~4626~0604"},
    {'7', "094912"},
    {'8', "26~0607~0929~4947~4626~0604~0222~4244~4626"},
    {'9', "12~4247~4929~0907~0525~4547"},
    {'.', "2222"},
    {'-', "0545"},
    {'+', "0545 2327"},
    {'=', "0444 0646"},
    {'a', "1727~474542 4525~0504~0222~3243"},
    {'b', "0902 05~0727~474544~4222~0204"},
    {'c', "4727~070504~022242"},
    {'d', "4942 45~4727~070504~0222~4244"},
    {'e', "054545~4727~070504~022242"},
    {'f', "49~292722 0747"},
    {'h', "0902 05~0727~474542"},
    {'i', "172722 2929"},
    {'l', "192923~2232"},
    {'m', "0702 06~0717~272622 26~2737~474642"},
    {'n', "0702 05~0727~474542"},
    {'o', "27~474544~4222~020405~0727"},
    {'p', "0700 05~0727~474544~4222~0204"},
    {'r', "1712 15~173747"},
    {'s', "4727~0706~0525~4544~422202"},
    {'t', "1914~123242 0737"},
    {'u', "0704~0222~4244 4742"},
    {'v', "072247"},
    {'x', "0742 4702"},
    {'y', "0722 4722~1000"},
    {'z', "07470242"},
};
constexpr double kUnitPixels = 1.6;
constexpr double kAdvancePixels = 6 * kUnitPixels;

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

std::vector<Point> points_of(std::string_view stroke, Point at) {
  const auto take = [&] {
    const Point point = {at.x + (stroke[0] - '0') * kUnitPixels,
                         at.y - (stroke[1] - '2') * kUnitPixels};
    stroke.remove_prefix(2);
    return point;
  };
  std::vector<Point> points;
  while (!stroke.empty()) {
    if (stroke[0] != '~') {
      points.push_back(take());
      continue;
    }
    stroke.remove_prefix(1);
    const Point start = points.back();
    const Point pull = take();
    const Point end = take();
    for (const double share : {0.25, 0.5, 0.75, 1.0}) {
      points.push_back(between(between(start, pull, share), between(pull, end, share), share));
    }
  }
  return points;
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

void Picture::write(Point at, double align, std::string_view text) {
  at.x -= align * (static_cast<double>(text.size()) * kAdvancePixels - 2 * kUnitPixels);
  for (const char letter : text) {
    const Glyph* glyph = std::ranges::find(kGlyphs, letter, &Glyph::letter);
    std::string_view rest = glyph != std::end(kGlyphs) ? glyph->strokes : "";
    while (!rest.empty()) {
      const std::string_view first = rest.substr(0, rest.find(' '));
      const bool is_dot = first.substr(0, 2) == first.substr(2);
      stroke(points_of(first, at), is_dot ? 2.2 : 1.4, kInk);
      rest.remove_prefix(std::min(first.size() + 1, rest.size()));
    }
    at.x += kAdvancePixels;
  }
}

}  // namespace sdfbake
