#include "core/preview/font.hpp"

#include <fmt/core.h>

#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_STATIC
#if __has_include(<stb_truetype.h>)
#include <stb_truetype.h>
#else
#include <imstb_truetype.h>  // conda-forge has it only as part of Dear ImGui
#endif

#include <cmath>
#include <vector>

#include "core/support/text.hpp"

// The assembler copies the font's file into the program.
asm(".pushsection .rodata\n"
    ".balign 16\n"
    ".globl sdfbake_font_file\n"
    ".hidden sdfbake_font_file\n"
    "sdfbake_font_file:\n"
    ".incbin \"" SDFBAKE_FONT_FILE
    "\"\n"
    ".popsection\n");
extern "C" const unsigned char sdfbake_font_file[];

namespace sdfbake {
namespace {

constexpr float kEmPixels = 15;

struct Font {
  stbtt_fontinfo info = {};
  float scale;

  Font() {
    stbtt_InitFont(&info, sdfbake_font_file, 0);
    scale = stbtt_ScaleForMappingEmToPixels(&info, kEmPixels);
  }
  int glyph_of(char32_t code) const { return stbtt_FindGlyphIndex(&info, static_cast<int>(code)); }
};

const Font& font() {
  static const Font instance;
  return instance;
}

std::vector<int> glyphs_of(std::string_view text) {
  std::vector<int> glyphs;
  while (!text.empty()) {
    const Character next = first_character(text);
    if (const int glyph = next.is_valid ? font().glyph_of(next.code) : 0; glyph != 0) {
      glyphs.push_back(glyph);
    } else {
      const auto code = static_cast<uint32_t>(next.code);
      const std::string spelt =
          next.is_valid ? fmt::format("\\u{:04x}", code) : fmt::format("\\x{:02x}", code);
      for (const char letter : spelt) glyphs.push_back(font().glyph_of(letter));
    }
    text.remove_prefix(next.bytes);
  }
  return glyphs;
}

double advance_pixels(int glyph) {
  int advance = 0;
  stbtt_GetGlyphHMetrics(&font().info, glyph, &advance, nullptr);
  return static_cast<double>(font().scale) * advance;
}

}  // namespace

double text_width_pixels(std::string_view text) {
  double width = 0;
  for (const int glyph : glyphs_of(text)) width += advance_pixels(glyph);
  return width;
}

std::string shortened(std::string_view text, double width_pixels) {
  if (text_width_pixels(text) <= width_pixels) return std::string(text);
  std::vector<size_t> starts = {0};
  while (starts.back() < text.size()) {
    starts.push_back(starts.back() + first_character(text.substr(starts.back())).bytes);
  }
  // Names in one folder differ most towards their ends, so more of the end is kept.
  std::string fitting;
  for (size_t kept = 0; kept + 1 < starts.size(); ++kept) {
    std::string longer = fmt::format("{}\u2026{}", text.substr(0, starts[kept / 3]),
                                     text.substr(starts[starts.size() - 1 - (kept - kept / 3)]));
    if (text_width_pixels(longer) > width_pixels) break;
    fitting = std::move(longer);
  }
  return fitting;
}

void paint_text(double x, double y, std::string_view text,
                const std::function<void(int, int, double)>& paint) {
  const stbtt_fontinfo* info = &font().info;
  const float scale = font().scale;
  const auto baseline = static_cast<int>(std::lround(y));
  std::vector<unsigned char> covers;
  for (const int glyph : glyphs_of(text)) {
    const auto pen = static_cast<int>(std::floor(x));
    const auto shift = static_cast<float>(x - pen);
    int left = 0, top = 0, right = 0, bottom = 0;
    stbtt_GetGlyphBitmapBoxSubpixel(info, glyph, scale, scale, shift, 0, &left, &top, &right,
                                    &bottom);
    const int width = right - left;
    const int height = bottom - top;
    covers.assign(width * height, 0);
    stbtt_MakeGlyphBitmapSubpixel(info, covers.data(), width, height, width, scale, scale, shift, 0,
                                  glyph);
    for (int i = 0; i < width * height; ++i) {
      paint(pen + left + i % width, baseline + top + i / width, covers[i] / 255.0);
    }
    x += advance_pixels(glyph);
  }
}

}  // namespace sdfbake
