// The page that preview and diff both draw on: four panels in a row, with captions and a legend.
#pragma once

#include <functional>
#include <string>

#include "core/preview/canvas.hpp"

namespace sdfbake {

// `side` is a panel's.
Picture blank_page(int side);

// Writes the caption, and returns the panel below it. `number` is from 0 to 3.
Panel captioned_panel(Picture& picture, int number, int side, const std::string& caption);

// A strip of the colours from share 0 to 1, in the middle of the picture's foot, between two texts.
void draw_legend(Picture& picture, const std::string& low, const std::string& high,
                 const std::function<Colour(double)>& colour_at);

}  // namespace sdfbake
