#include "io/points/rows.hpp"

#include <algorithm>

#include "io/mesh/parsing/lines.hpp"
#include "io/mesh/parsing/numbers.hpp"

namespace sdfbake {
namespace {

using namespace mesh_io;

std::string_view stripped(std::string_view cell) {
  skip_blanks(cell);
  while (!cell.empty() && is_blank(cell.back())) cell.remove_suffix(1);
  return cell;
}

template <class Stop>
std::string_view take_until(std::string_view& text, Stop stop) {
  const std::string_view taken(text.begin(), std::ranges::find_if(text, stop));
  text.remove_prefix(taken.size());
  return taken;
}

// Two quotes in a row stand for one.
size_t closing_quote(std::string_view text) {
  size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at).starts_with("\"\""))
    at = text.find('"', at + 2);
  return at;
}

}  // namespace

bool is_comment(std::string_view text) {
  skip_blanks(text);
  if (!text.starts_with('#')) return false;
  const std::string_view word =
      take_until(text, [](char c) { return is_blank(c) || c == ',' || c == ';'; });
  return word != "#N/A" && word != "#NV" && !word.ends_with('!') && !word.ends_with('?');
}

bool may_be_label(std::string_view text) {
  return text.size() > 1 && text[0] == '#' && !is_blank(text[1]) && !is_line_end(text[1]) &&
         is_comment(text);
}

void take_row(std::string_view& text, char separator, Row& row) {
  const char* begin = text.data();
  const auto ends_cell = [&](char c) {
    return is_line_end(c) || (separator == ' ' ? is_blank(c) : c == separator);
  };
  row.cells.clear();
  row.has_open_quote = false;
  for (;;) {
    take_until(text, [&](char c) {
      return !is_blank(c) || is_line_end(c) || (c == separator && c != ' ');
    });
    // In a later cell, #ff8000 is a colour.
    if (text.starts_with("# ") || (row.cells.empty() && text.starts_with('#') && is_comment(text)))
      take_until(text, is_line_end);
    const char* start = text.data();
    std::optional<std::string_view> quoted;
    if (text.starts_with('"')) {
      const size_t close = closing_quote(text);
      row.has_open_quote = close == std::string_view::npos;
      quoted = text.substr(1, close - 1);
      text.remove_prefix(row.has_open_quote ? text.size() : close + 1);
    }
    const bool has_more = !stripped(take_until(text, ends_cell)).empty();
    row.cells.push_back(
        stripped(quoted && !has_more ? *quoted : std::string_view(start, begin_of(text))));
    if (text.empty() || is_line_end(text[0])) break;
    text.remove_prefix(1);
  }
  row.text = {begin, begin_of(text)};
  text.remove_prefix(line_end_size(text));
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
}

std::optional<double> number_in(std::string_view cell) {
  // Those commas are separators, as in "1, 2, 3".
  if (cell.starts_with(',') || cell.ends_with(',')) return {};
  const std::optional<double> value = Coordinates().take(cell, nullptr);
  return cell.empty() ? value : std::nullopt;
}

}  // namespace sdfbake
