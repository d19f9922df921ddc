// Wavefront OBJ, in three parallel passes over chunks of lines: count, vertices, faces.
//
// tinyobjloader's callbacks hand over the faces, from text that has been checked and reduced to
// what it reads correctly. Coordinates are kept from the check itself: tinyobjloader's own are a
// few ulp off, by an amount that depends on their spelling.
#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <istream>
#include <streambuf>

#include "io/mesh/assemble.hpp"
#include "io/mesh/encoding.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/numbers.hpp"
#include "io/mesh/obj_statements.hpp"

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
  const Place place = input.place(keyword.data());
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
  bool after_blank = true;
  for (const char c : text) {
    count += static_cast<size_t>(after_blank & !is_blank(c));
    after_blank = is_blank(c);
  }
  return count;
}

Counts count_chunk(const Input& input, std::string_view chunk) {
  Counts counts;
  ObjStatements statements(input, chunk);
  for (ObjStatement statement{}; statements.next(statement);) {
    if (statement.kind == Kind::kVertex) {
      ++counts.points;
    } else if (statement.kind == Kind::kFace) {
      const size_t corners = count_words(statement.arguments);
      if (corners < 3 && statement.cut_off) {
        refuse(input.place(statement.keyword.data()),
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
    *points++ = coordinates.take_point(input, statement.arguments, statement.keyword.data());
    // Weights and colours are ignored, but not a statement that lost its line end.
    while (!statement.arguments.empty()) {
      if (obj_kind_of(take_word(statement.arguments)) == Kind::kOther) continue;
      refuse(input.place(statement.keyword.data()), "the line holds more than one statement",
             "put each on a line of its own");
    }
  }
  return coordinates;
}

// The faces of one chunk, as a stream that tinyobjloader pulls a statement at a time: only vertex
// numbers, each known to fit an int. Its callback then finds the statement still current.
class FaceStream : public std::streambuf {
 public:
  FaceStream(const Input& input, std::string_view chunk, Mesh& mesh, const Counts& before)
      : input_(input),
        statements_(input, chunk),
        writer_(input, mesh, before),
        points_before_(static_cast<int64_t>(before.points)),
        point_count_(static_cast<int64_t>(mesh.points.size())) {}

  void read() {
    tinyobj::callback_t callbacks;
    callbacks.index_cb = [](void* self, tinyobj::index_t* indices, int count) {
      static_cast<FaceStream*>(self)->add_face({indices, static_cast<size_t>(count)});
    };
    std::istream stream(this);
    stream.exceptions(std::ios::badbit);  // or it would swallow what underflow() throws
    tinyobj::LoadObjWithCallback(stream, callbacks, this);
  }

 protected:
  int_type underflow() override {
    while (statements_.next(statement_)) {
      if (statement_.kind == Kind::kVertex) ++points_before_;
      if (statement_.kind == Kind::kFace && offer_face()) return 'f';
    }
    return traits_type::eof();
  }

 private:
  static constexpr size_t kSafeDigits = 9;
  static constexpr size_t kLongestIndex = 12;  // with its space

  const char* at() const { return statement_.keyword.data(); }

  // False if there are no corners, since tinyobjloader would not report such a face.
  bool offer_face() {
    std::string_view rest = statement_.arguments;
    size_t size = 1;
    for (skip_blanks(rest); !rest.empty(); skip_blanks(rest)) {
      if (line_.size() < size + kLongestIndex + 1) line_.resize(2 * (size + kLongestIndex));
      line_[size] = ' ';
      size = take_index(rest, line_.data() + size + 1) - line_.data();
    }
    if (size == 1) {
      writer_.add({}, at());
      return false;
    }
    line_[size] = '\n';
    setg(line_.data(), line_.data(), line_.data() + size + 1);
    return true;
  }

  // Takes a corner such as 7/2/5 off the text, writes its vertex number and returns where it ends.
  char* take_index(std::string_view& text, char* out) const {
    const size_t sign = text[0] == '-' ? 1 : 0;
    const size_t longest = std::min(text.size(), sign + kSafeDigits);
    size_t size = sign;
    for (out[0] = '-'; size < longest && is_digit(text[size]); ++size) out[size] = text[size];
    if (size > sign && (size == text.size() || is_blank(text[size]))) {
      text.remove_prefix(size);
      return out + size;
    }
    const std::string_view corner = take_word(text);
    if (size > sign && corner[size] == '/') return out + size;
    const std::optional<int64_t> index = whole_number(corner.substr(0, corner.find('/')));
    if (!index) {
      refuse(input_.place(at()), "the corner " + excerpt(corner) + " is not a vertex number");
    }
    return std::to_chars(out, out + kLongestIndex - 1, resolved(*index) + 1).ptr;
  }

  uint32_t resolved(int64_t index) const {
    const int64_t point = index < 0 ? points_before_ + index : index - 1;
    if (point < 0 || point >= point_count_) refuse_index(index);
    return static_cast<uint32_t>(point);
  }

  [[noreturn]] void refuse_index(int64_t index) const {
    std::string reason = "OBJ numbers vertices from 1";
    if (index > 0) reason = fmt::format("the file has only {}", point_count_);
    if (index < 0) reason = fmt::format("only {} come before it", points_before_);
    refuse(input_.place(at()),
           fmt::format("index out of range: a face uses vertex {}, but {}", index, reason),
           "correct the face or export the mesh again");
  }

  void add_face(std::span<const tinyobj::index_t> indices) {
    corners_.resize(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) corners_[i] = resolved(indices[i].vertex_index);
    writer_.add(corners_, at());
  }

  const Input& input_;
  ObjStatements statements_;
  ObjStatement statement_{};
  FaceWriter writer_;
  int64_t points_before_;
  int64_t point_count_;
  std::string line_ = "f";
  std::vector<uint32_t> corners_;
};

Mesh read_statements(const Input& input) {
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
  Mesh mesh = allocate_mesh(input, before.back());

  std::vector<Coordinates> coordinates(chunks.size());
  for_each_run(input, chunks.size(), [&](size_t i, const Input& part) {
    if (counts[i].points == 0) return;
    coordinates[i] = read_points(part, chunks[i], mesh.points.data() + before[i].points);
  });
  Coordinates::check_commas(input, coordinates);
  for_each_run(input, chunks.size(), [&](size_t i, const Input& part) {
    if (counts[i].faces > 0) FaceStream(part, chunks[i], mesh, before[i]).read();
  });
  settle_points(input, mesh, Form::kText);
  return mesh;
}

}  // namespace

bool looks_like_obj(std::string_view bytes) {
  const std::string head = text_head(bytes);
  Warnings unused;
  const Input input{head, unused, 0};
  ObjStatement first{};
  return ObjStatements(input, head).next(first) && !first.arguments.empty() &&
         (first.kind != Kind::kOther || is_ignored(first.keyword));
}

Mesh read_obj(const Input& input) {
  Mesh mesh;
  read_text(input, [&](const Input& text) { mesh = read_statements(text); });
  return mesh;
}

}  // namespace sdfbake::mesh_io
