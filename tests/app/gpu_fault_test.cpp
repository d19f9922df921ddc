// bake, verify and the choice of back end, with a pretended GPU that misbehaves.
#include <gtest/gtest.h>

#include <atomic>
#include <bit>
#include <utility>

#include "app/commands/bake.hpp"
#include "app/commands/verify.hpp"
#include "core/support/parallel.hpp"
#include "tests/scratch_folder.hpp"

namespace sdfbake {
namespace {

using Mishap = std::function<void(SparseField&)>;

// As CUDA's documents have it, every call after this error gets it too.
constexpr const char* kTimedOut = "the launch timed out and was terminated";

class PretendedGpu : public Backend {
 public:
  explicit PretendedGpu(Mishap mishap) : mishap_(std::move(mishap)) {}
  std::string name() const override { return "cuda"; }
  Computed compute(const Surface& surface, const Plan& plan) override {
    Computed computed = make_cpu_backend()->compute(surface, plan);
    if (is_lost_) throw Error(Fault::kMachine, {}, kTimedOut);
    try {
      mishap_(computed.field);
    } catch (const Error& error) {
      is_lost_ = is_lost_ || error.cause() == kTimedOut;
      throw;
    }
    return computed;
  }
  std::unique_ptr<Answerer> load(const QuerySurface& surface) override {
    return make_cpu_backend()->load(surface);
  }

  bool is_lost() const override { return is_lost_; }

 private:
  Mishap mishap_;
  std::atomic<bool> is_lost_ = false;
};

void nothing(SparseField& /*field*/) {}
void run_out_of_memory(SparseField& /*field*/) {
  throw Error(Fault::kMachine, {}, "out of GPU memory");
}

void time_out(SparseField& /*field*/) { throw Error(Fault::kMachine, {}, kTimedOut); }

size_t count_of(std::string_view part, std::string_view text) {
  size_t count = 0;
  for (size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

void change_one_bit(SparseField& field) {
  for (const Brick& brick : field.bricks) {
    if (brick.active.none()) continue;
    brick.values[0] = std::bit_cast<float>(std::bit_cast<uint32_t>(brick.values[0]) ^ 1U);
    return;
  }
}

class GpuTest : public testing::Test {
 protected:
  BackendSource gpu(const Mishap& mishap) {
    return {[] { return true; },
            [this, mishap](const CudaOptions& /*options*/) {
              ++starts_;
              return std::make_unique<PretendedGpu>(mishap);
            }};
  }

  static BackendSource busy_gpu() {
    return {[] { return true; },
            [](const CudaOptions& /*options*/) -> std::unique_ptr<Backend> {
              throw Error(Fault::kMachine, {}, "the GPU is busy");
            }};
  }

  Exit run(const std::unique_ptr<Command>& command, std::vector<std::string> words) {
    Parser parser("test", "", "", {});
    command->declare(parser);
    words.insert(words.end(), {"-r", "32", "-o", folder_.path()});
    EXPECT_TRUE(parser.parse(words));
    return command->run({});
  }

  // A job that a running GPU would finish this much sooner.
  static Estimate saving(double seconds) { return {0, 0, 0, (1 + seconds) * thread_count(), 1}; }

  ScratchFolder folder_;
  std::atomic<int> starts_ = 0;
};

TEST_F(GpuTest, VerifyExitsOneWhenOneValueDiffersInItsLastBit) {
  const std::vector<std::string> words = {"data/knot.obj", "--backend", "cuda"};
  EXPECT_EQ(run(make_verify_command(gpu(nothing)), words), Exit::kSuccess);
  EXPECT_EQ(static_cast<int>(run(make_verify_command(gpu(change_one_bit)), words)), 1);
}

TEST_F(GpuTest, CudaNeverFallsBack) {
  const std::vector<std::string> words = {"data/knot.obj", "--backend", "cuda"};
  EXPECT_EQ(run(make_bake_command(gpu(run_out_of_memory)), words), Exit::kMachine);
  EXPECT_EQ(run(make_bake_command(busy_gpu()), words), Exit::kMachine);
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(GpuTest, BatchStartsTheGpuOnce) {
  EXPECT_EQ(run(make_bake_command(gpu(nothing)), {"data", "--backend", "cuda"}), Exit::kSuccess);
  EXPECT_EQ(starts_, 1);
}

TEST_F(GpuTest, RunningOutOfHostMemoryExitsFour) {
  const Mishap exhaust = [](SparseField& /*field*/) { throw std::bad_alloc(); };
  EXPECT_EQ(run(make_bake_command(gpu(exhaust)), {"data", "--backend", "cuda"}), Exit::kMachine);
}

TEST_F(GpuTest, AutoLeavesTheGpuAloneForASmallBake) {
  EXPECT_EQ(run(make_bake_command(gpu(nothing)), {"data/knot.obj"}), Exit::kSuccess);
  EXPECT_EQ(starts_, 0);
}

TEST_F(GpuTest, AutoTakesTheGpuOnlyIfThatRepaysItsStart) {
  Backends backends({}, gpu(nothing));
  EXPECT_FALSE(backends.choose_gpu(saving(0.9 * kCudaStartSeconds), 1));
  EXPECT_TRUE(backends.choose_gpu(saving(1.1 * kCudaStartSeconds), 1));
  EXPECT_FALSE(backends.choose_gpu(saving(-0.01), 1));
}

TEST_F(GpuTest, AutoSpreadsTheStartOverABatch) {
  Backends({}, gpu(nothing)).choose_gpu(saving(kCudaStartSeconds / 10), 9);
  EXPECT_EQ(starts_, 0);
  Backends({}, gpu(nothing)).choose_gpu(saving(kCudaStartSeconds / 10), 11);
  EXPECT_EQ(starts_, 1);
}

TEST_F(GpuTest, AutoStaysOnTheCpuWithoutADriver) {
  BackendSource source = gpu(nothing);
  source.may_be_present = [] { return false; };
  EXPECT_FALSE(Backends({}, source).choose_gpu(saving(100), 1));
}

TEST_F(GpuTest, AutoFallsBackToTheCpuWithAWarning) {
  for (const BackendSource& source : {busy_gpu(), gpu(nothing)}) {
    Backends backends({}, source);
    ASSERT_TRUE(backends.choose_gpu(saving(100), 2));
    Warnings warnings;
    std::string finished_on;
    backends.run(true, warnings, [&](Backend& backend) {
      if (backend.name() == "cuda") throw Error(Fault::kMachine, {}, "out of GPU memory");
      finished_on = backend.name();
    });
    EXPECT_EQ(finished_on, "cpu");
    EXPECT_TRUE(warnings.has("gpu"));
    EXPECT_FALSE(backends.choose_gpu(saving(100), 1));
  }
}

TEST_F(GpuTest, LostGpuIsReportedOnceInABatch) {
  testing::internal::CaptureStderr();
  const Exit code = run(make_bake_command(gpu(time_out)), {"data", "--backend", "cuda"});
  const std::string told = testing::internal::GetCapturedStderr();
  EXPECT_EQ(code, Exit::kMachine);
  EXPECT_EQ(count_of(kTimedOut, told), 1) << told;
  EXPECT_EQ(count_of(kGpuLost, told), 0) << told;
  EXPECT_EQ(count_of("3 failed", told), 1) << told;
}

TEST_F(GpuTest, FaultThatLeavesTheGpuWorkingIsReportedForEachMesh) {
  testing::internal::CaptureStderr();
  run(make_bake_command(gpu(run_out_of_memory)), {"data", "--backend", "cuda"});
  EXPECT_EQ(count_of("out of GPU memory", testing::internal::GetCapturedStderr()), 3);
}

// All three jobs were given to the GPU before the first of them failed.
TEST_F(GpuTest, AutoFinishesOnTheCpuWithOneWarningOnceTheGpuIsLost) {
  Backends backends({}, gpu(time_out));
  for (int job = 0; job < 3; ++job) ASSERT_TRUE(backends.choose_gpu(saving(100), 3 - job));
  for (int job = 0; job < 3; ++job) {
    Warnings warnings;
    std::string finished_on;
    backends.run(true, warnings, [&](Backend& backend) {
      if (backend.name() == "cuda") throw Error(Fault::kMachine, {}, kTimedOut);
      finished_on = backend.name();
    });
    EXPECT_EQ(finished_on, "cpu");
    EXPECT_EQ(warnings.has("gpu"), job == 0);
  }
}

// A store through a null pointer is a sticky error. No other test of this program uses a real GPU.
TEST_F(GpuTest, RealStickyErrorIsToldOnce) {
  if (list_gpus().gpus.empty()) GTEST_SKIP() << "there is no GPU";
  const BackendSource source = {.start = [](const CudaOptions& options) {
    std::unique_ptr<Backend> real = make_cuda_backend(options);
    EXPECT_FALSE(real->is_lost());
    SparseField field;
    field.grid.box = {{0, 0, 0}, {7, 7, 7}};
    EXPECT_THROW(dynamic_cast<Card&>(*real).expand(field, {}, nullptr), Error);
    EXPECT_TRUE(real->is_lost());
    return real;
  }};
  testing::internal::CaptureStderr();
  const Exit code = run(make_bake_command(source), {"data", "--backend", "cuda"});
  const std::string told = testing::internal::GetCapturedStderr();
  EXPECT_EQ(code, Exit::kMachine);
  EXPECT_EQ(count_of("illegal memory access", told), 1) << told;
}

}  // namespace
}  // namespace sdfbake
