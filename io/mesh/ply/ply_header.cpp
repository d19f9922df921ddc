#include "io/mesh/ply/ply_header.hpp"

#include <algorithm>
#include <array>

#include "io/mesh/parsing/lines.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake::mesh_io {
namespace {

using Role = PlyProperty::Role;

struct TypeNames {
  std::string_view plain, sized;
  Scalar type;
};

constexpr auto kTypes = std::to_array<TypeNames>({
    {"char", "int8", Scalar::kInt8},
    {"uchar", "uint8", Scalar::kUint8},
    {"short", "int16", Scalar::kInt16},
    {"ushort", "uint16", Scalar::kUint16},
    {"int", "int32", Scalar::kInt32},
    {"uint", "uint32", Scalar::kUint32},
    {"int64", "int64", Scalar::kInt64},
    {"uint64", "uint64", Scalar::kUint64},
    {"float", "float32", Scalar::kFloat32},
    {"double", "float64", Scalar::kFloat64},
});

Scalar type_of(const Input& input, std::string_view word) {
  for (const TypeNames& names : kTypes) {
    if (is_word(word, names.plain) || is_word(word, names.sized)) return names.type;
  }
  refuse(input.place(begin_of(word)), excerpt(word) + " is not a PLY property type");
}

std::endian order_of(const Input& input, std::string_view word) {
  if (is_word(word, "binary_big_endian")) return std::endian::big;
  if (is_word(word, "binary_little_endian") || is_word(word, "ascii")) return std::endian::little;
  refuse(input.place(begin_of(word)), excerpt(word) + " is not a PLY format");
}

PlyElement read_element(const Input& input, std::string_view line) {
  const std::string_view name = take_word(line);
  const std::string_view count_word = take_word(line);
  const std::optional<int64_t> count = whole_number(count_word);
  if (!count || *count < 0) {
    refuse(input.place(begin_of(name)), excerpt(count_word) + " is not a count of elements");
  }
  auto role = PlyElement::Role::kUnused;
  if (is_word(name, "vertex")) role = PlyElement::Role::kVertices;
  if (is_word(name, "face")) role = PlyElement::Role::kFaces;
  if (is_word(name, "tristrips")) role = PlyElement::Role::kStrips;
  return {*count > 0 ? role : PlyElement::Role::kUnused, name, static_cast<uint64_t>(*count)};
}

Role role_of(const PlyElement& element, std::string_view name, bool is_list) {
  if (element.role == PlyElement::Role::kUnused) return Role::kUnused;
  if (element.role != PlyElement::Role::kVertices) {
    const bool corners = is_word(name, "vertex_indices") || is_word(name, "vertex_index");
    return is_list && corners ? Role::kCorners : Role::kUnused;
  }
  if (is_list) return Role::kUnused;
  if (is_word(name, "x")) return Role::kX;
  if (is_word(name, "y")) return Role::kY;
  return is_word(name, "z") ? Role::kZ : Role::kUnused;
}

void add_property(const Input& input, std::string_view line, PlyElement& element) {
  PlyProperty property{};
  std::string_view type = take_word(line);
  if (is_word(type, "list")) {
    property.length_type = type_of(input, take_word(line));
    type = take_word(line);
  }
  property.type = type_of(input, type);
  property.role = role_of(element, take_word(line), property.length_type.has_value());
  element.properties.push_back(property);
  if (property.role != Role::kUnused) element.needed_properties = element.properties.size();
}

void check_elements(const Input& input, const std::vector<PlyElement>& elements) {
  bool has_vertices = false;
  for (const PlyElement& element : elements) {
    const Place place = input.place(begin_of(element.name));
    const auto has = [&](Role role) {
      return std::count_if(element.properties.begin(), element.properties.end(),
                           [&](const PlyProperty& property) { return property.role == role; }) == 1;
    };
    if (element.role == PlyElement::Role::kVertices) {
      if (std::exchange(has_vertices, true)) refuse(place, "the header lists vertices twice");
      if (!has(Role::kX) || !has(Role::kY) || !has(Role::kZ)) {
        refuse(place, "vertices need the properties x, y and z, once each");
      }
    } else if (element.role != PlyElement::Role::kUnused && !has(Role::kCorners)) {
      refuse(place, "faces need one list property named vertex_indices");
    }
  }
}

// Binary data may start with a line feed, so a CR before it is a whole line end in a header whose
// first line ends so.
std::string_view body_after(std::string_view bytes, std::string_view last_line) {
  const std::string_view rest(end_of(last_line), end_of(bytes));
  const std::string_view first_end(std::find_if(begin_of(bytes), end_of(bytes), is_line_end),
                                   end_of(bytes));
  const bool lone_returns = first_end.starts_with('\r') && line_end_size(first_end) == 1;
  return rest.substr(std::min(line_end_size(rest), lone_returns ? 1 : rest.size()));
}

}  // namespace

bool is_binary_ply(std::string_view bytes) {
  Warnings unused;
  const Input head{bytes.substr(0, size_t{1} << 20), unused};
  for (Lines lines(head, head.bytes); !lines.done();) {
    std::string_view line = lines.take();
    if (is_word(take_word(line), "format")) return !is_word(take_word(line), "ascii");
  }
  return false;
}

PlyHeader read_ply_header(const Input& input) {
  PlyHeader header;
  bool has_format = false;
  for (Lines lines(input, input.bytes); !lines.done();) {
    std::string_view line = lines.take();
    const std::string_view keyword = take_word(line);
    const Place place = input.place(begin_of(keyword));
    if (lines.done() && !is_word(keyword, "end_header")) break;
    if (is_word(keyword, "format")) {
      if (std::exchange(has_format, true)) refuse(place, "the header has two formats");
      header.order = order_of(input, take_word(line));
    } else if (is_word(keyword, "element")) {
      header.elements.push_back(read_element(input, line));
    } else if (is_word(keyword, "property")) {
      if (header.elements.empty()) refuse(place, "a property comes before any element");
      add_property(input, line, header.elements.back());
    } else if (is_word(keyword, "end_header")) {
      if (!has_format) refuse(place, "the header has no \"format\" line");
      check_elements(input, header.elements);
      header.body = body_after(input.bytes, line);
      return header;
    } else if (!header.elements.empty() && !keyword.empty() && keyword[0] != '#' &&
               !is_word(keyword.substr(0, 7), "comment") && !is_word(keyword, "obj_info")) {
      // Free text is harmless before the elements. Among them, it may be a garbled property.
      refuse(place, "expected an element, a property or \"end_header\", not " + excerpt(keyword));
    }
  }
  refuse({}, "the file is truncated, or not PLY: it has no \"end_header\" line", kCopyAgain);
}

}  // namespace sdfbake::mesh_io
