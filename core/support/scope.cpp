#include "core/support/scope.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sdfbake/error.hpp"

namespace sdfbake {
namespace {

constexpr int kProgressSteps = 200;

constinit thread_local Scope this_threads_scope;

}  // namespace

void ProgressRelay::report(const char* stage, double share) {
  const int step = share > 0 ? static_cast<int>(std::min(share, 1.0) * kProgressSteps) : 0;
  // Threads report out of order, so a stage goes back only by starting again.
  const auto is_news = [&] {
    const char* known = stage_;
    return step > step_ || (share == 0 && step_ > 0) || known == nullptr ||
           std::strcmp(stage, known) != 0;
  };
  if (!listener_ || !is_news()) return;
  const std::scoped_lock lock(mutex_);
  if (!is_news()) return;
  stage_ = stage;
  step_ = step;
  const ScopeGuard listeners_own({});
  listener_(stage, static_cast<double>(step) / kProgressSteps);
}

const Scope& current_scope() { return this_threads_scope; }

ScopeGuard::ScopeGuard(const Scope& scope) : before_(std::exchange(this_threads_scope, scope)) {}

ScopeGuard::~ScopeGuard() { this_threads_scope = before_; }

void check_cancelled() {
  const std::stop_token* stop = this_threads_scope.stop;
  if (stop != nullptr && stop->stop_requested()) throw Cancelled();
}

void report_progress(const char* stage, double share) {
  if (ProgressRelay* relay = this_threads_scope.progress) relay->report(stage, share);
  check_cancelled();
}

}  // namespace sdfbake
