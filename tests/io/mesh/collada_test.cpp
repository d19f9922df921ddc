#include <fmt/core.h>

#include <cmath>
#include <fstream>
#include <numbers>

#include "tests/io/mesh/reading.hpp"
#include "tests/scratch_folder.hpp"

namespace sdfbake {
namespace {

const std::string kInput = "<input semantic='VERTEX' source='#v' offset='0'/>";
const std::string kTriangle = "<triangles count='1'>" + kInput + "<p>0 1 2</p></triangles>";
const std::string kShown = "<instance_geometry url='#g'/>";

std::string source(const std::string& id, const std::string& numbers) {
  return fmt::format("<source id='{}'><float_array>{}</float_array></source>", id, numbers);
}

std::string geometry(const std::string& faces, const std::string& id = "g",
                     const std::string& points = "0 0 0 1 0 0 0 1 0 1 1 0") {
  return fmt::format(
      "<library_geometries><geometry id='{}'><mesh>{}<vertices id='v'><input semantic="
      "'POSITION' source='#p'/></vertices>\n{}</mesh></geometry></library_geometries>",
      id, source("p", points), faces);
}

// `node` is what the scene's one node holds.
std::string dae(const std::string& node, const std::string& libraries = geometry(kTriangle)) {
  return fmt::format(
      "<COLLADA>\n{}\n<library_visual_scenes><visual_scene id='s'><node id='n'>{}</node>"
      "</visual_scene></library_visual_scenes></COLLADA>",
      libraries, node);
}

Soup soup_of(const std::string& text) { return reading_of("a.dae", text).soup; }

double area_up(const Soup& soup) {
  double area = 0;
  for (const auto& [a, b, c] : soup) {
    EXPECT_GE(cross(b - a, c - a).z, 0);
    area += cross(b - a, c - a).z / 2;
  }
  return area;
}

TEST(Collada, TransformsApplyLastFirstWithinTheirParent) {
  const Soup expected = {{{{11, 2, 3}, {11, 4, 3}, {8, 2, 3}}}};
  EXPECT_EQ(
      soup_of(
          dae("<matrix>1 0 0 10 0 1 0 0 0 0 1 0 0 0 0 1</matrix><node><translate>1 2 3</translate>"
              "<rotate>0 0 2 90</rotate><scale>2 3 1</scale>" +
              kShown + "</node>")),
      expected);
}

TEST(Collada, RotationsAreRightAtEveryAngle) {
  for (int step = -60; step <= 60; ++step) {
    const double degrees = step * 7.5;
    const Vec3d turned =
        soup_of(dae(fmt::format("<rotate>0 0 1 {}</rotate>", degrees) + kShown)).at(0)[1];
    const long double radians = degrees * std::numbers::pi_v<long double> / 180;
    EXPECT_NEAR(turned.x, std::cos(radians), 3e-16) << degrees;
    EXPECT_NEAR(turned.y, std::sin(radians), 3e-16) << degrees;
  }
}

TEST(Collada, UnitIsConvertedAndAxesAndDigitsStay) {
  Warnings warnings;
  const MeshFile file =
      parse_mesh(dae(kShown, "<asset><unit meter='0,5'/><up_axis> X_UP </up_axis></asset>" +
                                 geometry(kTriangle, "g", "0 0 0 1 0 0 0 10000000.1 0")),
                 "a.dae", warnings);
  EXPECT_EQ(file.mesh.points.at(2), (Vec3d{0, 5000000.05, 0}));
  EXPECT_EQ(file.declared.unit_metres, 0.5);
  EXPECT_EQ(file.declared.up_axis, 'x');
}

TEST(Collada, EveryKindOfFaceCoversTheSquare) {
  const char* among_others =
      "<lines>@<p>0 1</p></lines><triangles count='0'/><triangles><input semantic='NORMAL' "
      "offset='0'/>"
      "<input semantic='VERTEX' offset='1'/><p>9 0 9 1 9 2 <!-- and --> 9 1 9 3 9 "
      "2</p></triangles>";
  for (const char* faces :
       {"<polylist>@<vcount>4</vcount><p>0 1 3 2</p></polylist>",
        "<polygons>@<p>0 1 3 2</p></polygons>", "<tristrips>@<p>0 1 2 3</p></tristrips>",
        "<trifans>@<p>0 1 3 2</p></trifans>", among_others}) {
    EXPECT_EQ(area_up(soup_of(dae(kShown, geometry(replaced(faces, "@", kInput))))), 1) << faces;
  }
}

TEST(Collada, HolesAreLeftOpenWhicheverWayTheyRun) {
  const std::string faces =
      "<polygons>" + kInput + "<ph><p>0 1 2 3</p><h>4 5 6</h><h>9 8 7</h></ph></polygons>";
  const std::string points = "0 0 0 9 0 0 9 9 0 0 9 0  1 1 0 3 1 0 1 3 0  5 5 0 7 5 0 5 7 0";
  EXPECT_EQ(area_up(soup_of(dae(kShown, geometry(faces, "g", points)))), 77);
}

TEST(Collada, HiddenNodesAndBrokenMaterialsAreOfNoAccount) {
  EXPECT_EQ(
      soup_of(
          dae("<instance_geometry url='#g'><bind_material><instance_material target='/lost.dae#m'/>"
              "</bind_material></instance_geometry><node name='caf\xe9'><scale>0 0 0</scale>" +
              kShown + "</node><node>" + kShown +
              "<extra><technique><visibility>0</visibility></technique></extra></node>")),
      kUnitTriangle);
}

TEST(Collada, SkinOfAMorphFollowsItsJoints) {
  const std::string controllers =
      "<library_controllers><controller id='m'><morph source='#g'><source "
      "id='t'><IDREF_array>h</IDREF_array>"
      "</source>" +
      source("tw", "0.5") +
      "<targets><input semantic='MORPH_TARGET' source='#t'/><input semantic='MORPH_WEIGHT' "
      "source='#tw'/>"
      "</targets></morph></controller><controller id='c'><skin source='#m'><bind_shape_matrix>"
      "1 0 0 0 0 2 0 0 0 0 1 0 0 0 0 1</bind_shape_matrix><source id='j'><Name_array>a "
      "b</Name_array></source>" +
      source("i", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1 1 0 0 0 0 1 0 0 0 0 1 -1 0 0 0 1") +
      source("w", "1 0.5") +
      "<joints><input semantic='JOINT' source='#j'/><input semantic='INV_BIND_MATRIX' "
      "source='#i'/></joints>"
      "<vertex_weights><input semantic='JOINT' source='#j' offset='0'/><input semantic='WEIGHT' "
      "source='#w' "
      "offset='1'/><vcount>1 2 1 0</vcount><v>0 0 0 1 1 1 1 "
      "0</v></vertex_weights></skin></controller>"
      "</library_controllers>";
  const Soup expected = {{{{0, 0, 1}, {2, 0, 2}, {0, 2, 3}}}};
  EXPECT_EQ(
      soup_of(
          dae("<node sid='a'/><node id='r' sid='a'><translate>0 0 1</translate><node sid='b'>"
              "<translate>0 0 3</translate></node></node><node><scale>5 5 5</scale>"
              "<instance_controller url='#c'><skeleton>#r</skeleton></instance_controller></node>",
              geometry(kTriangle) + geometry("", "h", "0 0 0 3 0 0 0 1 0 1 1 0") + controllers)),
      expected);
}

TEST(Collada, AnotherDocumentIsReadInItsOwnUnitUnlessItLeadsBack) {
  const ScratchFolder folder;
  const std::string name = folder.path() / "a.dae";
  const std::string text = dae("<instance_node url='my%20part.dae#n'/>", "");
  std::ofstream(name) << text;
  std::ofstream(folder.path() / "my part.dae")
      << dae(kShown, "<asset><unit meter='2'/></asset>" + geometry(kTriangle));
  Warnings warnings;
  EXPECT_EQ(parse_mesh(text, name, warnings).references,
            std::vector{folder.path() / "my part.dae"});
  EXPECT_EQ(area_up(reading_of(name, text).soup), 2);
  std::ofstream(folder.path() / "my part.dae") << dae("<instance_node url='./a.dae#n'/>", "");
  EXPECT_TRUE(is_refused(name, text, "cycle"));
  EXPECT_TRUE(is_refused(name, replaced(text, "my%20", "../"), "\"../part.dae\" leads outside"));
}

TEST(Collada, DepthAndCopiesAreLimited) {
  const auto nested = [](size_t depth) {
    const std::string marks(depth - 1, '@');
    return dae(replaced(marks, "@", "<node>") + kShown + replaced(marks, "@", "</node>"));
  };
  EXPECT_EQ(soup_of(nested(1024)), kUnitTriangle);
  EXPECT_TRUE(is_refused("a.dae", nested(1025), "depth limit of 1024"));
  EXPECT_TRUE(is_refused("a.dae", nested(100'000), "depth limit of 1024"));
  std::string nodes = "<library_nodes><node id='0'>" + kShown + "</node>";
  for (int i = 0; i < 40; ++i) {
    nodes += fmt::format(
        "<node id='{0}'><instance_node url='#{1}'/><instance_node url='#{1}'/></node>", i + 1, i);
  }
  const std::string libraries = geometry(kTriangle) + nodes + "</library_nodes>";
  EXPECT_EQ(soup_of(dae("<instance_node url='#4'/>", libraries)).size(), 16);
  EXPECT_TRUE(is_refused("a.dae", dae("<instance_node url='#40'/>", libraries),
                         "triangles, past the limit"));
}

TEST(Collada, FaultsAreRefusedAtTheirLine) {
  const std::string whole = dae(kShown);
  EXPECT_TRUE(is_refused("a.dae", replaced(whole, "0 1 2<", "0 1 4<"), ":3: .*vertex 4"));
  EXPECT_TRUE(is_refused("a.dae", replaced(whole, "0 1 2<", "0 1<"), ":3: .*counts"));
  EXPECT_TRUE(
      is_refused("a.dae", replaced(whole, "0 0 0 1", "0 1.#INF 0 1"), ":2: .*not a finite"));
  EXPECT_TRUE(is_refused("a.dae", replaced(whole, "#g", "#lost"), ":4: .*#lost"));
  EXPECT_TRUE(is_refused("a.dae", dae("<instance_node url='#n'/>"), ":4: .*cycle"));
  for (size_t size = 9; size < whole.size() - 1; ++size) {
    EXPECT_TRUE(is_refused("a.dae", whole.substr(0, size), "truncated")) << size;
  }
}

}  // namespace
}  // namespace sdfbake
