#include "core/repair/probe.hpp"

#include "core/support/instructions.hpp"

namespace sdfbake {
namespace {

// Caps' winding number at one point, in float and eight at a time.
class QuickSum {
 public:
  SDFBAKE_SHARED explicit QuickSum(Vec3i snapped) : point_(snapped) {}

  SDFBAKE_SHARED void add(const SnappedTriangle& t) {
    SDFBAKE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      corners_[axis][count_] = t.a[axis];
      corners_[3 + axis][count_] = t.b[axis];
      corners_[6 + axis][count_] = t.c[axis];
    }
    if (++count_ == kLanes) total();
  }

  SDFBAKE_SHARED float total() {
    alignas(32) float terms[kLanes];
    alignas(32) int delicate[kLanes];
    const auto one = [&](int i) SDFBAKE_INLINE {
      const auto seen = [&](int k) SDFBAKE_INLINE { return (corner(k, i) - point_).as<float>(); };
      const SolidAngle<float> angle = solid_angle(seen(0), seen(1), seen(2));
      terms[i] = angle.winding;
      delicate[i] = angle.delicate;
    };
#pragma omp simd simdlen(8)
    for (int i = 0; i < kLanes; ++i) one(i);
    for (int i = 0; i < count_; ++i) {
      sum_ += delicate[i] == 0 ? terms[i]
                               : static_cast<float>(careful_winding(
                                     {corner(0, i), corner(1, i), corner(2, i)}, point_));
    }
    count_ = 0;
    return sum_;
  }

 private:
  static constexpr int kLanes = 8;

  SDFBAKE_SHARED Vec3i corner(int k, int i) const {
    return {corners_[3 * k][i], corners_[3 * k + 1][i], corners_[3 * k + 2][i]};
  }

  alignas(32) int32_t corners_[9][kLanes] = {};
  Vec3i point_;
  int count_ = 0;
  float sum_ = 0;
};

}  // namespace

WindingProbe::WindingProbe(Points points, Triangles closed, const CapTree* caps)
    : caps_(caps), tree_(points, closed) {}

int WindingProbe::count_at(Vec3d point) const {
  // Snapping may move a triangle across the ray, so the ray is that much wider.
  constexpr double kMargin = 2.0 / kSnap;
  const Box<double> box = tree_.box().grown(kMargin);
  if (!box.holds(point)) return 0;
  const Vec3i snapped = snap(point);
  // A whole column's crossings add up to nothing, so the ray takes the shorter way out.
  const bool goes_up = point.z >= box.centre().z;
  const Ray ray = {point, {0, 0, (goes_up ? box.high.z + 1 : box.low.z - 1) - point.z}};
  int count = 0;
  tree_.find_beside(ray, kMargin, [&](uint32_t i) {
    const Crossing crossing = cross_column(snap(tree_.corners(i)), snapped.x, snapped.y);
    if ((snapped.z < crossing.z) == goes_up)
      count += goes_up ? crossing.direction : -crossing.direction;
  });
  return count;
}

double WindingProbe::cap_winding(Vec3d point, float tolerance, float& error) const {
  error = 0;
  if (caps_ == nullptr) return 0;
  return caps_at_point(caps_->view(), point, tolerance, error);
}

double WindingProbe::at(Vec3d point) const {
  for (float tolerance = kFirstTolerance, error = 0;; tolerance *= kRefinement) {
    const double winding = cap_winding(point, tolerance, error);
    if (!in_doubt(static_cast<float>(winding), error)) return count_at(point) - winding;
  }
}

double WindingProbe::roughly_at(Vec3d point) const {
  constexpr float kRoughTolerance = 0.005F;
  float error = 0;
  const double winding = count_at(point) - cap_winding(point, kRoughTolerance, error);
  return std::abs(std::abs(winding) - kInsideFrom) > error + 2 * kSlack ? winding : at(point);
}

float guess_cap_winding(const CapTree& tree, Vec3d point) {
  // The bound on the error is far from tight.
  constexpr float kGuessTolerance = 0.3F;
  float winding = 0;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const Vec3f centre = point.as<float>();
    QuickSum near(snap(point));
    float far = 0;
    walk_caps(
        tree.view(), centre, 0, kGuessTolerance,
        [&](const CapNode& node, float /*gap*/)
            SDFBAKE_INLINE { far += dipole_winding(node, node.centre - centre); },
        [&](const Cap* caps, uint32_t count) SDFBAKE_INLINE {
          for (uint32_t i = 0; i < count; ++i) near.add(caps[i].corners);
        },
        []() SDFBAKE_INLINE { return false; });
    winding = far + near.total();
  });
  return winding;
}

}  // namespace sdfbake
