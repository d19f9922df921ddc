// Times the stages of a job.
#pragma once

#include <chrono>
#include <utility>

namespace sdfbake {

class Stopwatch {
 public:
  // The milliseconds since the start or the last lap.
  double lap_ms() {
    const auto before = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::milli>(start_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace sdfbake
