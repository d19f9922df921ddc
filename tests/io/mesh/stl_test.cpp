#include <cmath>

#include "tests/io/mesh/files.hpp"
#include "tests/io/mesh/reading.hpp"

namespace sdfbake {
namespace {

const std::string kFacet =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
const std::string kText = "solid a\n" + kFacet + "endsolid a\n";

Reading stl(const std::string& bytes) { return reading_of("a.stl", bytes); }

std::string binary(std::string header, uint32_t counted, int present, float y = 1) {
  header.resize(80, ' ');
  header += packed({counted});
  for (int i = 0; i < present; ++i)
    header += packed<float>({NAN, 0, 0, 0, 0, 0, 1, 0, 0, 0, y, 0}) + "ab";
  return header;
}

TEST(Stl, BinaryHeaderMaySayAnything) {
  for (const char* header :
       {"", "solid a\nfacet normal", "ply\n", "<html>", "PK\3\4", "\xff\xfes"}) {
    EXPECT_EQ(stl(binary(header, 1, 1)).soup, kUnitTriangle) << header;
  }
}

TEST(Stl, BinaryCountIsCheckedAgainstTheLength) {
  EXPECT_TRUE(is_refused("a.stl", binary("solid", UINT32_MAX, 2), "truncated.*4294967295.* 2;"));
  EXPECT_TRUE(is_refused("a.stl", binary("", 1, 2), "byte 80: .*counts 1 .*holds 2"));
  EXPECT_TRUE(is_refused("a.stl", binary("solid a", 0, 0), "no faces"));
  const Reading streamed = stl(binary("", 0, 2));
  EXPECT_EQ(streamed.soup.size(), 2);
  EXPECT_EQ(streamed.kinds, Kinds{"facet-count"});
}

TEST(Stl, BytesAfterTheFacetsAreWarnings) {
  EXPECT_EQ(stl(binary("solid", 1, 1) + std::string(100, '\0')).kinds, Kinds{"trailing-zeros"});
  EXPECT_EQ(stl(binary("solid", 1, 1) + "endsolid").kinds, Kinds{"surplus-data"});
  EXPECT_EQ(stl(kText + std::string(100, '\0')).kinds, Kinds{"trailing-zeros"});
}

TEST(Stl, BinaryVertexThatIsNotFiniteIsRefusedAtItsByte) {
  EXPECT_TRUE(is_refused("a.stl", binary("", 2, 2, INFINITY), "byte 120: .*not finite"));
}

TEST(Stl, TextMayBeOneLine) { EXPECT_EQ(stl(replaced(kText, "\n", " ")).soup, kUnitTriangle); }

TEST(Stl, FacetsOfOtherSizesTakeOneNumberEach) {
  const std::string edge = replaced(kFacet, "vertex 0 1 0\n", "");
  const std::string quad = replaced(kFacet, "vertex 0 1 0", "vertex 1 1 0\nvertex 0 1 0");
  const Reading reading = stl("solid\n" + edge + quad + kFacet + "endsolid");
  EXPECT_EQ(reading.faces, (std::vector{1, 1, 2}));
  EXPECT_EQ(reading.kinds, Kinds{"short-face"});
}

TEST(Stl, TextCutAnywhereInAFacetIsRefused) {
  for (size_t size = 1; size + 1 < kFacet.size(); ++size) {
    EXPECT_TRUE(is_refused("a.stl", "solid\n" + kFacet + kFacet.substr(0, size), ":9: .*truncated"))
        << size;
  }
  EXPECT_EQ(stl("solid\n" + kFacet).kinds, Kinds{"no-endsolid"});
}

TEST(Stl, DamagedTextIsRefusedAtItsLine) {
  const auto damaged = [](const char* from, const char* to) { return replaced(kText, from, to); };
  EXPECT_TRUE(is_refused("a.stl", damaged("vertex 1 0 0", "vertex 1 0"), ":5: .*fewer than three"));
  EXPECT_TRUE(is_refused("a.stl", damaged("vertex 1 0 0", "vertex 1 nan 0"), ":5: .*not finite"));
  EXPECT_TRUE(is_refused("a.stl", damaged("vertex 1", "vertx 1"), ":5: .*vertx"));
  EXPECT_TRUE(is_refused("a.stl", damaged("facet normal", "fact normal"), ":4: .*outside"));
  EXPECT_TRUE(is_refused("a.stl", damaged("endfacet\n", kFacet.c_str()), ":2: .*endfacet"));
}

}  // namespace
}  // namespace sdfbake
