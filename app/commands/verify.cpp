#include "app/commands/verify.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "api/stopwatch.hpp"
#include "app/commands/bake_item.hpp"
#include "app/options/bake_settings.hpp"
#include "app/report/console.hpp"
#include "app/report/json.hpp"
#include "core/field/diff.hpp"
#include "core/pipeline/compute_field.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

// The hash covers every bit, even those that no measure of distance would notice.
std::optional<std::string> difference_of(const SparseField& field, const SparseField& reference) {
  const Difference difference = diff_fields(field, reference, {});
  if (difference.equal()) {
    if (hash_of(field) == hash_of(reference)) return std::nullopt;
    return "the distances are equal, but not their bits";
  }
  std::string text = fmt::to_string(fmt::join(difference.reasons, "; "));
  if (const std::optional<SamplePair>& worst = difference.samples.worst) {
    text += fmt::format("; sample ({}, {}, {}) is {} against {}", worst->index.x, worst->index.y,
                        worst->index.z, worst->a, worst->b);
  }
  return text;
}

void print_report(const BatchItem& item, const Report& report, bool json) {
  const std::string input = item.input.string();
  if (json) {
    print_verify_json(item, report);
  } else if (report.difference) {
    print_result(fmt::format("{}: {} differs from the reference: {}", input, *report.notes.backend,
                             *report.difference));
  } else if (!report.error) {
    print_result(
        fmt::format("{}: {} and the reference give the same bits: {} active voxels, hash {}", input,
                    *report.notes.backend, *report.active_voxels, *report.hash));
  }
}

class VerifyCommand : public Command {
 public:
  explicit VerifyCommand(BackendSource source) : source_(std::move(source)) {}

  void declare(Parser& parser) override { arguments_.declare(parser); }

  Exit run(const Common& common) override {
    settings_ = arguments_.settings_without_output();
    const std::vector<BatchItem> items =
        take_shard(list_items(settings_.inputs, std::nullopt, settings_.picking), settings_.shard);
    backends_.emplace(settings_.backend, source_);
    return run_batch(
        items, {[this](const BatchSlot& slot, Report& report) { verify_one(slot, report); },
                [&](const BatchItem& item, const Report& report, const std::string& /*counter*/) {
                  print_report(item, report, common.json);
                },
                "the same"});
  }

 private:
  void verify_one(const BatchSlot& slot, Report& report) {
    Stopwatch clock;
    Buffer<char> bytes = load_file(slot.item.input);
    report.timings.read_ms = clock.lap_ms();

    BakeRequest request = {settings_.recipe};
    request.memory_need = [](const Plan& plan) { return 2 * plan.estimate.memory_bytes; };
    double checking_ms = 0;
    request.cross_check = [&](const Surface& surface, const Plan& plan, const SparseField& field) {
      clock.lap_ms();
      Warnings repeated;
      const Computed reference = compute_field(surface, plan, *make_reference_backend(), repeated);
      report.difference = difference_of(field, reference.field);
      checking_ms = clock.lap_ms();
    };
    // The bits are compared before any rounding, which could hide a difference. The hash is that of
    // the field as a bake would store it.
    SparseField field = bake_item(std::move(bytes), request, *backends_, slot, report);
    round_for_storage(field, {.quantize_bits = settings_.storage.quantize_bits});
    report.hash = hash_of(field);
    report.active_voxels = count_active(field);
    report.timings.compute_ms -= checking_ms;  // it is the chosen back end's time
    if (report.difference) report.status = Status::kDifferent;
  }

  BackendSource source_;
  BakeArguments arguments_;
  BakeSettings settings_;
  std::optional<Backends> backends_;
};

}  // namespace

std::unique_ptr<Command> make_verify_command(BackendSource source) {
  return std::make_unique<VerifyCommand>(std::move(source));
}

}  // namespace sdfbake
