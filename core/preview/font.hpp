// Lettering, in DejaVu Sans. The font is part of the program, and is first touched here.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace sdfbake {

// Texts are UTF-8. A character that the font lacks is spelt out, as \u4e2d, so that different names
// never look alike; a stray byte is shown as \xe9.
double text_width_pixels(std::string_view text);

// The text, or as much of both its ends as fits beside an ellipsis.
std::string shortened(std::string_view text, double width_pixels);

// Calls paint(x, y, cover from 0 to 1) for the pixels of a text whose baseline starts at (x, y).
void paint_text(double x, double y, std::string_view text,
                const std::function<void(int, int, double)>& paint);

}  // namespace sdfbake
