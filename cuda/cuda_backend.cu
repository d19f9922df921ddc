// Runs a job on the card: upload, the stages for each region, download.
#include "cuda/cuda_backend.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include "core/pipeline/regions.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "cuda/card_answerer.cuh"
#include "cuda/launches.cuh"

namespace sdfbake {
namespace {

// What the stages take for the whole box at once. Values get room for every sample of each brick.
double working_bytes(const Surface& surface, const Plan& plan) {
  const double brick_bytes =
      (plan.layout.has_faces ? 2 : 1) * kBrickSamples * sizeof(float) + 600.0;
  return 1.2 * plan.estimate.bricks * brick_bytes +
         100.0 * static_cast<double>(surface.triangles.size());
}

double surface_bytes(const Surface& surface, const Plan& plan) {
  size_t bytes = 0;
  make_job(surface, plan, [&](auto array) {
    bytes += array.size_bytes();
    return array.data();
  });
  return static_cast<double>(bytes);
}

class CudaBackend : public Backend, public OpenCard {
 public:
  explicit CudaBackend(const CudaOptions& options)
      : OpenCard(options.device), device_(options.max_memory_bytes) {}

  std::string name() const override { return "cuda"; }

  Computed compute(const Surface& surface, const Plan& plan) override {
    const std::lock_guard lock(mutex_);
    const DeviceGuard guard(number());
    const double fixed = surface_bytes(surface, plan);
    const double working = working_bytes(surface, plan);
    device_.start_job(static_cast<uint64_t>(fixed + working));
    const BakeJob job = upload_job(surface, plan);

    const double room = greater(static_cast<double>(device_.max_bytes()) - fixed, 1.0);
    double device_ms = 0;
    std::span<const float> card_values;
    Computed computed = compute_in_regions(
        plan, std::ceil(working / room), [&](const Region& region, const auto& /*progress*/) {
          try {
            const bool stays = plan.stays_on_card && region.box == job.box;
            return compute_region(job, region, device_ms, stays ? &card_values : nullptr);
          } catch (const RegionTooLarge&) {
            device_ms += device_.stop_clock_ms();
            throw;
          }
        });
    computed.device_ms = device_ms;
    computed.card_values = card_values;
    return computed;
  }

  std::unique_ptr<Answerer> load(const QuerySurface& surface) override {
    return make_card_answerer(surface, *this);
  }

  // A sticky error, such as the watchdog's, comes back from every later call.
  bool is_lost() const override {
    const DeviceGuard guard(number(), std::nothrow);
    const cudaError_t status = cudaStreamQuery(cuda_stream());
    cudaGetLastError();
    return status != cudaSuccess && status != cudaErrorNotReady;
  }

 private:
  BakeJob upload_job(const Surface& surface, const Plan& plan) {
    try {
      std::vector<ByteCopy> copies;
      const BakeJob job = make_job(surface, plan, [&]<class T>(std::span<const T> array) {
        T* copy = device_.allocate<T>(array.size());
        copies.push_back({copy, array.data(), array.size_bytes()});
        return copy;
      });
      upload(copies);
      device_.keep_allocations();
      return job;
    } catch (const RegionTooLarge&) {
      throw Error(
          Fault::kMachine, {},
          "not enough GPU memory: the mesh alone needs " + size_text(surface_bytes(surface, plan)),
          "use --backend cpu, or raise --max-device-memory");
    }
  }

  // With `card_values`, the values stay on the card, and it is told where.
  RegionField compute_region(const BakeJob& job, const Region& region, double& device_ms,
                             std::span<const float>* card_values) {
    device_.end_region();
    device_.start_clock();
    const SignedRegion done = pair_and_sign_on_gpu(device_, job, region);
    const PackedValues packed = measure_bricks(device_, job, done);
    device_ms += device_.stop_clock_ms();

    unsigned long long count = 0;
    download(&count, packed.count, sizeof count);
    RegionField part =
        fetch_region(done, [&](std::span<const ByteCopy> copies) { download(copies); });
    float* values = nullptr;
    if (card_values != nullptr && count > 0) {
      values =
          static_cast<float*>(part.storage.emplace_back(allocate(count * sizeof(float))).get());
      check(cudaMemcpyAsync(values, packed.values, count * sizeof(float), cudaMemcpyDeviceToDevice,
                            cuda_stream()),
            "keep the field");
      finish();
      *card_values = {values, count};
    } else {
      values = add_array<float>(count, part);
      download(values, packed.values, count * sizeof(float));
    }
    auto* faces = job.with_faces ? add_array<int32_t>(count, part) : nullptr;
    if (job.with_faces) download(faces, packed.faces, count * sizeof(int32_t));
    parallel_for(part.bricks.size(), 1 << 11, [&](size_t i) {
      Brick& brick = part.bricks[i];
      const ptrdiff_t start = brick.values - packed.values;
      brick.values = values + start;
      brick.faces = job.with_faces ? faces + start : nullptr;
    });
    return part;
  }

  template <class T>
  static T* add_array(size_t count, RegionField& owner) {
    auto array = std::make_shared<Buffer<T>>(count + 1);
    owner.storage.push_back(array);
    return array->data();
  }

  std::mutex mutex_;  // one job has the card at a time
  GpuDevice device_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(const CudaOptions& options) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
    throw Error(Fault::kMachine, {}, "no GPU can be used: " + list_gpus().why_none,
                "use --backend cpu");
  }
  if (options.device < 0 || options.device >= count) {
    throw Error(Fault::kMachine, {}, "there is no GPU number " + std::to_string(options.device),
                "`sdfbake devices` lists them");
  }
  const DeviceGuard guard(options.device);
  try {
    return std::make_unique<CudaBackend>(options);
  } catch (const RegionTooLarge&) {
    throw Error(Fault::kMachine, {}, "not enough GPU memory to start", "use --backend cpu");
  }
}

}  // namespace sdfbake
