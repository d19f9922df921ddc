// A contact sheet: many fields on one picture, each with its name and what is wrong with it.
#pragma once

#include <optional>
#include <string>

#include "core/field/check.hpp"
#include "core/preview/canvas.hpp"
#include "core/preview/preview.hpp"

namespace sdfbake {

// Cells are filled one after another, so only one field has to be in memory.
class ContactSheet {
 public:
  static constexpr int kUsualPanelPixels = 160;

  // The most fields that one sheet holds, so that it still fits a screen.
  static size_t capacity(int panel_pixels);

  ContactSheet(size_t cells, const PreviewOptions& options);

  // A shaded view, and a slice across the box's shortest side.
  void draw_field(size_t cell, const std::string& name, const SparseField& field,
                  const FieldCheck& check);
  // For a file that could not be read.
  void draw_failure(size_t cell, const std::string& name, const std::string& cause);

  const Picture& picture() const { return picture_; }

 private:
  // `number` is 0 or 1.
  Panel panel_of(size_t cell, int number) const;
  void label(size_t cell, const std::string& name, const std::string& note, bool is_alarm);

  PreviewOptions options_;
  int columns_;
  Picture picture_;
};

}  // namespace sdfbake
