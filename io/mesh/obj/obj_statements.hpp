// OBJ text as statements: comments removed, continued lines joined.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "io/mesh/parsing/lines.hpp"

namespace sdfbake::mesh_io {

struct ObjStatement {
  enum class Kind { kVertex, kFace, kOther };

  Kind kind;
  std::string_view keyword;  // lies in the file, so it gives the statement's place
  std::string_view arguments;
  bool cut_off;  // the file ends before the line does, or after a continuation
};

inline ObjStatement::Kind obj_kind_of(std::string_view keyword) {
  if (is_word(keyword, "v")) return ObjStatement::Kind::kVertex;
  return is_word(keyword, "f") ? ObjStatement::Kind::kFace : ObjStatement::Kind::kOther;
}

// Takes a backslash off the end of the line, and says whether there was one.
inline bool take_continuation(std::string_view& line) {
  size_t size = line.size();
  while (size > 0 && is_blank(line[size - 1])) --size;
  if (size == 0 || line[size - 1] != '\\') return false;
  line = line.substr(0, size - 1);
  return true;
}

// Takes up to eight digits at once, and gives 0 if there is none. It reads eight bytes.
inline uint32_t take_digits(const char*& at) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t digits = 0;
  std::memcpy(&digits, at, sizeof digits);
  digits ^= '0' * kEachByte;
  const int count =
      std::countr_zero((digits | (digits + (128 - 10) * kEachByte)) & 128 * kEachByte) / 8;
  if (count == 0) return 0;
  at += count;
  // With zeros in front, neighbours are joined into twos, fours and the whole.
  digits <<= 64 - 8 * count;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>(digits * 10000 + (digits >> 32));
}

class ObjStatements {
 public:
  ObjStatements(const Input& input, std::string_view chunk)
      : input_(input), lines_(input, chunk), hashes_(chunk, '#') {}

  // False at the end of the chunk. The statement is valid until the next call.
  [[gnu::always_inline]] bool next(ObjStatement& statement) {
    while (!lines_.done()) {
      std::string_view line = take_line();
      const bool continued = take_continuation(line);
      statement.keyword = take_word(line);
      if (statement.keyword.empty()) continue;
      statement.kind = obj_kind_of(statement.keyword);
      statement.arguments = line;
      statement.cut_off = end_of(line) == end_of(input_.bytes);
      if (continued) join(statement);
      return true;
    }
    return false;
  }

  // Nearly every face of a large file is a line of three bare numbers, from 1 to `most`. If the
  // next line is one, this takes it and returns where it starts; otherwise null.
  [[gnu::always_inline]] const char* take_plain_triangle(uint64_t most,
                                                         std::array<uint32_t, 3>& corners) {
    const std::string_view rest = lines_.rest();
    if (rest.size() < sizeof "f 12345678 12345678 12345678" || rest[0] != 'f') return nullptr;
    const char* at = begin_of(rest) + 1;
    for (uint32_t& corner : corners) {
      if (*at++ != ' ') return nullptr;
      const uint32_t number = take_digits(at);
      if (number == 0 || number > most) return nullptr;
      corner = number - 1;
    }
    if (!is_line_end(*at)) return nullptr;
    lines_.end_line_at(at);
    return begin_of(rest);
  }

 private:
  // Old Windows programs print 1.#INF and 1.#QNAN, which must not be read as 1 and a comment.
  static bool is_in_number(std::string_view line, size_t hash) {
    return hash >= 2 && line[hash - 2] == '1' && (line[hash - 1] == '.' || line[hash - 1] == ',') &&
           hash + 1 < line.size() && line[hash + 1] >= 'A' && line[hash + 1] <= 'Z';
  }

  [[gnu::always_inline]] std::string_view take_line() {
    const std::string_view line = lines_.take();
    for (const char* hash = hashes_.next(begin_of(line)); hash < end_of(line);
         hash = hashes_.next(hash + 1)) {
      if (!is_in_number(line, hash - begin_of(line))) return {begin_of(line), hash};
    }
    return line;
  }

  [[gnu::noinline]] void join(ObjStatement& statement) {
    joined_ = statement.arguments;
    for (bool continued = true; continued;) {
      statement.cut_off = lines_.done();
      // A name that ends in a backslash, such as a folder's, must not swallow a vertex or a face.
      std::string_view next_word = first_word(lines_.rest());
      take_continuation(next_word);
      if (lines_.done() || obj_kind_of(next_word) != ObjStatement::Kind::kOther) break;
      std::string_view line = take_line();
      continued = take_continuation(line);
      statement.cut_off = end_of(line) == end_of(input_.bytes);
      joined_.append(" ").append(line);
      check_line_size(input_, begin_of(statement.keyword), joined_.size());
    }
    statement.arguments = joined_;
  }

  const Input& input_;
  Lines lines_;
  ByteFinder hashes_;
  std::string joined_;
};

}  // namespace sdfbake::mesh_io
