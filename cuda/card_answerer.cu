#include "cuda/card_answerer.cuh"

#include "core/support/parallel.hpp"
#include "cuda/gpu_device.cuh"

namespace sdfbake {
namespace {

// A kernel's parameter that is passed on by reference, and is not to be copied for each thread.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#define SDFBAKE_IN_PLACE const __grid_constant__
#else
#define SDFBAKE_IN_PLACE const
#endif

struct Tally {
  uint32_t doubts, first_bad;
};

// With `again`, a thread takes one of the doubts, which has its side now. Otherwise it takes a
// query, and lists it if it is in doubt.
__global__ void __launch_bounds__(kThreadsPerBlock)
    answer_queries(LaunchSlice slice, SDFBAKE_IN_PLACE QueryJob job,
                   SDFBAKE_IN_PLACE Queries queries, size_t count, bool again, Doubt* doubts,
                   Tally* tally) {
  if (thread_number(slice) >= count) return;
  const auto n = static_cast<uint32_t>(thread_number(slice));
  Doubt doubt = again ? doubts[n] : Doubt{n, {0, 0, 0}, Side::kInSlack};
  QueryHint none;
  const Outcome outcome = answer_query(job, queries, doubt, none);
  if (outcome == Outcome::kDoubt) doubts[atomicAdd(&tally->doubts, 1)] = doubt;
  if (outcome == Outcome::kBadPoint) atomicMin(&tally->first_bad, n);
}

class CardAnswerer : public Answerer {
 public:
  CardAnswerer(const QuerySurface& surface, OpenCard& card)
      : surface_(surface),
        card_(card),
        job_(surface.job([&](auto array) { return card.copy_of(array, arrays_); })) {}

  void answer(const Queries& queries) const override {
    const DeviceGuard guard(card_.number());
    for (size_t begin = 0; begin < queries.count; begin += kQueriesAtOnce) {
      check_cancelled();
      report_progress("answering", static_cast<double>(begin) / static_cast<double>(queries.count));
      const Queries run = run_of(queries, begin);
      queries.on_card ? answer_on_card(run, begin) : answer_for_host(run, begin);
    }
  }

 private:
  template <class T>
  const void* packed_on_card(const Queries& run, std::vector<std::shared_ptr<void>>& owners) const {
    Buffer<Vec3<T>> points(run.count);
    parallel_for(run.count, 1 << 15,
                 [&](size_t i) { points[i] = load_point<T>(run, i).template as<T>(); });
    return card_.copy_of<Vec3<T>>(points, owners);
  }

  void answer_for_host(const Queries& run, size_t first) const {
    std::vector<std::shared_ptr<void>> owners;
    const size_t bytes = run.count * (run.is_double ? sizeof(double) : sizeof(float));
    const auto room_for = [&](const void* wanted, size_t size) {
      return wanted == nullptr ? nullptr : owners.emplace_back(card_.allocate(size)).get();
    };
    const Queries there = {
        .count = run.count,
        .is_double = run.is_double,
        .on_card = true,
        .points = run.is_double ? packed_on_card<double>(run, owners)
                                : packed_on_card<float>(run, owners),
        .distances = room_for(run.distances, bytes),
        .gradients = room_for(run.gradients, 3 * bytes),
        .closest = room_for(run.closest, 3 * bytes),
        .faces = static_cast<int32_t*>(room_for(run.faces, run.count * sizeof(int32_t)))};
    answer_on_card(there, first);
    const auto fetch = [&](void* wanted, const void* answers, size_t size) {
      if (wanted != nullptr) card_.download(wanted, answers, size);
    };
    fetch(run.distances, there.distances, bytes);
    fetch(run.gradients, there.gradients, 3 * bytes);
    fetch(run.closest, there.closest, 3 * bytes);
    fetch(run.faces, there.faces, run.count * sizeof(int32_t));
  }

  void answer_on_card(const Queries& run, size_t first) const {
    const bool may_doubt = job_.inside.caps.shape.items > 0;
    const std::shared_ptr<void> scratch =
        card_.allocate(sizeof(Tally) + (may_doubt ? run.count : 0) * sizeof(Doubt));
    auto* card_tally = static_cast<Tally*>(scratch.get());
    auto* card_doubts = reinterpret_cast<Doubt*>(card_tally + 1);
    const auto launch = [&](size_t count, bool again) {
      Launcher(card_.cuda_stream())
          .launch("answer queries", answer_queries, count, job_, run, count, again, card_doubts,
                  card_tally);
      card_.finish();
    };
    Tally tally = {0, UINT32_MAX};
    card_.upload(card_tally, &tally, sizeof tally);
    launch(run.count, false);
    card_.download(&tally, card_tally, sizeof tally);
    if (tally.first_bad != UINT32_MAX) refuse_point(first + tally.first_bad);
    if (tally.doubts == 0) return;
    Buffer<Doubt> doubts(tally.doubts);
    card_.download(doubts.data(), card_doubts, doubts.size() * sizeof(Doubt));
    surface_.resolve(doubts);
    card_.upload(card_doubts, doubts.data(), doubts.size() * sizeof(Doubt));
    launch(doubts.size(), true);
  }

  const QuerySurface& surface_;
  OpenCard& card_;
  std::vector<std::shared_ptr<void>> arrays_;
  QueryJob job_;
};

}  // namespace

std::unique_ptr<Answerer> make_card_answerer(const QuerySurface& surface, OpenCard& card) {
  return std::make_unique<CardAnswerer>(surface, card);
}

}  // namespace sdfbake
