// Wavefront OBJ, in three parallel passes over chunks of lines: count, vertices, faces.
//
// All faces but plain triangles go through tinyobjloader. Coordinates are kept from the check that
// they need anyway, since tinyobjloader's are a few ulp off, depending on their spelling.
#include <algorithm>
#include <array>

#include "io/mesh/formats.hpp"
#include "io/mesh/mesh_builder.hpp"
#include "io/mesh/obj/obj_faces.hpp"
#include "io/mesh/obj/obj_statements.hpp"
#include "io/mesh/parsing/encoding.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake::mesh_io {
namespace {

using Kind = ObjStatement::Kind;

// Statements that have no bearing on a surface of polygons, the commonest first.
constexpr std::array<std::string_view, 37> kIgnored = {
    "vt",     "vn",   "s",     "g",        "o",         "usemtl",    "mtllib", "l",
    "p",      "vp",   "vc",    "vw",       "t",         "mg",        "usemap", "maplib",
    "lod",    "deg",  "bevel", "c_interp", "bmat",      "step",      "curv",   "curv2",
    "cstype", "parm", "trim",  "end",      "d_interp",  "trace_obj", "hole",   "scrv",
    "sp",     "con",  "ctech", "stech",    "shadow_obj"};

bool is_ignored(std::string_view keyword) {
  return std::any_of(kIgnored.begin(), kIgnored.end(),
                     [&](std::string_view known) { return is_word(keyword, known); });
}

// Whether this is a vertex or a face with something stuck to its keyword, such as "v1.5". Passing
// over it would renumber every later vertex.
bool is_mangled(std::string_view keyword) {
  if (std::count_if(keyword.begin(), keyword.end(), is_letter) == 0) return false;
  const auto letter = std::find_if(keyword.begin(), keyword.end(), is_letter);
  return obj_kind_of({&*letter, 1}) != Kind::kOther &&
         (letter + 1 == keyword.end() || !is_letter(letter[1])) &&
         std::none_of(keyword.begin(), letter, [](char c) { return c == '/' || c == ';'; });
}

void check_other(const Input& input, std::string_view keyword) {
  if (is_ignored(keyword)) return;
  const Place place = input.place(begin_of(keyword));
  if (is_word(keyword, "surf")) {
    input.warnings.add("free-form", "skipped a free-form (NURBS) surface; export it as polygons",
                       place);
  } else if (is_mangled(keyword)) {
    refuse(place, excerpt(keyword) + " is not an OBJ keyword",
           "start the line with v or f and a plain space");
  } else {
    input.warnings.add("unknown-statement", "skipped the unknown statement " + excerpt(keyword),
                       place);
  }
}

size_t count_words(std::string_view text) {
  size_t count = 0;
  size_t after_blank = 1;
  for (const char c : text) {
    const size_t blank = is_blank(c) ? 1 : 0;
    count += after_blank & ~blank;
    after_blank = blank;
  }
  return count;
}

Counts count_chunk(const Input& input, std::string_view chunk) {
  Counts counts;
  ObjStatements statements(input, chunk);
  for (ObjStatement statement{};;) {
    std::array<uint32_t, 3> unused = {};
    while (statements.take_plain_triangle(UINT32_MAX, unused) != nullptr) counts.add_face(3);
    if (!statements.next(statement)) break;
    if (statement.kind == Kind::kVertex) {
      ++counts.points;
    } else if (statement.kind == Kind::kFace) {
      const size_t corners = count_words(statement.arguments);
      if (corners < 3 && statement.cut_off) {
        refuse(input.place(begin_of(statement.keyword)),
               "the file is truncated: it ends in the middle of a face", kCopyAgain);
      }
      counts.add_face(corners);
    } else {
      check_other(input, statement.keyword);
    }
  }
  return counts;
}

Coordinates read_points(const Input& input, std::string_view chunk, Vec3d* points) {
  Coordinates coordinates;
  ObjStatements statements(input, chunk);
  for (ObjStatement statement{}; statements.next(statement);) {
    if (statement.kind != Kind::kVertex) continue;
    *points++ = coordinates.take_point(input, statement.arguments, begin_of(statement.keyword));
    // Weights and colours are ignored, but not a statement that lost its line end.
    while (!statement.arguments.empty()) {
      if (obj_kind_of(take_word(statement.arguments)) == Kind::kOther) continue;
      refuse(input.place(begin_of(statement.keyword)), "the line holds more than one statement",
             "put each on a line of its own");
    }
  }
  return coordinates;
}

TriangleMesh read_statements(const Input& input) {
  const auto chunks = split_lines(input.bytes, [](std::string_view before, std::string_view) {
    return !take_continuation(before);
  });
  std::vector<Counts> counts(chunks.size());
  for_each_run(input, chunks.size(),
               [&](size_t i, const Input& part) { counts[i] = count_chunk(part, chunks[i]); });
  const std::vector<Counts> before = running_totals(counts);
  if (before.back().triangles == 0 && input.warnings.has("free-form")) {
    refuse({}, "the file has free-form (NURBS) surfaces but no faces",
           "export it as a polygon mesh");
  }
  TriangleMesh mesh = allocate_mesh(before.back());

  std::vector<Coordinates> coordinates(chunks.size());
  for_each_run(input, chunks.size(), [&](size_t i, const Input& part) {
    if (counts[i].points == 0) return;
    coordinates[i] = read_points(part, chunks[i], mesh.points.data() + before[i].points);
  });
  Coordinates::check_commas(input, coordinates);
  for_each_run(input, chunks.size(), [&](size_t i, const Input& part) {
    if (counts[i].faces > 0) read_obj_faces(part, chunks[i], before[i], mesh);
  });
  resolve_points(input, mesh, Form::kText);
  return mesh;
}

}  // namespace

bool looks_like_obj(std::string_view bytes) {
  const std::string head = text_head(bytes);
  Warnings unused;
  const Input input{head, unused};
  ObjStatement first{};
  return ObjStatements(input, head).next(first) && !first.arguments.empty() &&
         (first.kind != Kind::kOther || is_ignored(first.keyword));
}

TriangleMesh read_obj(const Input& input) {
  TriangleMesh mesh;
  read_text(input, [&](const Input& text) { mesh = read_statements(text); });
  return mesh;
}

}  // namespace sdfbake::mesh_io
