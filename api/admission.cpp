#include "api/admission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "core/os/machine.hpp"
#include "core/support/memory_budget.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

// Free memory and disk change from run to run, so a suggestion leaves some to spare.
constexpr double kSuggestedShare = 0.9;

// From one grid that is tried to the next.
constexpr double kStep = 1.1;

double to_two_digits(double value) { return std::stod(fmt::format("{:.2g}", value)); }

struct Room {
  uint64_t memory_bytes;
  uint64_t disk_bytes;  // UINT64_MAX if nothing is to be written
  const MemoryNeed& need;
};

constexpr const char* kMoreDisk = "free some space, or write elsewhere";

std::string disk_shortage(double file_bytes, uint64_t disk_bytes) {
  return fmt::format("the output needs about {} of disk space, and only {} is free",
                     size_text(file_bytes), size_text(disk_bytes));
}

// Looks for settings that fit.
class Search {
 public:
  Search(const MeshMeasures& mesh, const std::optional<Grid>& like, const Room& room)
      : mesh_(mesh), like_(like), room_(room) {}

  bool fits(const BakeOptions& options, const Storage& storage) const {
    try {
      Warnings ignored;
      const Plan plan = plan_bake(mesh_, options, ignored, like_);
      check_storage(plan.layout, storage, ignored);
      return room_.need(plan) <= kSuggestedShare * room_.memory_bytes &&
             estimate_file_bytes(plan, storage) <= kSuggestedShare * room_.disk_bytes;
    } catch (const Error&) {
      return false;
    }
  }

  // The finest grid that fits, in the terms that the user chose.
  std::optional<std::string> coarser_grid(BakeOptions options, const Storage& storage) const {
    constexpr double kLeastSamples = 8;
    GridOptions& grid = options.grid;
    if (grid.like || grid.dims) return std::nullopt;
    if (grid.voxel_size) {
      const double side = largest(mesh_.bounds.high - mesh_.bounds.low) * std::abs(options.scale);
      while (*grid.voxel_size * kLeastSamples < side) {
        grid.voxel_size = to_two_digits(*grid.voxel_size * kStep);
        if (fits(options, storage)) return fmt::format("--voxel-size {}", *grid.voxel_size);
      }
      return std::nullopt;
    }
    if (grid.fit_dims) return smaller_dims(options, *grid.fit_dims, storage);
    if (!grid.fit && !grid.resolution) grid.resolution = kDefaultResolution;
    int& samples = grid.fit ? *grid.fit : *grid.resolution;
    const double least =
        kLeastSamples + (grid.fit ? 2 * grid.padding.value_or(kDefaultPadding) : 0);
    while (samples > least * kStep) {
      samples = static_cast<int>(to_two_digits(std::floor(samples / kStep)));
      if (fits(options, storage)) {
        return fmt::format("{} {}", grid.fit ? "--fit" : "--resolution", samples);
      }
    }
    return std::nullopt;
  }

  std::vector<std::string> settings_that_fit(const BakeOptions& options,
                                             const Storage& storage) const {
    std::vector<std::string> settings;
    if (const auto grid = coarser_grid(options, storage)) settings.push_back(*grid);

    BakeOptions narrow = options;
    narrow.inside_band = narrow.outside_band = std::nullopt;
    if (fits(narrow, storage)) settings.emplace_back("the default band (--band 3)");

    Storage sparse = storage;
    sparse.format = FieldFormat::kVdb;
    if (fits(options, sparse)) settings.emplace_back("--format vdb");
    return settings;
  }

 private:
  std::optional<std::string> smaller_dims(BakeOptions options, std::array<int64_t, 3> dims,
                                          const Storage& storage) const {
    const int64_t least = 2 * options.grid.padding.value_or(kDefaultPadding) + 2;
    while (std::ranges::max(dims) > least) {
      for (int64_t& side : dims) {
        side = std::max(least, static_cast<int64_t>(static_cast<double>(side) / kStep));
      }
      options.grid.fit_dims = dims;
      if (fits(options, storage)) return fmt::format("--fit {}", fmt::join(dims, ","));
    }
    return std::nullopt;
  }

  const MeshMeasures& mesh_;
  const std::optional<Grid>& like_;
  const Room& room_;
};

}  // namespace

void admit(const Plan& plan, const MeshMeasures& mesh, const Recipe& recipe,
           const std::optional<Output>& output, const MemoryNeed& need) {
  const Storage storage = output ? output->storage : Storage();
  const Room room = {memory_limit_bytes(), output ? writable_bytes(output->path) : UINT64_MAX,
                     need};
  const double memory_bytes = need(plan);
  const double file_bytes = estimate_file_bytes(plan, storage);
  const bool lacks_memory = memory_bytes > static_cast<double>(room.memory_bytes);
  if (!lacks_memory && file_bytes <= static_cast<double>(room.disk_bytes)) return;

  const std::string cause =
      lacks_memory ? fmt::format("this job needs about {} of memory, and only {} is available",
                                 size_text(memory_bytes), size_text(room.memory_bytes))
                   : disk_shortage(file_bytes, room.disk_bytes);
  const std::string more =
      lacks_memory ? "allow more memory (--max-memory, ulimit, the cgroup)" : kMoreDisk;
  const std::vector<std::string> settings =
      Search(mesh, recipe.like, room).settings_that_fit(recipe.options, storage);
  throw Error(Fault::kMachine, {}, cause,
              settings.empty()
                  ? "use a smaller grid or mesh, or " + more
                  : fmt::format("{} would fit; or {}", fmt::join(settings, " or "), more));
}

void admit_output(const SparseField& field, const Output& output) {
  Plan made = {};
  made.layout = static_cast<const FieldLayout&>(field);
  made.estimate.active_voxels = static_cast<double>(count_active(field));
  made.estimate.bricks = static_cast<double>(field.bricks.size());
  const double file_bytes = estimate_file_bytes(made, output.storage);
  const uint64_t disk_bytes = writable_bytes(output.path);
  if (file_bytes <= static_cast<double>(disk_bytes)) return;
  throw Error(Fault::kMachine, {output.path.string()}, disk_shortage(file_bytes, disk_bytes),
              kMoreDisk);
}

}  // namespace sdfbake
