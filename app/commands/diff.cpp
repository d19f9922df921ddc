#include "app/commands/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "api/options/values.hpp"
#include "app/batch/batch.hpp"
#include "app/batch/folders.hpp"
#include "app/report/console.hpp"
#include "app/report/diff_junit.hpp"
#include "app/report/diff_report.hpp"
#include "app/report/json.hpp"
#include "core/os/output_file.hpp"
#include "core/preview/difference.hpp"
#include "io/field/field_file.hpp"
#include "io/mesh/read_mesh.hpp"
#include "io/picture/png.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;
using Badness = std::pair<double, size_t>;

double size_or_zero(const fs::path& path) {
  std::error_code unknown;
  const uint64_t size = fs::file_size(path, unknown);
  return unknown ? 0 : static_cast<double>(size);
}

// A slip of the hand must not put the report in the place of a mesh, a field or a sidecar.
fs::path to_report_path(const std::string& text) {
  fs::path path = to_path(text);
  if (has_mesh_extension(path) || format_of(path.extension() == ".json" ? path.stem() : path)) {
    throw Error(Fault::kUsage, {}, "that is a mesh's or a field's name", "end it in .xml");
  }
  return path;
}

// Files pair up by their paths below the folders. Where each folder has just one field of a name,
// their formats may differ.
std::vector<PairReport> pair_folders(const fs::path& a, const fs::path& b) {
  std::vector<PairReport> pairs;
  std::map<fs::path, std::array<std::vector<fs::path>, 2>> by_stem;
  for (const int side : {0, 1}) {
    const fs::path& folder = side == 0 ? a : b;
    const FolderListing listing = list_files(folder, is_field_in_folder);
    for (const Error& error : listing.errors) {
      pairs.push_back({.name = error.place().file, .a = a, .b = b, .error = error});
    }
    for (const fs::path& file : listing.files) {
      by_stem[fs::path(file).replace_extension()][side].push_back(file);
    }
  }

  const auto add_lone = [&](const fs::path& file, bool in_first) {
    PairReport& pair = pairs.emplace_back(PairReport{file.string(), {}, {}});
    (in_first ? pair.a : pair.b) = (in_first ? a : b) / file;
    pair.difference.reasons = {
        fmt::format("{}: only in {}", in_first ? "missing" : "extra", (in_first ? a : b).string())};
  };
  for (auto& [stem, files] : by_stem) {
    auto& [ours, theirs] = files;
    if (ours.size() == 1 && theirs.size() == 1) {
      pairs.push_back({ours[0].string(), a / ours[0], b / theirs[0]});
      continue;
    }
    for (const fs::path& file : ours) {
      if (std::erase(theirs, file) > 0) {
        pairs.push_back({file.string(), a / file, b / file});
      } else {
        add_lone(file, true);
      }
    }
    for (const fs::path& file : theirs) add_lone(file, false);
  }
  return pairs;
}

class DiffCommand : public Command {
 public:
  void declare(Parser& parser) override {
    parser.argument("A", a_, "A field in any format, or a folder of fields");
    parser.argument("B", b_, "The field, or the folder, to compare it with");
    parser.option(
        "--tolerance", "VOXELS", "Errors up to this are no difference (default: 0)",
        [this](const std::string& text) { options_.tolerance_voxels = to_non_negative(text); });
    parser.flag("--common-band", options_.common_band, "Clamp both to the narrower band first");
    parser.option("--picture", "PICTURE.png", "Draw the slice with the worst sample",
                  [this](const std::string& text) { picture_path_ = to_picture_path(text); });
    parser.option("--junit", "REPORT.xml", "Write a JUnit report, with a test for each pair",
                  [this](const std::string& text) { junit_path_ = to_report_path(text); });
  }

  Exit run(const Common& common) override {
    std::vector<PairReport> pairs = find_pairs();
    const Exit code = compare_all(pairs, common);
    if (is_folder(a_)) summarise(pairs);

    if (!junit_path_.empty()) write_whole_file(junit_path_, junit_text(pairs));
    if (picture_) {
      write_png(picture_path_, *picture_);
    } else if (!picture_path_.empty()) {
      log_info("no picture was drawn, because there are no two readable fields that line up");
    }
    return code;
  }

 private:
  std::vector<PairReport> find_pairs() const {
    if (!is_folder(a_) && !is_folder(b_)) return {{b_, to_path(a_), to_path(b_)}};
    // As a failed pair, it reaches the JSON and the JUnit report too.
    const auto failed = [&](const std::string& path, const std::string& cause) {
      const Error error(Fault::kInput, {path}, cause, "check the paths");
      return std::vector<PairReport>{{.name = path, .a = a_, .b = b_, .error = error}};
    };
    for (const std::string& path : {a_, b_}) {
      std::error_code unreadable;
      if (!fs::exists(path, unreadable)) return failed(path, "no such file or folder");
      if (!is_folder(path)) {
        throw Error(Fault::kUsage, {path}, "a file cannot be compared with a folder",
                    "name two fields or two folders");
      }
    }
    std::vector<PairReport> pairs = pair_folders(a_, b_);
    // A regression test that compared nothing must not pass.
    if (pairs.empty()) return failed(a_, fmt::format("neither it nor {} holds a field", b_));
    return pairs;
  }

  Exit compare_all(std::vector<PairReport>& pairs, const Common& common) {
    std::vector<BatchItem> items;
    items.reserve(pairs.size());
    for (const PairReport& pair : pairs) items.push_back({.input = pair.a, .error = pair.error});
    const auto pair_of = [&](const BatchItem& item) -> PairReport& {
      return pairs[&item - items.data()];
    };
    const auto run = [&](const BatchSlot& slot, Report& report) {
      PairReport& pair = pair_of(slot.item);
      if (!pair.a.empty() && !pair.b.empty()) compare(pair, slot);
      if (!pair.difference.equal()) report.status = Status::kDifferent;
    };
    const auto print = [&](const BatchItem& item, const Report& report, const std::string&) {
      PairReport& pair = pair_of(item);
      pair.error = report.error;
      log_warnings(pair.warnings, {});
      if (common.json) {
        print_diff_json(pair);
      } else if (!pair.error) {
        print_result(report_text(pair));
      }
    };
    return run_batch(items, {.run = run, .print = print, .done = {}, .things = "pairs"});
  }

  void compare(PairReport& pair, const BatchSlot& slot) {
    // A sparse field takes up to this many times its file's size, and a dense one mostly less.
    constexpr double kMemoryFactor = 4;
    slot.reserve(kMemoryFactor * (size_or_zero(pair.a) + size_or_zero(pair.b)));
    const StoredField a = load_field(pair.a);
    const StoredField b = load_field(pair.b);
    pair.warnings = a.warnings;
    pair.warnings.add(b.warnings);
    const Difference& difference = pair.difference = diff_fields(a.field, b.field, options_);
    const SampleCounts& samples = difference.samples;
    if (samples.worst) pair.worst_position = a.field.grid.position(samples.worst->index);
    if (picture_path_.empty() || !difference.offset) return;

    // Of equally bad pairs the first is drawn, whichever is done first.
    const Badness badness = {samples.not_finite > 0 ? INFINITY : samples.max_error_voxels,
                             slot.items_left};
    const std::scoped_lock lock(picture_mutex_);
    if (badness <= pictured_badness_) return;
    picture_ = draw_difference(a.field, b.field, options_, difference);
    pictured_badness_ = badness;
  }

  static void summarise(const std::vector<PairReport>& pairs) {
    const size_t equal = std::ranges::count(pairs, Exit::kSuccess, &PairReport::exit);
    const size_t different = std::ranges::count(pairs, Exit::kDifferent, &PairReport::exit);
    log_info(fmt::format("{} equal, {} different, {} failed", equal, different,
                         pairs.size() - equal - different));
  }

  std::string a_, b_;
  DiffOptions options_;
  fs::path picture_path_, junit_path_;
  std::mutex picture_mutex_;
  std::optional<Picture> picture_;  // of the worst pair so far
  Badness pictured_badness_ = {-1, 0};
};

}  // namespace

std::unique_ptr<Command> make_diff_command() { return std::make_unique<DiffCommand>(); }

}  // namespace sdfbake
