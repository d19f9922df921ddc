#include "app/commands/preview.hpp"

#include "app/options/values.hpp"
#include "app/report/console.hpp"
#include "app/report/json.hpp"
#include "core/preview/preview.hpp"
#include "io/field/field_file.hpp"
#include "io/mesh/read_mesh.hpp"
#include "io/picture/png.hpp"

namespace sdfbake {
namespace {

class PreviewCommand : public Command {
 public:
  void declare(Parser& parser) override {
    parser.argument("FIELD", input_, "A field in any format");
    parser.option("-o,--output", "PICTURE.png", "Default: beside the field",
                  [this](const std::string& text) { output_ = to_picture_path(text); });
    parser.option("--at", "X,Y,Z", "The point that the slices pass through (default: the middle)",
                  [this](const std::string& text) { options_.through_world = to_point(text); });
    parser.option("--size", "PIXELS", "The side of each of the four panels (default: 400)",
                  [this](const std::string& text) {
                    options_.panel_pixels = static_cast<int>(to_integer(text, 160, 2000));
                  });
  }

  Exit run(const Common& common) override {
    if (has_mesh_extension(input_)) {
      throw Error(Fault::kInput, {input_}, "it is a mesh, not a field",
                  "bake it first, and preview the result");
    }
    const StoredField stored = read_field(input_);
    log_warnings(stored.warnings, input_);
    if (output_.empty()) output_ = std::filesystem::path(input_).replace_extension(".png");
    const Picture picture = draw_preview(stored.field, options_);
    write_png(output_, picture);
    log_info(input_ + " -> " + output_.string());
    if (common.json) {
      print_json(JsonObject()
                     .add("input", input_)
                     .add("output", output_)
                     .add("width", picture.width())
                     .add("height", picture.height()));
    }
    return Exit::kSuccess;
  }

 private:
  std::string input_;
  std::filesystem::path output_;
  PreviewOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_preview_command() { return std::make_unique<PreviewCommand>(); }

}  // namespace sdfbake
