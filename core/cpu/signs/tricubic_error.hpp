// The most that a Tricubic errs by for one source, some way from its cube's centre.
//
// Bounds through the fourth derivatives are up to 20 times too high at the distances that matter.
// So these are fitted, a few percent above the greatest error over all directions and all points
// of the cube. tests/core/cpu/tricubic_error_test.cpp searches for that.
#pragma once

#include "core/cpu/signs/quick_math.hpp"

namespace sdfbake {

// Each is for a source of unit strength, whose field is at most 1 / r^2 for a dipole, and so on. It
// falls at least as fast as the fifth power of the way for a current, the sixth for a dipole, and
// so on.
class TricubicError {
 public:
  static constexpr float kLeastWay = 2;  // in half sides; the cube's corners are at 1.73

  // `half` is half the cube's side.
  SDFBAKE_SHARED TricubicError(float half, float way) {
    const float corners = 1.732F * half;
    const float far = greater(way, kLeastWay * half);
    const float both = 1 / (far * (far - corners));
    closeness_ = both * (far - corners);
    nearness_ = half * both * far;
    const float squared = half * closeness_ * (half * closeness_);
    scale_ = way < kLeastWay * half ? kHopeless : squared * squared * closeness_;
  }

  // A piece of a cap's edge. Its field is that of the strip from there away from the centre.
  SDFBAKE_SHARED float of_current() const { return cubic(0.231F, 0.731F, 0.77F, 0); }
  SDFBAKE_SHARED float of_dipole() const {
    return cubic(1.563F, 5.28F, 10.14F, 0.91F) * closeness_;
  }
  SDFBAKE_SHARED float of_quadrupole() const {
    return cubic(4.68F, 20.4F, 34.7F, 37.9F) * (closeness_ * closeness_);
  }
  SDFBAKE_SHARED float of_octupole() const {
    return cubic(10.8F, 68, 0, 469) * (closeness_ * closeness_) * closeness_;
  }

 private:
  static constexpr float kHopeless = 1e12F;

  SDFBAKE_SHARED float cubic(float a, float b, float c, float d) const {
    return scale_ * mul_add(nearness_, mul_add(nearness_, mul_add(nearness_, d, c), b), a);
  }

  float closeness_, nearness_, scale_;
};

}  // namespace sdfbake
