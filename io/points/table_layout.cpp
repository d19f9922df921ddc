#include "io/points/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "io/mesh/parsing/lines.hpp"
#include "io/points/rows.hpp"

namespace sdfbake {
namespace {

using namespace mesh_io;
using Cells = std::vector<std::string_view>;
using Columns = std::array<size_t, 3>;

// A comma comes after those that let it be a decimal comma.
constexpr std::string_view kRowSeparators = "\t;| ,";
constexpr std::string_view kHeaderSeparators = "\t;|, ";
constexpr size_t kMostLinesAbove = 1000;

Cells cells_of(std::string_view line, char separator) {
  Row row;
  take_row(line, separator, row);
  return std::move(row.cells);
}

bool is_number(std::string_view cell) { return number_in(cell).has_value(); }
bool starts_as_number(std::string_view cell) {
  const size_t first = cell.find_first_not_of("+-.");
  return first != std::string_view::npos && is_digit(cell[first]);
}
bool has_digit(std::string_view line) { return std::ranges::any_of(line, is_digit); }

bool is_unit(std::string_view cell) {
  const std::string word = lower_case(cell.substr(0, cell.find_first_of(")]")));
  for (const std::string_view unit :
       {"m", "cm", "mm", "um", "\xc2\xb5m", "\xb5m", "km", "in", "ft"}) {
    if (std::string_view(word).substr(word.find_first_of("([") + 1) == unit) return true;
  }
  return false;
}

// What programs write where they have no number.
bool is_gap(std::string_view cell) {
  const Cells gaps = {"na", "n/a", "null", "none", "-"};
  return cell.starts_with('#') || std::ranges::count(gaps, lower_case(cell)) > 0;
}

// What pandas writes for columns that have no names.
bool is_numbered_header(const Cells& cells) { return cells == Cells{"", "0", "1", "2"}; }

// The separator that makes the line a row with three numbers or more.
std::optional<char> separator_of(std::string_view line) {
  for (const char separator : kRowSeparators) {
    const Cells cells = cells_of(line, separator);
    const size_t numbers = std::ranges::count_if(cells, is_number);
    // A title may have numbers among its words, and a row numbers in a note.
    const auto is_label = [](std::string_view cell) {
      return is_number(cell) || cell.find(',') == std::string_view::npos;
    };
    const bool is_prose =
        separator == ' ' && (cells.size() > numbers + 2 || !std::ranges::all_of(cells, is_label));
    if (numbers >= 3 && !is_prose && !is_numbered_header(cells)) return separator;
  }
  return {};
}

// 3 for the likes of "X" and "x (mm)", 2 for "pos_x" and ParaView's "Points:0", 1 for "x_m" and
// "tip_x", and 0 for all else, such as "normal_x".
int fit_of(std::string_view name, int axis) {
  std::string text = lower_case(name.substr(0, name.find_first_of("([")));
  if (text == fmt::format("points:{}", axis) || text == fmt::format("points_{}", axis)) return 2;
  std::ranges::replace_if(text, [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
  const Cells words = cells_of(text, ' ');
  const auto has = [&](const std::string& word) { return std::ranges::count(words, word) > 0; };
  const std::string letter(1, "xyz"[axis]);
  if (words == Cells{letter}) return 3;
  for (const std::string place : {"p", "pos", "position", "point", "coord"}) {
    if (has(place + letter) || (has(place) && has(letter))) return 2;
  }
  const auto is_direction = [](std::string_view word) {
    return std::ranges::any_of(Cells{"norm", "vel", "acc", "rot", "orient", "dir", "grad", "force"},
                               [&](std::string_view start) { return word.starts_with(start); });
  };
  return has(letter) && std::ranges::none_of(words, is_direction) ? 1 : 0;
}

// For each axis, the columns whose names fit it best.
std::array<std::vector<size_t>, 3> candidates(const Cells& names) {
  std::array<std::vector<size_t>, 3> found;
  for (int axis = 0; axis < 3; ++axis) {
    for (int fit = 3; fit > 0 && found[axis].empty(); --fit) {
      for (size_t i = 0; i < names.size(); ++i) {
        if (fit_of(names[i], axis) == fit) found[axis].push_back(i);
      }
    }
  }
  return found;
}

std::optional<Columns> named_columns(const Cells& names) {
  const auto found = candidates(names);
  if (std::ranges::any_of(found, [](const auto& each) { return each.size() != 1; })) return {};
  const Columns columns = {found[0][0], found[1][0], found[2][0]};
  if (columns[0] == columns[1] || columns[1] == columns[2] || columns[0] == columns[2]) return {};
  return columns;
}

class LayoutFinder {
 public:
  explicit LayoutFinder(const Input& input) : input_(input) {}

  TableLayout find() {
    find_first_row();
    std::optional<TableLayout> layout;
    for (const std::string_view line : above_ | std::views::reverse) {
      if (!layout) layout = under_header(line);
    }
    if (!layout) layout = without_names();
    layout->has_labels = !is_number(cells_[0]) && std::ranges::count(layout->columns, 0) == 0;
    return *layout;
  }

 private:
  bool take_as_first_row(std::string_view line, std::string_view content) {
    const auto separator = separator_of(content);
    if (!separator) return false;
    first_ = line;
    separator_ = *separator;
    cells_ = cells_of(content, separator_);
    return true;
  }

  bool is_labelled_row(std::string_view line) const {
    return may_be_label(line) && !is_number(cells_[0]) &&
           separator_of(line.substr(1)) == separator_ &&
           cells_of(line.substr(1), separator_).size() == cells_.size();
  }

  void find_first_row() {
    for (Lines lines(input_, input_.bytes); !lines.done() && above_.size() < kMostLinesAbove;) {
      const std::string_view line = lines.take();
      if (take_as_first_row(line, line)) return;
      if (line.find_first_not_of(" \t,;|\"") != std::string_view::npos) above_.push_back(line);
    }
    // Every row may start with a label such as #ff8000.
    for (auto line = above_.begin(); line != above_.end(); ++line) {
      const size_t end = line->find_first_of("\t;|,");
      if (!may_be_label(*line) || end == line->npos || !take_as_first_row(*line, line->substr(end)))
        continue;
      above_.erase(line, above_.end());
      return;
    }
    const auto row = std::ranges::find_if(
        above_, [](std::string_view line) { return has_digit(line) && !is_comment(line); });
    constexpr const char* kRemedy = "give each point a row with its x, y and z";
    if (row == above_.end()) refuse({}, "the file holds no points", kRemedy);
    refuse(input_.place(begin_of(*row)), "expected three numbers, and found " + excerpt(*row),
           kRemedy);
  }

  // The text from the first line after `header` that is meant as a row, even a faulty one.
  template <class IsRow>
  std::string_view rows_after(const char* header, IsRow is_row) const {
    const auto row = std::ranges::find_if(above_, [&](std::string_view line) {
      return line.data() >= header && (is_comment(line) ? is_labelled_row(line) : is_row(line));
    });
    return {row == above_.end() ? first_.data() : row->data(), end_of(input_.bytes)};
  }

  std::optional<TableLayout> under_header(std::string_view line) const {
    // numpy.savetxt writes the header as a comment, with whatever separator it was typed with.
    const std::string_view text = is_comment(line) ? line.substr(line.find('#') + 1) : line;
    for (const char separator : separator_ + std::string(kHeaderSeparators)) {
      Cells names = cells_of(text, separator);
      // In "X (mm) Y (mm) Z (mm)", the units are no columns.
      const auto is_bracketed = [](std::string_view name) { return name.find_first_of("([") == 0; };
      if (separator == ' ') std::erase_if(names, is_bracketed);
      const auto columns = is_numbered_header(names) ? Columns{1, 2, 3} : named_columns(names);
      if (!columns || (is_comment(line) && names.size() != cells_.size())) continue;
      const auto is_row = [&](std::string_view row) {
        return std::ranges::count_if(cells_of(row, separator_), is_unit) < 3;
      };
      TableLayout layout = {rows_after(end_of(line), is_row), line, separator_, names.size(),
                            *columns};
      // R gives its column of row names no name.
      if (cells_.size() == names.size() + 1 && cells_[0] == "1" && first_.starts_with('"')) {
        ++layout.width;
        for (size_t& column : layout.columns) ++column;
      }
      return layout;
    }
    return {};
  }

  // Such a header says that the columns are not simply x, y and z.
  void refuse_some_names(std::string_view header) const {
    const Cells names = cells_of(header, separator_);
    if (names.size() != cells_.size()) return;
    const auto found = candidates(names);
    if (std::ranges::all_of(found, &std::vector<size_t>::empty)) return;
    for (int axis = 0; axis < 3; ++axis) {
      if (found[axis].size() == 1) continue;
      refuse(input_.place(begin_of(header)),
             fmt::format("the header has {} column for {}",
                         found[axis].empty() ? "no" : "more than one", "xyz"[axis]),
             "name exactly one column each x, y and z");
    }
  }

  TableLayout without_names() const {
    const std::string_view header = above_.empty() ? std::string_view() : above_.back();
    refuse_some_names(header);
    const auto is_row = [&](std::string_view line) {
      const Cells cells = cells_of(line, separator_);
      if (!cells.empty() && std::ranges::all_of(cells, is_gap)) return true;
      if (cells.size() == cells_.size() && std::ranges::all_of(cells, starts_as_number))
        return true;
      return separator_ == ' ' ? is_number(first_word(line))
                               : std::ranges::any_of(cells, is_number);
    };
    TableLayout layout = {
        rows_after(begin_of(input_.bytes), is_row), {}, separator_, cells_.size(), {}};
    if (header.data() != nullptr && header.data() < layout.rows.data()) {
      layout.header = header;
    }
    std::vector<size_t> numbers;
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (is_number(cells_[i])) numbers.push_back(i);
    }
    layout.counts_rows = numbers.size() == 4 && (cells_[0] == "0" || cells_[0] == "1");
    if (numbers.size() != 3 && !layout.counts_rows) {
      refuse(input_.place(begin_of(first_)),
             fmt::format("the row has {} numbers, and no header says which are the point",
                         numbers.size()),
             kNameColumns);
    }
    std::copy(numbers.end() - 3, numbers.end(), layout.columns.begin());
    return layout;
  }

  const Input& input_;
  std::vector<std::string_view> above_;  // the lines before the first sound row, unless empty
  std::string_view first_;               // that row
  char separator_ = ',';
  Cells cells_;  // of that row
};

}  // namespace

TableLayout find_layout(const Input& input) { return LayoutFinder(input).find(); }

}  // namespace sdfbake
