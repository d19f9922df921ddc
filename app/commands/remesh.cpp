#include "app/commands/remesh.hpp"

#include <fmt/core.h>

#include <utility>

#include "api/provenance.hpp"
#include "api/stopwatch.hpp"
#include "api/version.hpp"
#include "app/commands/bake_item.hpp"
#include "app/commands/remesh_settings.hpp"
#include "app/report/console.hpp"
#include "app/report/json.hpp"
#include "core/os/machine.hpp"
#include "core/os/output_file.hpp"
#include "core/support/text.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

// A field and its mesh together take about this many times the memory of the mesh alone.
constexpr double kMemoryFactor = 2.5;

// The mesh is made while the field is held. It has at least a vertex for each square voxel of the
// surface, whose area a band tells; with no band, the field outweighs the mesh anyway.
double memory_with_mesh(const Plan& plan) {
  const Band band = plan.layout.band;
  const double area_voxels =
      plan.estimate.active_voxels / (band.inside_voxels + band.outside_voxels);
  const auto points = static_cast<uint64_t>(std::min(area_voxels, 0x1p50));
  return plan.estimate.memory_bytes +
         static_cast<double>(LevelSetSize{points, 2 * points}.memory_bytes());
}

// One item's way to its file.
class Remeshing {
 public:
  Remeshing(const RemeshSettings& settings, const BatchSlot& slot, Report& report)
      : settings_(settings), slot_(slot), output_(slot.item.output), report_(report) {}

  void run(Backends& backends) {
    refuse_to_replace_unasked();
    const bool is_field = is_field_input(slot_.item);
    std::optional<SparseField> field = is_field ? read() : bake(backends);
    if (!field) return;

    Stopwatch clock;
    Warnings found;
    const LevelSet mesh =
        extract_level_set(*field, is_field ? settings_.level : 0, found,
                          [&](const LevelSetSize& size) { admit(size, found, is_field); });
    field.reset();
    note(found, is_field);
    report_.timings.compute_ms += clock.lap_ms();

    export_mesh(output_, mesh, settings_.format, key_);
    report_.vertices = size_of(mesh).points;
    report_.triangles = mesh.triangles.size();
    report_.timings.write_ms = clock.lap_ms();
  }

 private:
  // Beside part.vdb, part.ply may well be the mesh that it was baked from.
  void refuse_to_replace_unasked() const {
    std::error_code missing;
    const bool is_beside_input =
        fs::equivalent("." / output_.parent_path(), "." / slot_.item.input.parent_path(), missing);
    if (settings_.output_is_file || !is_beside_input) return;
    if (!fs::exists(output_, missing) || read_export_stamp(output_)) return;
    throw Error(Fault::kUsage, {output_.string()},
                "the output would overwrite this file, which remesh did not write",
                "choose another output with -o, or remove the file");
  }

  // The existing output's, if it is whole and may be kept.
  std::optional<ExportStamp> earlier_stamp() const {
    const auto stamp = settings_.skip_unchanged ? read_export_stamp(output_) : std::nullopt;
    return stamp && stamp->is_whole ? stamp : std::nullopt;
  }

  // Fills in the report from the existing output, if that has this key.
  bool skips(const std::string& key) {
    const std::optional<ExportStamp> stamp = earlier_stamp();
    if (!stamp || stamp->key != key) return false;
    remove_abandoned_outputs(output_.parent_path());
    report_.status = Status::kSkipped;
    report_.vertices = stamp->points;
    report_.triangles = stamp->triangles;
    return true;
  }

  // A field counts by its samples, so the format that holds it changes no byte of the mesh.
  std::optional<SparseField> read() {
    Stopwatch clock;
    StoredField stored = load_field(slot_.item.input);
    const Grid& grid = stored.field.grid;
    report_.notes.voxel_size = grid.voxel_size;
    report_.notes.add_about_input(stored.warnings, settings_.recipe.options);
    key_ = key_of({version(), hash_of(stored.field),
                   fmt::format("{} {} {}", dims_text(grid.box.low), dims_text(grid.box.high),
                               settings_.level)});
    report_.timings.read_ms = clock.lap_ms();
    if (skips(key_)) return {};
    return std::move(stored.field);
  }

  std::optional<SparseField> bake(Backends& backends) {
    Stopwatch clock;
    Buffer<char> bytes = load_file(slot_.item.input);
    const Provenance own = {version(), hash_bytes({bytes.data(), bytes.size()}),
                            canonical_options(settings_.recipe, {})};
    const auto stamp = earlier_stamp();
    const bool is_skipped =
        stamp && has_key(stamp->key, own, source_of(slot_.item, bytes)) && skips(stamp->key);
    report_.timings.read_ms = clock.lap_ms();
    if (is_skipped) return {};

    writable_bytes(output_);  // refuses a folder that cannot be written, before the work
    const BakeRequest request = {.recipe = settings_.recipe, .memory_need = memory_with_mesh};
    SparseField field = bake_item(std::move(bytes), request, backends, slot_, report_);
    key_ = key_of(with_references(own, report_.references));
    return field;
  }

  void admit(const LevelSetSize& size, Warnings& warnings, bool is_field) const {
    check_export(size, settings_.format, warnings);
    admit_file(output_, estimate_export_bytes(size, settings_.format));
    if (is_field) slot_.reserve(kMemoryFactor * static_cast<double>(size.memory_bytes()));
  }

  // A bake warns of a cut itself, unless the user asked for it.
  void note(const Warnings& found, bool is_field) {
    Warnings news;
    for (const Warning& warning : found.all()) {
      if (is_field || warning.kind != "closed-at-box") news.add(warning.kind, warning.message);
    }
    report_.notes.add_about_input(news, settings_.recipe.options);
  }

  const RemeshSettings& settings_;
  const BatchSlot& slot_;
  const fs::path& output_;
  Report& report_;
  std::string key_;  // stands for the input and the options
};

void log_report(const BatchItem& item, const Report& report, const std::string& counter) {
  const std::string input = item.input.string();
  const std::string head = fmt::format("{}{} -> {}", counter, input, item.output.string());
  const auto log = item_logger(counter);
  if (report.status == Status::kSkipped) log(head + ": unchanged");
  if (report.status != Status::kOk) return;
  log(fmt::format("{}: {} triangles and {} vertices, from voxels of size {:.6g}, in {:.0f} ms",
                  head, *report.triangles, *report.vertices, *report.notes.voxel_size,
                  report.timings.total_ms));
  log_detail(fmt::format("{}: {}", input, timings_text(report)));
}

void print_json(const BatchItem& item, Report report, double level) {
  if (report.error) report.triangles.reset();  // it is still the input's count
  print_remesh_json(item, report, level);
}

class RemeshCommand : public Command {
 public:
  void declare(Parser& parser) override { arguments_.declare(parser); }

  Exit run(const Common& common) override {
    const RemeshSettings settings = arguments_.settings();
    backends_.emplace(settings.backend, BackendSource());
    return run_batch(settings.items,
                     {[&](const BatchSlot& slot, Report& report) {
                        Remeshing(settings, slot, report).run(*backends_);
                      },
                      [&](const BatchItem& item, const Report& report, const std::string& counter) {
                        log_report(item, report, counter);
                        if (common.json) print_json(item, report, settings.level);
                      },
                      "remeshed"});
  }

 private:
  RemeshArguments arguments_;
  // It lasts as long as the command, which main() does not wait to take apart.
  std::optional<Backends> backends_;
};

}  // namespace

std::unique_ptr<Command> make_remesh_command() { return std::make_unique<RemeshCommand>(); }

}  // namespace sdfbake
