#include "io/mesh/obj/obj_faces.hpp"

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <array>
#include <charconv>
#include <istream>
#include <streambuf>

#include "io/mesh/obj/obj_statements.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake::mesh_io {
namespace {

// The text that tinyobjloader pulls: only vertex numbers, each known to fit an int. It spends as
// long on a statement as on several corners, so it is given a batch of faces as one.
class FaceStream : public std::streambuf {
 public:
  FaceStream(const Input& input, std::string_view chunk, const Counts& before, TriangleMesh& mesh)
      : input_(input),
        statements_(input, chunk),
        writer_(input, mesh, before),
        points_before_(static_cast<int64_t>(before.points)),
        point_count_(static_cast<int64_t>(mesh.points.size())) {}

  // Takes the corners of the current batch.
  void add_faces(const tinyobj::index_t* indices) {
    for (const Face& face : batch_) {
      corners_.resize(face.corners);
      for (uint32_t& corner : corners_) corner = resolved(face, (indices++)->vertex_index);
      writer_.add(corners_, face.at);
    }
  }

 protected:
  int_type underflow() override {
    batch_.clear();
    size_ = kLead.size();
    for (ObjStatement statement{}; size_ < kBatchBytes && statements_.next(statement);) {
      if (statement.kind == ObjStatement::Kind::kVertex) ++points_before_;
      if (statement.kind != ObjStatement::Kind::kFace) continue;
      if (!batch_.empty() || !add_plain_triangle(statement)) offer(statement);
    }
    if (size_ == kLead.size()) {
      // tinyobjloader would not report faces without corners.
      for (const Face& face : batch_) writer_.add({}, face.at);
      return traits_type::eof();
    }
    text_[size_ - 1] = '\n';
    setg(text_.data(), text_.data(), text_.data() + size_);
    return text_[0];
  }

 private:
  static constexpr std::string_view kLead = "f ";
  static constexpr size_t kBatchBytes = 2048;
  static constexpr size_t kSafeDigits = 9;
  static constexpr size_t kLongestIndex = 10;

  struct Face {
    const char* at;
    int64_t points_before;
    size_t corners;
  };

  // Nearly every face of a large file is three bare numbers, which are quicker to take than to pass
  // on.
  bool add_plain_triangle(const ObjStatement& statement) {
    std::array<uint32_t, 3> corners = {};
    const char* at = begin_of(statement.arguments);
    const char* end = end_of(statement.arguments);
    for (uint32_t& corner : corners) {
      if (at == end || *at != ' ') return false;
      const auto [next, error] = std::from_chars(at + 1, end, corner);
      if (error != std::errc() || corner == 0 || corner > point_count_) return false;
      --corner;
      at = next;
    }
    if (at != end) return false;
    writer_.add(corners, begin_of(statement.keyword));
    return true;
  }

  void offer(const ObjStatement& statement) {
    Face face{begin_of(statement.keyword), points_before_, 0};
    std::string_view rest = statement.arguments;
    size_t size = size_;
    for (skip_blanks(rest); !rest.empty(); skip_blanks(rest)) {
      if (text_.size() <= size + kLongestIndex) text_.resize(2 * size + kBatchBytes);
      char* end = take_index(face, rest, text_.data() + size);
      *end = ' ';
      size = end + 1 - text_.data();
      ++face.corners;
    }
    size_ = size;
    batch_.push_back(face);
  }

  // Takes a corner such as 7/2/5 off the text, writes its vertex number and returns where it ends.
  char* take_index(const Face& face, std::string_view& text, char* out) const {
    const std::string_view all = text;
    const size_t sign = all[0] == '-' ? 1 : 0;
    const size_t longest = std::min(all.size(), sign + kSafeDigits);
    size_t size = sign;
    for (out[0] = '-'; size < longest && is_digit(all[size]); ++size) out[size] = all[size];
    if (size > sign && (size == all.size() || is_blank(all[size]))) {
      text.remove_prefix(size);
      return out + size;
    }
    if (size > sign && all[size] == '/') {
      text.remove_prefix(size);
      take_word(text);
      return out + size;
    }
    return respell(face, take_word(text), out);
  }

  char* respell(const Face& face, std::string_view corner, char* out) const {
    const std::optional<int64_t> index = whole_number(corner.substr(0, corner.find('/')));
    if (!index) {
      refuse(input_.place(face.at), "the corner " + excerpt(corner) + " is not a vertex number");
    }
    return std::to_chars(out, out + kLongestIndex, resolved(face, *index) + 1).ptr;
  }

  uint32_t resolved(const Face& face, int64_t index) const {
    const int64_t point = index < 0 ? face.points_before + index : index - 1;
    if (point < 0 || point >= point_count_) refuse_index(face, index);
    return static_cast<uint32_t>(point);
  }

  [[noreturn]] void refuse_index(const Face& face, int64_t index) const {
    std::string reason = "OBJ numbers vertices from 1";
    if (index > 0) reason = fmt::format("the file has only {}", point_count_);
    if (index < 0) reason = fmt::format("only {} come before it", face.points_before);
    refuse(input_.place(face.at),
           fmt::format("index out of range: a face uses vertex {}, but {}", index, reason),
           "correct the face or export the mesh again");
  }

  const Input& input_;
  ObjStatements statements_;
  FaceWriter writer_;
  int64_t points_before_;
  int64_t point_count_;
  std::vector<Face> batch_;
  std::string text_{kLead};
  size_t size_ = 0;  // of the batch's text
  std::vector<uint32_t> corners_;
};

}  // namespace

void read_obj_faces(const Input& input, std::string_view chunk, const Counts& before,
                    TriangleMesh& mesh) {
  tinyobj::callback_t callbacks;
  callbacks.index_cb = [](void* faces, tinyobj::index_t* indices, int /*count*/) {
    static_cast<FaceStream*>(faces)->add_faces(indices);
  };
  FaceStream faces(input, chunk, before, mesh);
  std::istream stream(&faces);
  stream.exceptions(std::ios::badbit);  // or it would swallow what underflow() throws
  tinyobj::LoadObjWithCallback(stream, callbacks, &faces);
}

}  // namespace sdfbake::mesh_io
