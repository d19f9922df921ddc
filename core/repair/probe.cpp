#include "core/repair/probe.hpp"

#include "core/support/instructions.hpp"

namespace sdfbake {
namespace {

// Caps' winding number at one point, in float. It takes many together, so that the core can overlap
// their terms.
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
    if (++count_ == kMost) total();
  }

  SDFBAKE_SHARED float total() {
    alignas(32) float terms[kMost];
    alignas(32) int delicate[kMost];
    const auto one = [&](int i) SDFBAKE_INLINE {
      const auto seen = [&](int k) SDFBAKE_INLINE { return (corner(k, i) - point_).as<float>(); };
      const SolidAngle<float> angle = solid_angle(seen(0), seen(1), seen(2));
      terms[i] = angle.winding;
      delicate[i] = angle.delicate;
    };
    for (int first = 0; first < count_; first += kLanes) {
#pragma omp simd simdlen(8)
      for (int i = 0; i < kLanes; ++i) one(first + i);
    }
    for (int i = 0; i < count_; ++i) {
      sum_ += delicate[i] == 0 ? terms[i]
                               : static_cast<float>(careful_winding(
                                     {corner(0, i), corner(1, i), corner(2, i)}, point_));
    }
    count_ = 0;
    return sum_;
  }

 private:
  static constexpr int kLanes = 8, kMost = 6 * kLanes;

  SDFBAKE_SHARED Vec3i corner(int k, int i) const {
    return {corners_[3 * k][i], corners_[3 * k + 1][i], corners_[3 * k + 2][i]};
  }

  alignas(32) int32_t corners_[9][kMost] = {};
  Vec3i point_;
  int count_ = 0;
  float sum_ = 0;
};

// The caps' winding number, and the bound on its dipoles' error.
float quick_cap_winding(const CapTree& tree, Vec3d point, float tolerance, float& error) {
  float winding = 0;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const Vec3f centre = point.as<float>();
    QuickSum near(snap(point));
    float far = 0;
    error = walk_caps(
        tree.view(), centre, 0, tolerance,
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

int count_at(const OrientedTree& tree, Vec3d point) {
  // Snapping may move a triangle across the ray, so the ray is that much wider.
  constexpr double kMargin = 2.0 / kSnap;
  const Box<double> box = tree.box().grown(kMargin);
  if (!box.holds(point)) return 0;
  const Vec3i snapped = snap(point);
  // A whole column's crossings add up to nothing, so the ray takes the shorter way out.
  const bool goes_up = point.z >= box.centre().z;
  const Ray ray = {point, {0, 0, (goes_up ? box.high.z + 1 : box.low.z - 1) - point.z}};
  int count = 0;
  tree.find_beside(ray, kMargin, [&](uint32_t i) {
    const Crossing crossing = cross_column(snap(tree.corners(i)), snapped.x, snapped.y);
    if ((snapped.z < crossing.z) == goes_up)
      count += goes_up ? crossing.direction : -crossing.direction;
  });
  return count;
}

}  // namespace

WindingProbe::WindingProbe(Points points, Triangles closed, const CapTree* caps,
                           const Shortcut* shortcut)
    : caps_(caps), quick_caps_(caps), tree_(points, closed) {
  if (shortcut == nullptr || shortcut->closed.empty()) return;
  quick_caps_ = &shortcut->caps;
  shortcut_tree_ = OrientedTree(points, shortcut->closed);
}

double WindingProbe::at(Vec3d point) const {
  if (caps_ == nullptr) return count_at(tree_, point);
  for (float tolerance = kFirstTolerance, error = 0;; tolerance *= kRefinement) {
    const double winding = caps_at_point(caps_->view(), point, tolerance, error);
    if (!in_doubt(static_cast<float>(winding), error)) return count_at(tree_, point) - winding;
  }
}

double WindingProbe::roughly_at(Vec3d point) const {
  constexpr float kRounding = 0.01F;  // of this sum and of the fine one
  const int count = count_at(tree_, point) + count_at(shortcut_tree_, point);
  if (quick_caps_ == nullptr || quick_caps_->caps.empty()) return count;
  for (const float tolerance : {0.01F, kFirstTolerance, kFirstTolerance * kRefinement}) {
    float error = 0;
    const double winding = count - double{quick_cap_winding(*quick_caps_, point, tolerance, error)};
    if (std::abs(std::abs(winding) - kInsideFrom) > error + kSlack + kRounding) return winding;
  }
  return at(point);
}

float guess_cap_winding(const CapTree& tree, Vec3d point) {
  // The bound on the error is far from tight.
  constexpr float kGuessTolerance = 0.3F;
  float unused = 0;
  return quick_cap_winding(tree, point, kGuessTolerance, unused);
}

}  // namespace sdfbake
