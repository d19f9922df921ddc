// Cuts a table's text into rows of cells.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace sdfbake {

struct Row {
  std::string_view text;  // without its line end
  // Without quotes or blanks around them, and without the empty ones at the end.
  std::vector<std::string_view> cells;
  bool has_open_quote = false;  // it ran on to the end of the text
};

// Whether the text starts with a #, and not as a spreadsheet's #N/A or #REF! does.
bool is_comment(std::string_view text);

// Whether it starts with a # and no blank, as a label such as #2 or #ff8000 does too.
bool may_be_label(std::string_view text);

// Takes a row off the text. A space as the separator stands for any run of blanks. A quoted cell
// may hold separators and line ends, and a # at the start of a cell begins a comment.
void take_row(std::string_view& text, char separator, Row& row);

// With a decimal point or a decimal comma. It need not be finite.
std::optional<double> number_in(std::string_view cell);

}  // namespace sdfbake
