#include "core/preview/sheet.hpp"

#include <algorithm>

#include "core/preview/font.hpp"
#include "core/preview/shade.hpp"
#include "core/preview/slice.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

constexpr int kMargin = 16;
constexpr int kPanelGap = 2;
constexpr int kLinePixels = 19;
constexpr int kLabelPixels = 2 * kLinePixels + 4;
constexpr int kMostWidth = 1760;
constexpr int kMostHeight = 1340;
constexpr Colour kAlarm = {208, 20, 36};
constexpr Colour kFaint = {120, 126, 136};

int cell_width(int side) { return 2 * side + kPanelGap; }
int column_pixels(int side) { return cell_width(side) + kMargin; }
int row_pixels(int side) { return side + kLabelPixels + kMargin; }
int most_columns(int side) { return std::max(1, (kMostWidth - kMargin) / column_pixels(side)); }

int shortest_axis(Index3 dims) {
  return dims.z <= lesser(dims.x, dims.y) ? 2 : (dims.x <= dims.y ? 0 : 1);
}

}  // namespace

size_t ContactSheet::capacity(int panel_pixels) {
  return most_columns(panel_pixels) *
         std::max(1, (kMostHeight - kMargin) / row_pixels(panel_pixels));
}

ContactSheet::ContactSheet(size_t cells, const PreviewOptions& options)
    : options_(options),
      columns_(std::min(static_cast<int>(cells), most_columns(options.panel_pixels))),
      picture_(kMargin + columns_ * column_pixels(options.panel_pixels),
               kMargin + (static_cast<int>(cells) + columns_ - 1) / columns_ *
                             row_pixels(options.panel_pixels)) {}

Panel ContactSheet::panel_of(size_t cell, int number) const {
  const int side = options_.panel_pixels;
  const auto place = static_cast<int>(cell);
  return {kMargin + place % columns_ * column_pixels(side) + number * (side + kPanelGap),
          kMargin + place / columns_ * row_pixels(side), side};
}

void ContactSheet::label(size_t cell, const std::string& name, const std::string& note,
                         bool is_alarm) {
  const Panel panel = panel_of(cell, 0);
  const double width = cell_width(panel.side);
  const double left = panel.left;
  const double top = panel.top;
  const double bottom = top + panel.side;
  picture_.write({left, bottom + kLinePixels}, 0, shortened(name, width));
  picture_.write({left, bottom + 2 * kLinePixels}, 0, shortened(note, width),
                 is_alarm ? kAlarm : kFaint);
  if (!is_alarm) return;
  const Point corners[] = {{left - 2, top - 2},
                           {left + width + 2, top - 2},
                           {left + width + 2, bottom + 2},
                           {left - 2, bottom + 2}};
  for (int i = 0; i < 4; ++i) picture_.stroke({corners[i], corners[(i + 1) % 4]}, 2, kAlarm);
}

void ContactSheet::draw_field(size_t cell, const std::string& name, const SparseField& field,
                              const FieldCheck& check) {
  const Grid& grid = field.grid;
  draw_shaded(picture_, panel_of(cell, 0), field);
  const SlicePlane section =
      section_of(grid.box, shortest_axis(grid.dims()), crossing_of_slices(field, options_));
  draw_slice(picture_, panel_of(cell, 1), field, section);

  std::string alarm;
  if (check.jumps > 0) alarm = "jumps by " + voxels_text(check.largest_jump_voxels, 3);
  if (field.is_signed && !check.has_inside) alarm += alarm.empty() ? "no inside" : ", no inside";
  const std::string size = dims_text(grid.dims()) + (field.is_signed ? "" : ", unsigned");
  label(cell, name, alarm.empty() ? size : alarm, !alarm.empty());
}

void ContactSheet::draw_failure(size_t cell, const std::string& name, const std::string& cause) {
  for (const int number : {0, 1}) {
    picture_.fill(panel_of(cell, number), [](int /*x*/, int /*y*/) { return kBackdrop; });
  }
  label(cell, name, cause, true);
}

}  // namespace sdfbake
