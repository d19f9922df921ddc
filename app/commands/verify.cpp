#include "app/commands/verify.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "app/report/console.hpp"
#include "app/stages.hpp"
#include "core/field/diff.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

// The hash covers every bit, even those that no measure of distance would notice.
std::optional<std::string> difference_of(const SparseField& field, const std::string& hash,
                                         const SparseField& reference) {
  const Difference difference = diff_fields(field, reference, {});
  if (difference.equal()) {
    if (hash == hash_of(reference)) return std::nullopt;
    return "the distances are equal, but not their bits";
  }
  std::string text = fmt::to_string(fmt::join(difference.reasons, "; "));
  if (const std::optional<SamplePair>& worst = difference.samples.worst) {
    text += fmt::format("; sample ({}, {}, {}) is {} against {}", worst->index.x, worst->index.y,
                        worst->index.z, worst->a, worst->b);
  }
  return text;
}

void print_report(const BatchItem& job, const Report& report, bool json) {
  const std::string input = job.input.string();
  if (json) {
    JsonObject line;
    line.add("input", input);
    line.add("equal", report.error ? std::nullopt : std::optional(!report.difference));
    line.add("difference", report.difference);
    add_report(line, report, input);
    print_json(line);
  } else if (report.difference) {
    print_result(fmt::format("{}: {} differs from the reference: {}", input, *report.backend,
                             *report.difference));
  } else if (!report.error) {
    print_result(
        fmt::format("{}: {} and the reference give the same bits: {} active voxels, hash {}", input,
                    *report.backend, *report.active_voxels, *report.hash));
  }
}

class VerifyCommand : public Command {
 public:
  explicit VerifyCommand(GpuSource gpu) : gpu_(std::move(gpu)) {}

  void declare(Parser& parser) override { arguments_.declare(parser); }

  Exit run(const Common& common) override {
    settings_ = arguments_.settle();
    const std::vector<BatchItem> jobs =
        take_shard(list_jobs(settings_.inputs, std::nullopt), settings_.shard);
    backends_.emplace(settings_.backend, gpu_);
    return run_batch(
        jobs, common,
        {[this](const Turn& turn, Report& report) { verify_one(turn, report); },
         [&](const BatchItem& job, const Report& report, const std::string& /*counter*/) {
           print_report(job, report, common.json);
         },
         "the same"});
  }

 private:
  void verify_one(const Turn& turn, Report& report) {
    Stages stages(settings_, *backends_, turn, report);
    TriangleMesh mesh = stages.parse(load_file(turn.job.input, turn.max_memory_bytes));
    const Plan plan = stages.plan(mesh, 2);
    const Surface surface = stages.prepare(std::move(mesh), plan);
    const SparseField field = stages.compute(surface, plan);

    Warnings repeated;
    const Computed reference = compute_field(surface, plan, *make_reference_backend(),
                                             {{}, turn.max_memory_bytes}, repeated);
    report.hash = hash_of(field);
    report.active_voxels = count_active(field);
    report.difference = difference_of(field, *report.hash, reference.field);
    if (report.difference) report.status = Status::kDifferent;
  }

  GpuSource gpu_;
  BakeArguments arguments_;
  BakeSettings settings_;
  std::optional<Backends> backends_;
};

}  // namespace

std::unique_ptr<Command> make_verify_command(GpuSource gpu) {
  return std::make_unique<VerifyCommand>(std::move(gpu));
}

}  // namespace sdfbake
