// STL, text and binary. Every facet has points of its own.
#include <fmt/core.h>

#include <algorithm>

#include "io/mesh/formats.hpp"
#include "io/mesh/mesh_builder.hpp"
#include "io/mesh/parsing/binary.hpp"
#include "io/mesh/parsing/encoding.hpp"
#include "io/mesh/parsing/lines.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake::mesh_io {
namespace {

constexpr size_t kCountOffset = 80;
constexpr size_t kHeaderBytes = 84;
constexpr size_t kFacetBytes = 50;
constexpr size_t kVectorBytes = 12;

uint64_t counted_facets(std::string_view bytes) {
  return load<uint32_t>(bytes.data() + kCountOffset);
}

// The header of a binary file may say anything, "solid" too: only its length tells.
bool has_binary_length(std::string_view bytes) {
  return bytes.size() >= kHeaderBytes &&
         bytes.size() == kHeaderBytes + kFacetBytes * counted_facets(bytes) &&
         counted_facets(bytes) > 0;
}

uint64_t facets_to_read(const Input& input) {
  const std::string_view bytes = input.bytes;
  if (bytes.size() < kHeaderBytes) {
    refuse(input.place(end_of(bytes)), "the file is truncated: it ends within the binary header",
           kCopyAgain);
  }
  const uint64_t counted = counted_facets(bytes);
  const uint64_t present = (bytes.size() - kHeaderBytes) / kFacetBytes;
  if (counted > present) {
    refuse(input.place(end_of(bytes)),
           fmt::format("the file is truncated, or not STL: its binary header counts {} facets, "
                       "but it holds {}",
                       counted, present),
           kCopyAgain);
  }
  const std::string_view rest = bytes.substr(kHeaderBytes + counted * kFacetBytes);
  if (rest.size() % kFacetBytes != 0 || rest.find_first_not_of('\0') == std::string_view::npos) {
    warn_of_surplus(input, rest);
    return counted;
  }
  const Place place = input.place(bytes.data() + kCountOffset);
  const std::string cause =
      fmt::format("the header counts {} facets, but the file holds {}", counted, present);
  if (counted > 0) refuse(place, cause);
  // An exporter that writes to a stream cannot go back to fill in the count.
  input.warnings.add("facet-count", cause + "; read them all", place);
  return present;
}

TriangleMesh read_binary(const Input& input) {
  const uint64_t count = facets_to_read(input);
  TriangleMesh mesh = allocate_mesh({.points = 3 * count, .faces = count, .triangles = count});
  parallel_for(count, 1 << 13, [&](size_t facet) {
    const char* at = input.bytes.data() + kHeaderBytes + facet * kFacetBytes;
    const auto first = static_cast<uint32_t>(3 * facet);
    for (uint32_t corner = 0; corner < 3; ++corner) {
      at += kVectorBytes;  // the normal comes first
      const Vec3d point{load<float>(at), load<float>(at + 4), load<float>(at + 8)};
      mesh.points[first + corner] = checked_point(input, at, point);
    }
    mesh.triangles[facet] = {first, first + 1, first + 2};
  });
  resolve_points(input, mesh, Form::kBinary);
  return mesh;
}

struct Facet {
  const char* at;
  size_t corners;
};

// The facets in one chunk of text. It goes by words, since some exporters break lines elsewhere.
struct TextChunk {
  std::vector<Vec3d> points;
  std::vector<Facet> facets;
  Coordinates coordinates;
  bool closed = false;  // the last thing in it is the end of a solid

  void read(const Input& input, std::string_view text) {
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) {
      const bool cut_off = end_of(word) == end_of(input.bytes) && !closed;
      if (is_word(word, std::string_view("facet").substr(0, cut_off ? word.size() : SIZE_MAX))) {
        read_facet(input, text, begin_of(word));
        closed = false;
      } else if (is_word(word, "vertex")) {
        refuse(input.place(begin_of(word)), "a vertex is outside any facet");
      } else {
        const bool ends_solid = is_word(word.substr(0, 8), "endsolid") || is_word(word, "end");
        closed = closed || ends_solid;
        if (!ends_solid && !is_word(word.substr(0, 5), "solid") && word[0] != '#') {
          input.warnings.add("unknown-statement", "skipped the unknown statement " + excerpt(word),
                             input.place(begin_of(word)));
        }
        skip_name(text, word[0] != '#');
      }
    }
  }

 private:
  // Skips the rest of the line, or only as far as a facet that follows on the same line.
  static void skip_name(std::string_view& text, bool facet_may_follow) {
    while (!text.empty() && !is_line_end(text[0])) {
      if (is_blank(text[0])) {
        text.remove_prefix(1);
        continue;
      }
      std::string_view rest = text;
      const bool facet = is_word(take_word(rest), "facet");
      if (facet_may_follow && facet && is_word(first_word(rest), "normal")) return;
      text = rest;
    }
  }

  void read_facet(const Input& input, std::string_view& text, const char* at) {
    const size_t first = points.size();
    // Until the loop starts there is only the normal, which may be anything.
    for (bool in_loop = false;;) {
      const std::string_view word = take_word(text);
      if (is_word(word, "vertex")) {
        points.push_back(coordinates.take_point(input, text, begin_of(word)));
        in_loop = true;
      } else if (is_word(word, "loop") || is_word(word, "endloop") || is_word(word, "end")) {
        in_loop = true;
      } else if (is_word(word, "endfacet") ||
                 (is_word(word, "facet") && follows_end(input, word))) {
        break;
      } else if (end_of(word) == end_of(input.bytes)) {
        refuse(input.place(at), "the file is truncated: it ends in the middle of a facet",
               kCopyAgain);
      } else if (word.empty() || is_word(word, "facet")) {
        refuse(input.place(at), "the facet has no \"endfacet\"");
      } else if (word[0] == '#') {
        skip_name(text, false);
      } else if (in_loop && is_letter(word[0])) {
        refuse(input.place(begin_of(word)),
               "expected \"vertex\" or \"endloop\", not " + excerpt(word));
      }
    }
    facets.push_back({at, points.size() - first});
  }

  // Some exporters write "end facet".
  static bool follows_end(const Input& input, std::string_view word) {
    const std::string_view before(begin_of(input.bytes), begin_of(word));
    return before.size() >= 4 && is_word(before.substr(before.size() - 4), "end ");
  }
};

TriangleMesh read_facets(const Input& input) {
  const auto texts = split_lines(input.bytes, [](std::string_view, std::string_view after) {
    return is_word(first_word(after), "facet");
  });
  std::vector<TextChunk> chunks(texts.size());
  std::vector<Counts> counts(texts.size());
  std::vector<Coordinates> coordinates(texts.size());
  for_each_run(input, texts.size(), [&](size_t i, const Input& part) {
    TextChunk chunk;
    chunk.read(part, texts[i]);
    Counts own{.points = chunk.points.size()};
    for (const Facet& facet : chunk.facets) own.add_face(facet.corners);
    counts[i] = own;
    coordinates[i] = chunk.coordinates;
    chunks[i] = std::move(chunk);
  });
  Coordinates::check_commas(input, coordinates);
  const std::vector<Counts> before = running_totals(counts);
  TriangleMesh mesh = allocate_mesh(before.back());
  for_each_run(input, texts.size(), [&](size_t i, const Input& part) {
    const TextChunk chunk = std::move(chunks[i]);
    auto point = static_cast<uint32_t>(before[i].points);
    std::copy(chunk.points.begin(), chunk.points.end(), mesh.points.data() + point);
    FaceWriter writer(part, mesh, before[i]);
    std::vector<uint32_t> corners;
    for (const Facet& facet : chunk.facets) {
      corners.resize(facet.corners);
      for (uint32_t& corner : corners) corner = point++;
      writer.add(corners, facet.at);
    }
    if (i + 1 == texts.size() && !chunk.closed) {
      part.warnings.add("no-endsolid", "the file has no closing \"endsolid\"; it may be truncated",
                        part.place(end_of(part.bytes) - 1));
    }
  });
  resolve_points(input, mesh, Form::kText);
  return mesh;
}

}  // namespace

bool looks_like_stl(std::string_view bytes) {
  if (has_binary_length(bytes)) return true;
  const std::string head = text_head(bytes);
  return is_word(first_word(head), "solid") || is_word(first_word(head), "facet");
}

TriangleMesh read_stl(const Input& input) {
  if (has_binary_length(input.bytes) || text_head(input.bytes).empty()) return read_binary(input);
  TriangleMesh mesh;
  read_text(input, [&](const Input& text) { mesh = read_facets(text); });
  return mesh;
}

}  // namespace sdfbake::mesh_io
