#include "io/points/point_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "io/mesh/parsing/lines.hpp"
#include "io/points/read_points.hpp"
#include "io/points/rows.hpp"
#include "io/points/table_layout.hpp"

namespace sdfbake {
namespace {

using namespace mesh_io;

constexpr const char* kCorrectRow = "correct the row or leave it out";

class TableReader {
 public:
  explicit TableReader(const Input& input) : input_(input), layout_(find_layout(input)) {}

  Buffer<Vec3d> read() {
    Buffer<Vec3d> points;
    const std::string_view all = layout_.rows;
    // A row takes a line, and at least six bytes with its end.
    const size_t lines = std::max(std::ranges::count(all, '\n'), std::ranges::count(all, '\r'));
    points.reserve(std::min(lines, all.size() / 6) + 1);
    std::string_view first;
    for (std::string_view rest = all; !rest.empty();) {
      report_progress("parsing",
                      1 - static_cast<double>(rest.size()) / static_cast<double>(all.size()));
      if (!take_labelled_row(rest)) take_row(rest, layout_.separator, row_);
      // Files that were joined repeat their header.
      if (row_.cells.empty() || unindented(row_.text) == unindented(layout_.header)) continue;
      check_row(points.size());
      points.push_back({coordinate(0), coordinate(1), coordinate(2)});
      if (first.empty()) first = row_.text;
    }
    if (points.empty()) refuse({}, "the file holds no points", kCorrectRow);
    warn_of_numbered_header(first);
    warn_of_doubtful_count(points, first);
    return points;
  }

 private:
  static std::string_view unindented(std::string_view line) {
    skip_blanks(line);
    return line;
  }

  [[noreturn]] void fail(std::string cause, std::string remedy = kCorrectRow) const {
    refuse(input_.place(begin_of(row_.text)), std::move(cause), std::move(remedy));
  }

  // Among labels, a row that starts with a # and has a point is no comment.
  bool take_labelled_row(std::string_view& text) {
    if (!layout_.has_labels || !may_be_label(text)) return false;
    std::string_view rest = text.substr(1);
    take_row(rest, layout_.separator, row_);
    const auto has_number = [&](size_t column) {
      return column < row_.cells.size() && number_in(row_.cells[column]);
    };
    if (!std::ranges::all_of(layout_.columns, has_number)) return false;
    text = rest;
    return true;
  }

  void check_row(size_t index) {
    if (row_.has_open_quote) fail("a quote is never closed");
    if (row_.cells.size() > layout_.width) {
      fail(fmt::format("the row has {} cells, and the table {} columns", row_.cells.size(),
                       layout_.width),
           layout_.separator == ','
               ? "if it has decimal commas, separate the cells with semicolons; else correct it"
               : kCorrectRow);
    }
    if (!layout_.counts_rows) return;
    if (index == 0) first_number_ = number_in(row_.cells[0]).value_or(0);
    if (number_in(row_.cells[0]) == first_number_ + static_cast<double>(index)) return;
    fail("the rows have four numbers, and the first does not count them", kNameColumns);
  }

  double coordinate(int axis) {
    const size_t column = layout_.columns[axis];
    const std::string_view cell = column < row_.cells.size() ? row_.cells[column] : "";
    const char name = "xyz"[axis];
    if (cell.empty()) fail(fmt::format("{} is missing from {}", name, excerpt(row_.text)));
    const std::optional<double> value = number_in(cell);
    if (!value) fail(fmt::format("{} is {}, which is not a number", name, excerpt(cell)));
    if (!(std::abs(*value) <= kFarthestCoordinate)) {
      fail(fmt::format("{} is {}, which is {}", name, excerpt(cell),
                       std::isfinite(*value) ? "too large" : "not finite"));
    }
    has_point_ = has_point_ || cell.find('.') != std::string_view::npos;
    has_comma_ = has_comma_ || cell.find(',') != std::string_view::npos;
    if (has_point_ && has_comma_) {
      fail(fmt::format("with {}, the coordinates have both points and commas, so either may group "
                       "thousands",
                       excerpt(cell)),
           "write all numbers one way, without thousands separators");
    }
    return *value;
  }

  void warn_of_numbered_header(std::string_view first) const {
    if (first != "0,1,2" || !layout_.header.empty() || !has_point_) return;
    input_.warnings.add("numbered-header",
                        "read 0,1,2 as a point; if it is a header, write x,y,z in its place",
                        input_.place(begin_of(first)));
  }

  // A last number that never changes may as well be a radius, after points that step along x.
  void warn_of_doubtful_count(const Buffer<Vec3d>& points, std::string_view first) const {
    const auto is_level = [&](Vec3d point) { return point.z == points[0].z; };
    if (!layout_.counts_rows || !std::ranges::all_of(points, is_level)) return;
    input_.warnings.add(
        "counted-rows",
        fmt::format("took the first of four numbers to count the rows; if it is x, {}",
                    kNameColumns),
        input_.place(begin_of(first)));
  }

  const Input& input_;
  const TableLayout layout_;
  Row row_;
  double first_number_ = 0;
  bool has_point_ = false, has_comma_ = false;  // in a coordinate
};

}  // namespace

Buffer<Vec3d> read_point_table(const Input& input) { return TableReader(input).read(); }

}  // namespace sdfbake
