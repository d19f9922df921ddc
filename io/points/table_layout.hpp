// Finds where a table's rows start, what separates their cells, and which of those are x, y and z.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "io/mesh/input.hpp"

namespace sdfbake {

constexpr const char* kNameColumns = "name the columns x, y and z in a header";

struct TableLayout {
  std::string_view rows;    // the text after the titles and the header
  std::string_view header;  // empty if there is none
  char separator;
  size_t width;  // no row has more cells
  std::array<size_t, 3> columns;
  bool counts_rows = false;  // only if the first column does so are these the right ones
  bool has_labels = false;   // in the first column, so a row may start with a #
};

// Throws an input Error if there are no points, or if the columns are in doubt.
TableLayout find_layout(const mesh_io::Input& input);

}  // namespace sdfbake
