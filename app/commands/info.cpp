#include "app/commands/info.hpp"

#include <algorithm>

#include "app/batch/folders.hpp"
#include "app/commands/info_report.hpp"
#include "app/failure.hpp"
#include "app/options/values.hpp"
#include "app/report/console.hpp"
#include "app/report/json.hpp"
#include "core/plan/plan.hpp"
#include "io/field/field_file.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

class InfoCommand : public Command {
 public:
  void declare(Parser& parser) override {
    parser.arguments("FILE", inputs_, "Meshes, fields, or folders of them");
    parser.option("-r,--resolution", "N", "Of the bake that is estimated for a mesh (default: 256)",
                  [this](const std::string& text) {
                    options_.grid.resolution =
                        static_cast<int>(to_integer(text, 1, kMaxResolution));
                  });
    parser.option("--voxel-size", "S", "Likewise, in mesh units", [this](const std::string& text) {
      options_.grid.voxel_size = to_positive(text);
    });
    parser.flag("--strict", strict_, "A warning, such as a wrong hash, is an error");
    parser.excludes("--resolution", {"--voxel-size"});
  }

  Exit run(const Common& common) override {
    Exit code = Exit::kSuccess;
    for (const fs::path input : inputs_) {
      std::error_code unreadable;
      if (!fs::is_directory(input, unreadable)) {
        code = std::max(code, describe(input, common));
        continue;
      }
      FolderListing listing = list_files(input, is_known);
      if (listing.files.empty() && listing.errors.empty()) {
        listing.errors.emplace_back(Fault::kInput, Place{input.string()},
                                    "the folder holds no mesh and no field", "check the path");
      }
      for (const Error& error : listing.errors) code = std::max(code, report(input, error, common));
      for (const fs::path& file : listing.files) {
        if (!is_companion(input / file)) code = std::max(code, describe(input / file, common));
      }
    }
    return code;
  }

 private:
  static bool is_known(const fs::path& path) { return has_mesh_extension(path) || format_of(path); }

  static Exit report(const fs::path& path, const Error& error, const Common& common) {
    log_error(error);
    if (common.json) {
      print_json(
          JsonObject().add("input", path).add("status", "failed").add("error", error.what()));
    }
    return exit_of(error);
  }

  Exit describe(const fs::path& path, const Common& common) const {
    Description out;
    out.text = path.string() + ": ";
    out.json.add("input", path).add("status", "ok");
    try {
      if (has_mesh_extension(path)) {
        describe_mesh(path, options_, common.max_memory_bytes, out);
      } else {
        describe_field(path, out);
      }
      if (strict_) out.warnings.refuse_any();
    } catch (...) {
      return report(path, current_error(path.string()), common);
    }
    log_warnings(out.warnings, path.string());
    if (common.json) {
      print_json(out.json.add("warnings", out.warnings.texts(path.string()))
                     .add("error", std::optional<std::string>()));
    } else {
      print_result(out.text);
    }
    return Exit::kSuccess;
  }

  std::vector<std::string> inputs_;
  BakeOptions options_;
  bool strict_ = false;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace sdfbake
