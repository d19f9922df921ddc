// Pixels, smooth lines and lettering.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "core/geometry/vector.hpp"
#include "core/support/buffer.hpp"

namespace sdfbake {

// Red, green and blue in sRGB, from 0 to 255.
using Colour = Vec3f;

constexpr Colour kPaper = {255, 255, 255};
constexpr Colour kBackdrop = {244, 245, 247};
constexpr Colour kInk = {40, 44, 52};

inline Colour mix(Colour from, Colour to, double share) {
  return from + (to - from) * static_cast<float>(clamped(share, 0.0, 1.0));
}

// In pixels, from the top left corner.
struct Point {
  double x, y;
};

// A square part of a picture.
struct Panel {
  int left, top, side;
};

class Picture {
 public:
  static constexpr int kSubpixels = 3;  // along each side of a pixel

  Picture(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }
  // Row by row from the top.
  const Buffer<Vec3<uint8_t>>& pixels() const { return pixels_; }

  // Colours each pixel with the mean of shade(x, y) over its subpixels, on all threads.
  void fill(Panel panel, const std::function<Colour(int, int)>& shade);
  void blend(int x, int y, Colour colour, double cover);

  // Straight lines through the points.
  void stroke(const std::vector<Point>& points, double width, Colour colour);

  // `at` is on the baseline; `align` is 0 for the text's left end, 0.5 its middle and 1 its right
  // end.
  void write(Point at, double align, std::string_view text, Colour colour = kInk);

 private:
  int width_, height_;
  Buffer<Vec3<uint8_t>> pixels_;
};

}  // namespace sdfbake
