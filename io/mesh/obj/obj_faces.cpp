#include "io/mesh/obj/obj_faces.hpp"

#include <fmt/core.h>
#include <tiny_obj_loader.h>

#include <array>
#include <charconv>
#include <sstream>

#include "io/mesh/obj/obj_statements.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake::mesh_io {
namespace {

// tinyobjloader is given only vertex numbers, each known to fit an int. It spends as long on a
// statement as on several corners, so it gets a batch of faces as one. Its versions differ in how
// far they read before they call back, so each batch is a whole stream and is used once that is
// done.
class FaceReader {
 public:
  FaceReader(const Input& input, const Counts& before, TriangleMesh& mesh)
      : input_(input),
        writer_(input, mesh, before),
        points_before_(static_cast<int64_t>(before.points)),
        point_count_(static_cast<int64_t>(mesh.points.size())) {}

  void read(std::string_view chunk) {
    ObjStatements statements(input_, chunk);
    for (ObjStatement statement{};;) {
      std::array<uint32_t, 3> corners = {};
      if (const char* at =
              batch_.empty() ? statements.take_plain_triangle(point_count_, corners) : nullptr) {
        writer_.add(corners, at);
        continue;
      }
      if (!statements.next(statement)) break;
      if (statement.kind == ObjStatement::Kind::kVertex) ++points_before_;
      if (statement.kind == ObjStatement::Kind::kFace) offer(statement);
      if (size_ >= kBatchBytes) add_batch();
    }
    add_batch();
  }

 private:
  static constexpr std::string_view kLead = "f ";
  static constexpr size_t kBatchBytes = 8192;
  static constexpr size_t kSafeDigits = 9;
  static constexpr size_t kLongestIndex = 10;

  struct Face {
    const char* at;
    int64_t points_before;
    size_t corners;
  };

  void load_indices() {
    tinyobj::callback_t callbacks;
    callbacks.index_cb = [](void* all, tinyobj::index_t* indices, int count) {
      for (const tinyobj::index_t& index : std::span(indices, count)) {
        static_cast<std::vector<int>*>(all)->push_back(index.vertex_index);
      }
    };
    text_[size_ - 1] = '\n';
    std::istringstream stream(text_.substr(0, size_));
    stream.exceptions(std::ios::badbit);  // or it would swallow a want of memory
    tinyobj::LoadObjWithCallback(stream, callbacks, &indices_);
  }

  void add_batch() {
    indices_.clear();
    if (size_ > kLead.size()) load_indices();
    size_t next = 0;
    for (const Face& face : batch_) {
      corners_.resize(face.corners);
      for (uint32_t& corner : corners_) corner = resolved(face, indices_.at(next++));
      writer_.add(corners_, face.at);
    }
    batch_.clear();
    size_ = kLead.size();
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
  FaceWriter writer_;
  int64_t points_before_;
  int64_t point_count_;
  std::vector<Face> batch_;
  std::string text_{kLead};
  size_t size_ = kLead.size();  // of the batch's text
  std::vector<int> indices_;
  std::vector<uint32_t> corners_;
};

}  // namespace

void read_obj_faces(const Input& input, std::string_view chunk, const Counts& before,
                    TriangleMesh& mesh) {
  FaceReader(input, before, mesh).read(chunk);
}

}  // namespace sdfbake::mesh_io
