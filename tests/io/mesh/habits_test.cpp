// The ways that text gets saved, combined at random, in files of many chunks.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <random>

#include "tests/io/mesh/reading.hpp"

namespace sdfbake {
namespace {

constexpr int kTriangles = 700;

// Writes one strip of triangles in each format, with the habits that a seed picks.
class Exporter {
 public:
  explicit Exporter(unsigned seed) : random_(seed) {}

  static Vec3d point(int i) { return {i / 8.0 - 20, i % 2 * 1.5, i % 7 / 10.0}; }

  static Soup soup() {
    Soup soup;
    for (int i = 0; i < kTriangles; ++i) soup.push_back({point(i), point(i + 1), point(i + 2)});
    return soup;
  }

  std::string text(const std::string& format) {
    return format == "obj" ? obj() : (format == "stl" ? stl() : ply());
  }

  std::string saved(std::string text) {
    if (chance()) text.pop_back();
    if (chance()) std::transform(text.begin(), text.end(), text.begin(), toupper);
    text = replaced(text, "\n", pick({"\n", "\r\n", "\r", "\r\r\n"}));
    if (random_() % 3 > 0) return pick({"", "\xef\xbb\xbf"}) + text + pick({"", "\x1a"});
    const size_t unit_bytes = chance() ? 2 : 4;
    const bool big_endian = chance();
    std::string wide;
    const auto add = [&](std::string unit) {
      unit.resize(unit_bytes);
      if (big_endian) std::reverse(unit.begin(), unit.end());
      wide += unit;
    };
    if (chance()) add("\xff\xfe");
    for (const char c : text) add({c});
    return wide;
  }

 private:
  bool chance() { return random_() % 2 == 0; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }
  std::string gap() {
    return continues_ ? pick({" ", "\t", " \\\n", "\\ \n  "}) : pick({" ", "\t", "   "});
  }
  std::string line_end() { return pick({"\n", "\n", " \t\n", "\n\n", "\n  \n\t"}); }

  std::string coordinates(int i) {
    std::string text;
    for (int axis = 0; axis < 3; ++axis) {
      text += gap();
      const std::string style = pick({"{}", "{:.6f}", "{:+.17e}", "{:.40f}", "{:012.4f}"});
      text += fmt::format(fmt::runtime(style), point(i)[axis]);
    }
    return commas_ ? replaced(text, ".", ",") : text;
  }

  std::string obj() {
    continues_ = chance();
    const bool relative = chance();
    std::string text = "# caf\xe9 in C:\\parts\\\nmtllib no such.mtl\n";
    for (int i = 0; i < kTriangles + 2; ++i) {
      text += "v" + coordinates(i);
      text += pick({"", " 1", " 0.5 0.5 0.5", " # f 1 2 3", "#\\"});
      text += line_end();
      text += pick({"", "", "vn nan 0 0\n", "usemtl D:\\\n", "g a \\\n b\n", "s off\n"});
      if (i < 2) continue;
      text += "f";
      for (int corner = i - 2; corner <= i; ++corner) {
        text += gap() + std::to_string(relative && chance() ? corner - i - 1 : corner + 1);
        text += pick({"", "/", "//", "/9", "//0", "/-1/99999999999"});
      }
      text += line_end();
    }
    return text;
  }

  std::string stl() {
    std::string text = "solid vertex and facet of caf\xe9\n";
    for (int i = 0; i < kTriangles; ++i) {
      if (random_() % 50 == 0) text += "endsolid one\nsolid\n";
      text += pick({"facet normal 0 0 1", "facet normal -1.#IND nan", "facet"});
      text += line_end() + "outer loop";
      for (int corner = i; corner < i + 3; ++corner) {
        text += line_end();
        text += "vertex" + coordinates(corner);
      }
      text += pick({"\nendloop\nendfacet", " endloop endfacet", "\nend loop\nend facet"});
      text += line_end();
    }
    return text + "endsolid\n";
  }

  std::string ply() {
    std::string text = fmt::format(
        "ply\nformat ascii 1.0\ncomment caf\xe9 end_header\nelement vertex {}\n"
        "property list uchar int tags\nproperty float x\nproperty double y\nproperty float32 z\n"
        "element edge 1\nproperty int a\nelement face {}\nproperty uchar red\n"
        "property list uchar int vertex_indices\nend_header\n",
        kTriangles + 2, kTriangles);
    for (int i = 0; i < kTriangles + 2; ++i) {
      text += pick({"0", "2 7 7"});
      text += coordinates(i);
      text += pick({"", " 9 surplus"});
      text += line_end();
    }
    text += "5\n";
    for (int i = 0; i < kTriangles; ++i) {
      text += fmt::format("255 3{0}{1}{0}{2}{0}{3:<40}", gap(), i, i + 1, i + 2);
      text += line_end();
    }
    return text;
  }

  std::mt19937 random_;
  bool commas_ = chance();
  bool continues_ = false;
};

class Habits : public testing::TestWithParam<std::string> {};

TEST_P(Habits, InCombinationGiveTheSameTriangles) {
  const Soup soup = Exporter::soup();
  for (unsigned seed = 0; seed < 100; ++seed) {
    Exporter exporter(seed);
    const std::string text = exporter.text(GetParam());
    ASSERT_GT(text.size(), 64 << 10) << "too short to be cut into several chunks";
    const Reading reading = reading_of("a." + GetParam(), exporter.saved(text));
    ASSERT_TRUE(reading.soup == soup) << seed;
    ASSERT_EQ(reading.faces.back(), kTriangles - 1) << seed;
    ASSERT_EQ(reading.kinds, Kinds{}) << seed;
  }
}

TEST_P(Habits, DoNotMoveTheLineOfTheFirstError) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Exporter exporter(seed);
    // The x of points 601 and 661, whichever way they are written.
    std::string text = exporter.text(GetParam());
    for (const char* digits : {"55.125", "55,125", "5.5125", "5,5125", "62.625", "62,625"}) {
      text = replaced(text, digits, "O.5");
    }
    std::string_view before = std::string_view(text).substr(0, text.find("O.5"));
    if (GetParam() == "obj") before = before.substr(0, before.rfind('v'));
    const auto line = 1 + std::count(before.begin(), before.end(), '\n');
    EXPECT_TRUE(is_refused("a." + GetParam(), exporter.saved(text),
                           fmt::format(":{}: the vertex .* not a number", line)))
        << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Text, Habits, testing::Values("obj", "stl", "ply"),
                         [](const auto& format) { return format.param; });

}  // namespace
}  // namespace sdfbake
