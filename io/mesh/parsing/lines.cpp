#include "io/mesh/parsing/lines.hpp"

#include <fmt/core.h>

namespace sdfbake::mesh_io {
namespace {

// The first place after `at` where a chunk may start.
const char* next_border(std::string_view text, const char* at, const MaySplit& may_split) {
  const char* end = end_of(text);
  while (at < end) {
    const char* line_end = std::find_if(at, end, is_line_end);
    at = std::find_if_not(line_end, end, is_blank);
    if (at == end) break;
    const char* line = at;
    while (!is_line_end(line[-1])) --line;
    if (!may_split || may_split({begin_of(text), line_end}, {at, end})) return line;
  }
  return end;
}

}  // namespace

void check_line_size(const Input& input, const char* at, size_t size) {
  if (size <= kMaxLineBytes) return;
  refuse(input.place(at),
         fmt::format("the line is longer than the limit of {}", size_text(kMaxLineBytes)),
         "check the file's line ends, or export the mesh as triangles");
}

std::vector<std::string_view> split_lines(std::string_view text, const MaySplit& may_split) {
  const size_t chunk_bytes = std::clamp<size_t>(text.size() / 256, 16 << 10, 256 << 10);
  std::vector<std::string_view> chunks;
  while (!text.empty()) {
    const char* target = text.data() + std::min(chunk_bytes, text.size());
    chunks.emplace_back(begin_of(text), next_border(text, target, may_split));
    text.remove_prefix(chunks.back().size());
  }
  return chunks;
}

}  // namespace sdfbake::mesh_io
