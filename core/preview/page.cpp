#include "core/preview/page.hpp"

namespace sdfbake {
namespace {

constexpr int kMargin = 16;
constexpr int kCaptionHeight = 34;
constexpr int kLegendHeight = 72;

}  // namespace

Picture blank_page(int side) {
  return {4 * side + 5 * kMargin, kCaptionHeight + side + kLegendHeight};
}

Panel captioned_panel(Picture& picture, int number, int side, const std::string& caption) {
  const Panel panel = {kMargin + number * (side + kMargin), kCaptionHeight, side};
  picture.write({panel.left + 1.0, kCaptionHeight - 10.0}, 0, caption);
  return panel;
}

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

}  // namespace sdfbake
