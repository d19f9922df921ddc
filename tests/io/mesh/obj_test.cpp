#include <cmath>

#include "io/mesh/obj/obj_statements.hpp"
#include "tests/io/mesh/reading.hpp"

namespace sdfbake {
namespace {

using namespace std::string_literals;

const std::string kPoints = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const std::string kFile = kPoints + "f 1 2 3\n";

Reading obj(const std::string& text) { return reading_of("a.obj", text); }
std::string with_z(const std::string& z) { return kPoints + "v 0 0 " + z + "\nf 4 1 2\n"; }
double z_of(const std::string& z) { return obj(with_z(z)).soup.at(0)[0].z; }

TEST(Obj, EverySpellingGivesTheNearestDouble) {
  for (const char* spelling : {"0.3", ".3", "+0,3", "3e-1", "3.E-001", "30D-2", "0.0003e+3",
                               "0.299999999999999988897769753748", "0.3#a note"}) {
    EXPECT_EQ(z_of(spelling), 0.3) << spelling;
  }
  EXPECT_EQ(z_of("3" + std::string(500, '0') + "e-501"), 0.3);
  EXPECT_EQ(z_of("0." + std::string(500, '0') + "3e500"), 0.3);
  EXPECT_EQ(z_of("1.7976931348623157e308"), 1.7976931348623157e308);
  EXPECT_EQ(z_of("4512345.678901234"), 4512345.678901234);
  EXPECT_EQ(z_of("1e-99999999999999999999"), 0);
  EXPECT_FALSE(std::signbit(z_of("-0.0")));
}

TEST(Obj, CoordinateIsNeverGuessed) {
  for (const char* z : {"",         "-",       ".",       "1e",   "1e+",   "+-1",          "1.5.2",
                        "1,5,2",    "1,000.5", "1.0-2.0", "0x10", "1.5mm", "1.\0015",      "1.#INF",
                        "-1,#QNAN", "1.#J",    "inf",     "NaN",  "1e309", "\342\210\2221"}) {
    EXPECT_TRUE(is_refused("a.obj", with_z(z), "^a.obj:4: the vertex")) << z;
  }
}

TEST(Obj, CommaThatMayGroupThousandsIsRefusedAmongDecimalPoints) {
  EXPECT_EQ(z_of("1,234"), 1.234);
  EXPECT_TRUE(is_refused("a.obj", with_z("1,234") + "v 0.5 0 0\n", ":4: .*thousands"));
}

TEST(Obj, UnusedBadVerticesKeepTheirNumbersAndAreCounted) {
  const Reading reading = obj("v nan 0 0\nv\nv 1 x 1\n" + kPoints + "f 4 5 6\n");
  EXPECT_EQ(reading.soup, kUnitTriangle);
  ASSERT_EQ(reading.kinds, Kinds{"unused-bad-vertex"});
  EXPECT_EQ(reading.warnings.all()[0].count, 3);
  EXPECT_EQ(reading.warnings.all()[0].place.text(), "a.obj:1");
}

TEST(Obj, IndicesMayBeAnyWholeNumber) {
  for (const char* face : {"f +1 002 -1", "f 1.0 2.000000e+00 0000000000003/1"}) {
    EXPECT_EQ(obj(kPoints + face).soup, kUnitTriangle) << face;
  }
  for (const char* index : {"3.5", "3x", "/3", "-", "1,000", "1.000", "99999999999999999999"}) {
    EXPECT_TRUE(is_refused("a.obj", kPoints + "f 1 2 " + index, ":4: .*not a vertex")) << index;
  }
  for (const char* index : {"0", "-0", "4", "-4", "4294967297", "-9223372036854775808"}) {
    EXPECT_TRUE(is_refused("a.obj", kPoints + "f 1 2 " + index, ":4: .*out of range")) << index;
  }
}

// Only a line with more text after it can be taken by the quick way.
TEST(Obj, TrianglesFarFromTheEndReadLikeThoseAtIt) {
  const auto with_note = [](const std::string& text) { return text + std::string(60, '#'); };
  for (const char* face : {"f 1 2 3\n", "f 1 2 3\r\n", "f 1 2 3\r", "f 1 2 3 \n", "f 1 2 3#4\n",
                           "f 1 2 \\\n3\n", "f 1 2 0000000003\n", "f 1  2 3\n", "f 1 2 3/1\n"}) {
    EXPECT_EQ(obj(with_note(kPoints + face)).soup, kUnitTriangle) << face;
  }
  for (const char* face : {"f 1 2 4\n", "f 0 1 2\n", "f 1 2 4294967299\n"})
    EXPECT_TRUE(is_refused("a.obj", with_note(kFile + face), "^a.obj:5: index out of range"))
        << face;
}

TEST(Obj, DigitsAreTakenEightAtATime) {
  for (const uint32_t number : {1, 9, 10, 705, 4096, 90'817, 999'999, 1'234'567, 98'765'432}) {
    for (const char after : {' ', '\n', '/', ':', '\0', '\xB5'}) {
      const std::string digits = std::to_string(number), text = digits + after + "9999999";
      const char* at = text.data();
      EXPECT_EQ(mesh_io::take_digits(at), number);
      EXPECT_EQ(at, text.data() + digits.size());
    }
  }
}

TEST(Obj, PolygonsAndSkippedFacesTakeOneNumberEach) {
  const Reading reading = obj(kPoints + "v 1 1 0\nf 1 2\nf 1 2 4 3\nf\nl 1 2\nf 1 2 3\n");
  EXPECT_EQ(reading.faces, (std::vector{1, 1, 3}));
  ASSERT_EQ(reading.kinds, Kinds{"short-face"});
  EXPECT_EQ(reading.warnings.all()[0].count, 2);
  EXPECT_EQ(reading.warnings.all()[0].place.line, 5);
}

TEST(Obj, FacesWithoutCornersMayFillAChunk) {
  const Reading reading = obj(replaced(std::string(30'000, '\n'), "\n", "f\n") + kFile);
  EXPECT_EQ(reading.faces, std::vector{30'000});
  EXPECT_EQ(reading.warnings.all().at(0).count, 30'000);
}

TEST(Obj, ConcaveFaceMayComeBeforeItsVertices) {
  const Reading reading = obj("f 1 2 3 4\nv 0 0 0\nv 9 1 0\nv 0 2 0\nv 8 1 0\n");
  ASSERT_EQ(reading.soup.size(), 2);
  for (const auto& [a, b, c] : reading.soup) EXPECT_GT(cross(b - a, c - a).z, 0);
}

TEST(Obj, FileThatEndsInAFaceIsTruncated) {
  for (const std::string& end :
       {"f"s, "f 1 2"s, "f 1 2 "s, "f 1 \\\n2"s, "f 1 2 \\\n"s, "f 1 2\0\0"s}) {
    EXPECT_TRUE(is_refused("a.obj", kFile + end, ":5: .*truncated")) << end;
  }
  EXPECT_EQ(obj(kFile + "f 1 2\n").kinds, Kinds{"short-face"});
}

TEST(Obj, ZeroBytesAreForgivenOnlyAtTheEnd) {
  EXPECT_EQ(obj(kFile + std::string(5000, '\0')).kinds, Kinds{"trailing-zeros"});
  EXPECT_TRUE(is_refused("a.obj", kFile + "\0\0f 1 2 3\n"s, ":5: .*binary"));
}

TEST(Obj, MarksAndNoBreakSpacesAreBlanks) {
  const Reading reading =
      obj("v 0 0 0\n\xef\xbb\xbfv 1 0 0\nv\xc2\xa0"
          "0 1 0\nf 1 2 3\n");
  EXPECT_EQ(reading.soup, kUnitTriangle);
  EXPECT_EQ(reading.kinds, Kinds{});
}

TEST(Obj, MangledVertexIsRefusedRatherThanRenumberTheRest) {
  for (const char* line : {"v1 2 3", "v,1,2,3", "\xe2\x80\x8bv 1 2 3", "\"v 1 2 3\"", "f1 2 3"}) {
    EXPECT_TRUE(is_refused("a.obj", "o a\n"s + line + "\n" + kFile, ":2: .*keyword")) << line;
  }
}

TEST(Obj, VerticesThatLostTheirLineEndAreRefused) {
  EXPECT_TRUE(is_refused("a.obj", "v 5 5 5 v 6 6 6\n" + kFile, ":1: .*more than one"));
}

TEST(Obj, UnknownAndFreeFormStatementsAreWarnings) {
  const Reading reading = obj("Exported by hand\n//v 5 5 5\n" + kFile + "surf 0 1 0 1 1 2 3\n");
  EXPECT_EQ(reading.soup, kUnitTriangle);
  EXPECT_EQ(reading.kinds, (Kinds{"unknown-statement", "free-form"}));
}

TEST(Obj, OneFaceMayBeContinuedPastManyChunks) {
  std::string text = kPoints + "f";
  for (int i = 0; i < 20'000; ++i) text += " 1 \\\n2 3";
  EXPECT_EQ(obj(text).faces, std::vector<int32_t>(59'998, 0));
}

TEST(Obj, LinePastTheLimitIsRefused) {
  EXPECT_TRUE(is_refused("a.obj", kFile + std::string(65 << 20, '7'), ":5: .*limit of 64 MB"));
}

TEST(Obj, OneZeroByteAtTheEndIsNoFaultAndMoreAreAWarning) {
  const std::string text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
  const auto ending = [&](const char* marks) {
    return reading_of("a.obj", text + replaced(marks, "@", {"\0", 1}));
  };
  for (const char* marks : {"@", "\n@", "\n\n@\n", "\r\n# End of File\r\n@\r\n\x1a"}) {
    EXPECT_EQ(ending(marks).soup, kUnitTriangle) << marks;
    EXPECT_EQ(ending(marks).kinds, Kinds{}) << marks;
  }
  EXPECT_EQ(ending("\n@@@\n").kinds, Kinds{"trailing-zeros"});
  EXPECT_THROW(ending("\n@\nf 3 2 1\n"), Error);
}

}  // namespace
}  // namespace sdfbake
