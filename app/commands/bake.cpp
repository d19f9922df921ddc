#include "app/commands/bake.hpp"

#include <fmt/core.h>

#include <utility>

#include "app/provenance.hpp"
#include "app/report/console.hpp"
#include "app/stages.hpp"
#include "app/version.hpp"
#include "io/file/output_file.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

// Fills in the report from the existing output, if that was made in the same way.
bool skip_if_unchanged(const BatchItem& job, const Provenance& provenance, Report& report) {
  const std::optional<FieldRecord> record = read_record(job.output);
  if (!record || record->provenance != provenance) return false;
  remove_abandoned_outputs(job.output.parent_path());
  report.status = Status::kSkipped;
  report.voxel_size = record->layout.grid.voxel_size;
  report.active_voxels = record->active_voxels;
  report.hash = record->hash;
  return true;
}

void print_report(const BatchItem& job, const Report& report, const std::string& counter,
                  bool json) {
  const std::string input = job.input.string();
  const std::string head = fmt::format("{}{} -> {}", counter, input, job.output.string());
  // On a terminal, the bar stands for a batch's lines.
  const auto log = !counter.empty() && shows_progress() ? log_detail : log_info;
  if (report.status == Status::kSkipped) log(head + ": unchanged");
  if (report.status == Status::kOk) {
    log(fmt::format("{}: {} active voxels of size {:.6g}, on {}, in {:.0f} ms", head,
                    *report.active_voxels, *report.voxel_size, *report.backend,
                    report.timings.total_ms));
    log_detail(fmt::format("{}: {}, hash {}", input, timings_text(report.timings), *report.hash));
  }
  if (json) {
    JsonObject line;
    line.add("input", input);
    line.add("output", job.output.empty() ? std::nullopt : std::optional(job.output));
    add_report(line, report, input);
    print_json(line);
  }
}

class BakeCommand : public Command {
 public:
  explicit BakeCommand(GpuSource gpu) : gpu_(std::move(gpu)) {}

  void declare(Parser& parser) override { arguments_.declare(parser); }

  Exit run(const Common& common) override {
    settings_ = arguments_.settle();
    std::vector<BatchItem> jobs = list_jobs(settings_.inputs, settings_.destination);
    refuse_clashes(jobs, settings_.destination, settings_.like);
    jobs = take_shard(std::move(jobs), settings_.shard);
    is_single_ = jobs.size() == 1;
    backends_.emplace(settings_.backend, gpu_);
    return run_batch(jobs, common,
                     {[this](const Turn& turn, Report& report) { bake_one(turn, report); },
                      [&](const BatchItem& job, const Report& report, const std::string& counter) {
                        print_report(job, report, counter, common.json);
                      },
                      "baked"});
  }

 private:
  void bake_one(const Turn& turn, Report& report) {
    const Storage& storage = settings_.storage;
    Stages stages(settings_, *backends_, turn, report);
    Buffer<char> bytes = load_file(turn.job.input, turn.max_memory_bytes);
    const Provenance provenance = {version_number(), hash_bytes({bytes.data(), bytes.size()}),
                                   canonical_options(settings_.options, storage)};
    if (settings_.skip_unchanged && skip_if_unchanged(turn.job, provenance, report)) {
      report.timings.read_ms = stages.lap_ms();
      return;
    }

    TriangleMesh mesh = stages.parse(std::move(bytes));
    const Plan plan = stages.plan(mesh, 1);
    SparseField field = stages.compute(stages.prepare(std::move(mesh), plan), plan);

    round_for_storage(field, storage);
    report.hash = write_field(turn.job.output, field, storage, provenance);
    report.active_voxels = count_active(field);
    report.timings.write_ms = stages.lap_ms();
    if (is_single_) last_field_ = std::move(field);
  }

  GpuSource gpu_;
  BakeArguments arguments_;
  BakeSettings settings_;
  bool is_single_ = false;
  // These last as long as the command, which main() does not wait to take apart.
  std::optional<Backends> backends_;
  SparseField last_field_;
};

}  // namespace

std::unique_ptr<Command> make_bake_command(GpuSource gpu) {
  return std::make_unique<BakeCommand>(std::move(gpu));
}

}  // namespace sdfbake
