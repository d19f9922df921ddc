// The CPU back end. A task owns whole bricks, so distances need no atomics.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <bit>
#include <mutex>
#include <ranges>

#include "core/cpu/clustered.hpp"
#include "core/cpu/host_answerer.hpp"
#include "core/cpu/host_device.hpp"
#include "core/pipeline/backend.hpp"
#include "core/support/memory_budget.hpp"

namespace sdfbake {
namespace {

// Memory for packed values. A task borrows a piece of its own, and returns what is left of it for
// the next task.
class ValueChunks {
 public:
  // At least enough for one full brick with its faces.
  static constexpr size_t kLeastWords = 2 * kBrickSamples;

  // A small field's threads share pages, since clearing one for each would take longer than the
  // work.
  explicit ValueChunks(size_t bricks)
      : piece_words_(std::bit_ceil(
            std::max<size_t>(bricks * kBrickSamples / 8 / thread_count(), 16 * kLeastWords))) {}

  std::span<float> borrow() {
    const std::lock_guard lock(mutex_);
    if (!spare_.empty()) {
      const std::span<float> rest = spare_.back();
      spare_.pop_back();
      return rest;
    }
    if (rest_.size() < kLeastWords) {
      // A huge page, unless that would be much of the memory that there is.
      const size_t bytes = std::clamp<uint64_t>(memory_limit_bytes() / 8 / thread_count(),
                                                size_t{64} << 10, size_t{2} << 20);
      auto chunk = std::make_shared<Buffer<float>>(bytes / sizeof(float));
      chunks_.push_back(chunk);
      bytes_ += bytes;
      rest_ = *chunk;
    }
    const std::span<float> piece = rest_.first(std::min(rest_.size(), piece_words_));
    rest_ = rest_.subspan(piece.size());
    return piece;
  }

  void give_back(std::span<float> rest) {
    const std::lock_guard lock(mutex_);
    if (rest.size() >= kLeastWords) spare_.push_back(rest);
  }

  // Call it when no task runs.
  uint64_t bytes() const { return bytes_; }

  std::vector<std::shared_ptr<void>> release() && { return std::move(chunks_); }

 private:
  size_t piece_words_;
  std::mutex mutex_;
  std::span<float> rest_;  // of the newest chunk
  uint64_t bytes_ = 0;
  std::vector<std::shared_ptr<void>> chunks_;
  std::vector<std::span<float>> spare_;
};

void copy_in_parallel(std::span<const ByteCopy> copies) {
  for (const ByteCopy& copy : copies) {
    parallel_ranges(copy.bytes, size_t{2} << 20, [&](size_t begin, size_t end) {
      std::memcpy(static_cast<char*>(copy.to) + begin, static_cast<const char*>(copy.from) + begin,
                  end - begin);
    });
  }
}

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const CpuKernels& kernels) : kernels_(kernels) {}

  std::string name() const override { return "cpu"; }
  bool runs_on_threads() const override { return true; }

  Computed compute(const Surface& surface, const Plan& plan) override {
    const Clustered clustered(make_host_job(surface, plan));
    const BakeJob& job = clustered.job();
    return compute_in_regions(plan, 1, [&](const Region& region, const auto& progress) {
      const double of_signs = job.is_open() ? 0.5 : 0;
      HostDevice device(kernels_, [&](double share) { progress(of_signs * share); });
      const SignedRegion signed_region = pair_and_sign(device, job, region);
      ValueChunks chunks(signed_region.bricks.count);
      finish_bricks(job, signed_region, chunks,
                    [&](double share) { progress(of_signs + (1 - of_signs) * share); });
      RegionField part = fetch_region(signed_region, copy_in_parallel, device.take_records());
      part.storage = std::move(chunks).release();
      return part;
    });
  }

  std::unique_ptr<Answerer> load(const QuerySurface& surface) override {
    return make_host_answerer(surface, kernels_);
  }

 private:
  void finish_bricks(const BakeJob& job, const SignedRegion& region, ValueChunks& chunks,
                     const std::function<void(double)>& progress) const {
    const size_t count = region.bricks.count;
    // Enough work a task to pay for it, but no more: a brick may have thousands of triangles.
    const auto work_before = [&](size_t brick) {
      return job.search ? brick : 4 * brick + region.bricks.pair_starts[brick];
    };
    const size_t grain = job.search ? clamped<size_t>(count / 256 / thread_count(), 1, 16) : 256;
    const auto first_of = [&](size_t task) {
      const auto bricks = std::views::iota(size_t{0}, count);
      return std::ranges::lower_bound(bricks, task * grain, {}, work_before) - bricks.begin();
    };
    std::atomic<size_t> done = 0;
    const auto run_task = [&](size_t task) {
      const size_t begin = first_of(task), end = first_of(task + 1);
      if (begin == end) return;
      std::span<float> room = chunks.borrow();
      for (size_t i = begin; i < end; ++i) {
        if (room.size() < ValueChunks::kLeastWords) room = chunks.borrow();
        int32_t faces[kBrickSamples];
        Brick& brick = region.bricks.records[i];
        brick.values = room.data();
        brick.faces = faces;
        kernels_.finish_brick(job, region, i);
        const size_t active = brick.active.count();
        room = room.subspan(active);
        brick.faces = nullptr;
        if (job.with_faces) {
          brick.faces =
              static_cast<int32_t*>(std::memcpy(room.data(), faces, active * sizeof(int32_t)));
          room = room.subspan(active);
        }
      }
      chunks.give_back(room);
      progress(static_cast<double>(done += end - begin) / static_cast<double>(count));
    };
    try {
      if (count > 0) parallel_for(work_before(count - 1) / grain + 1, 1, run_task);
    } catch (OverBudget& over) {
      // The other bricks are taken to be like those so far, and each record is copied once more.
      if (done > 0)
        over.foreseen_bytes = chunks.bytes() / done * (count - done) + count * sizeof(Brick);
      throw;
    }
  }

  const CpuKernels& kernels_;
};

}  // namespace

std::vector<std::string> cpu_instruction_sets() {
  std::vector<std::string> names;
  for (const CpuKernels& kernels : cpu_kernels()) {
    if (kernels.is_supported()) names.emplace_back(kernels.name);
  }
  return names;
}

std::unique_ptr<Backend> make_cpu_backend(const std::string& instruction_set) {
  for (const CpuKernels& kernels : cpu_kernels()) {
    if (kernels.is_supported() && (instruction_set.empty() || instruction_set == kernels.name)) {
      return std::make_unique<CpuBackend>(kernels);
    }
  }
  throw Error(Fault::kMachine, {}, "this CPU has no instruction set called " + instruction_set,
              fmt::format("choose from {}", fmt::join(cpu_instruction_sets(), ", ")));
}

}  // namespace sdfbake
