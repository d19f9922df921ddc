#include "core/mesh/oriented_tree.hpp"

#include <numeric>
#include <utility>

#include "core/geometry/fine_crossing.hpp"
#include "core/mesh/oriented_fit.hpp"
#include "core/mesh/oriented_lanes.hpp"
#include "core/support/instructions.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr int kLanes = kOrientedLanes;
constexpr int kLevelsInANode = 3;
constexpr int kMostLevels = 32 / kLevelsInANode + 1;
constexpr size_t kMostWithoutNodes = 4 * kLanes;

// The lanes that passed a test, in up to kTogether nodes or leaves.
class Passed {
 public:
  static constexpr uint32_t kTogether = 16;

  SDFBAKE_SHARED void start() { count_ = taken_ = 0; }

  // `lanes` has a bit for each, and lane 0 has the number `first`.
  SDFBAKE_SHARED void add(uint32_t lanes, uint32_t first) {
    count_ += list_bits(lanes, first, numbers_ + count_);
  }

  SDFBAKE_SHARED std::span<const uint32_t> all() const { return {numbers_, count_}; }
  SDFBAKE_SHARED std::span<const uint32_t> take() {
    const size_t first = std::exchange(taken_, lesser(taken_ + kTogether, count_));
    return {numbers_ + first, numbers_ + taken_};
  }

 private:
  uint32_t numbers_[kTogether * kLanes];
  size_t count_, taken_;
};

}  // namespace

OrientedTree::OrientedTree() = default;
OrientedTree::OrientedTree(OrientedTree&&) noexcept = default;
OrientedTree& OrientedTree::operator=(OrientedTree&&) noexcept = default;
OrientedTree::~OrientedTree() = default;

OrientedTree::OrientedTree(std::span<const Vec3d> points, std::span<const Triangle> triangles)
    : points_(points.data()),
      triangles_(triangles.data()),
      count_(static_cast<uint32_t>(triangles.size())) {
  for (uint32_t i = 0; i < count_; ++i) box_ = box_.with(corners(i).box());
  if (count_ == 0) return;
  radius_ = length(box_.high - box_.low) / 2;
  if (count_ <= kMostWithoutNodes) {
    uint32_t numbers[kMostWithoutNodes];
    std::iota(numbers, numbers + count_, 0);
    leaves_.resize((count_ + kLanes - 1) / kLanes);
    for (uint32_t first = 0; first < count_; first += kLanes)
      fill_leaf(first / kLanes, {numbers + first, lesser<size_t>(count_ - first, kLanes)});
    return;
  }
  const TreeOrder tree = order_triangles(points, triangles, kLanes);
  fill_nodes(fit_oriented_boxes(points, triangles, tree), tree.shape.depth);
  const TreeShape shape = tree.shape;
  leaves_.resize(shape.first_leaf());
  parallel_for(leaves_.size(), 1 << 10, [&](size_t leaf) {
    const auto node = static_cast<uint32_t>(shape.first_leaf() + leaf);
    fill_leaf(leaf, {tree.order.data() + shape.start(node, shape.depth),
                     tree.order.data() + shape.start(node + 1, shape.depth)});
  });
}

void OrientedTree::fill_nodes(std::span<const OrientedBox<double>> boxes, int depth) {
  root_lanes_ = 2U << (depth - 1) % kLevelsInANode;
  const uint32_t leaves = 1U << depth;
  nodes_.resize(1 + (leaves - root_lanes_) / (kLanes - 1));
  nodes_[0] = {};
  size_t first_lane = kLanes - root_lanes_;
  for (size_t count = root_lanes_; count <= leaves; first_lane += count, count *= kLanes) {
    parallel_for(count, 1 << 13, [&](size_t i) {
      const OrientedBox<double>& box = boxes[count + i];
      BoxLanes& node = nodes_[(first_lane + i) / kLanes];
      const auto lane = static_cast<int>((first_lane + i) % kLanes);
      node.centre.put(lane, box.centre - box_.centre());
      node.u.put(lane, box.u);
      node.v.put(lane, box.v);
      node.w.put(lane, box.w);
      node.half.put(lane, box.half + 2e-6 * radius_);
    });
  }
}

void OrientedTree::fill_leaf(size_t leaf, std::span<const uint32_t> members) {
  TriangleLanes& lanes = leaves_[leaf] = {};
  std::ranges::fill(lanes.numbers, TriangleLanes::kNone);
  for (int i = 0; i < std::ssize(members); ++i) {
    const Corners t = corners(members[i]);
    lanes.a.put(i, t.a - box_.centre());
    lanes.b.put(i, t.b - box_.centre());
    lanes.c.put(i, t.c - box_.centre());
    lanes.numbers[i] = members[i];
  }
}

SDFBAKE_SHARED uint32_t OrientedTree::first_child(uint32_t node) const {
  return kLanes * node + root_lanes_ - (kLanes - 1);
}

SDFBAKE_SHARED uint32_t OrientedTree::used_lanes(uint32_t node) const {
  return 0xFFU << (node == 0 ? kLanes - root_lanes_ : 0);
}

// Calls visit(triangle) for those that pass the test, until that returns true. It takes many nodes
// of a level together: with no branch between their tests, the core overlaps those.
template <class Test, class Visit>
SDFBAKE_SHARED bool OrientedTree::walk(const Test& test, Visit visit) const {
  const auto first_leaf = static_cast<uint32_t>(nodes_.size());
  Passed levels[kMostLevels + 1];
  levels[0].start();
  levels[0].add(first_leaf > 0 ? 1 : (1U << leaves_.size()) - 1, 0);
  for (Passed* level = levels;;) {
    const std::span<const uint32_t> some = level->take();
    if (some.empty()) {
      if (level-- == levels) return false;
      continue;
    }
    Passed& below = level[1];
    below.start();
    uint32_t lanes[Passed::kTogether];
    if (some[0] < first_leaf) {
      for (size_t i = 0; i < some.size(); ++i) lanes[i] = test.boxes(nodes_[some[i]]);
      for (size_t i = 0; i < some.size(); ++i)
        below.add(lanes[i] & used_lanes(some[i]), first_child(some[i]));
      ++level;
      continue;
    }
    for (size_t i = 0; i < some.size(); ++i)
      lanes[i] = test.triangles(leaves_[some[i] - first_leaf]);
    for (uint32_t i = 0; i < some.size(); ++i) below.add(lanes[i], kLanes * i);
    for (const uint32_t place : below.all()) {
      if (visit(leaves_[some[place / kLanes] - first_leaf].numbers[place % kLanes])) return true;
    }
  }
}

// The same along a ray, the nearest boxes first. `visit` may shorten the ray.
template <class Test, class Visit>
SDFBAKE_SHARED void OrientedTree::walk_in_order(Test& test, Visit visit) const {
  constexpr int kMostWaiting = (kLanes - 1) * kMostLevels + 1;
  uint32_t waiting[kMostWaiting];
  float entries[kMostWaiting];
  const auto first_leaf = static_cast<uint32_t>(nodes_.size());
  uint32_t count = 0;
  for (uint32_t roots = first_leaf > 0 ? 1 : leaves_.size(); roots > 0; ++count) {
    waiting[count] = --roots;
    entries[count] = 0;
  }
  while (count > 0) {
    const uint32_t index = waiting[--count];
    if (entries[count] > test.until) continue;
    if (index >= first_leaf) {
      const TriangleLanes& leaf = leaves_[index - first_leaf];
      for (uint32_t lanes = test.triangles(leaf); lanes != 0; lanes &= lanes - 1)
        visit(leaf.numbers[lowest_bit(lanes)]);
      continue;
    }
    const uint32_t first_place = count;
    alignas(32) float own[kLanes];
    for (uint32_t lanes = test.boxes(nodes_[index], own) & used_lanes(index); lanes != 0;
         lanes &= lanes - 1) {
      uint32_t place = count++;
      const float entry = own[lowest_bit(lanes)];
      for (; place > first_place && entries[place - 1] < entry; --place) {
        waiting[place] = waiting[place - 1];
        entries[place] = entries[place - 1];
      }
      entries[place] = entry;
      waiting[place] = first_child(index) + lowest_bit(lanes);
    }
  }
}

template <class Test>
bool OrientedTree::any_passes(const OrientedBox<double>& flat,
                              FunctionRef<bool(uint32_t)> holds) const {
  bool found = false;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const Test test(flat, box_.centre(), radius_);
    found = walk(test, holds);
  });
  return found;
}

bool OrientedTree::any_near(const OrientedBox<double>& flat,
                            FunctionRef<bool(uint32_t)> holds) const {
  return any_passes<FlatTest<Facing::kAnyWay>>(flat, holds);
}

bool OrientedTree::any_against(const OrientedBox<double>& flat,
                               FunctionRef<bool(uint32_t)> holds) const {
  return any_passes<FlatTest<Facing::kAgainst>>(flat, holds);
}

void OrientedTree::cast(const Ray& ray, FunctionRef<void(const Hit&)> visit) const {
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const RayTest<AnyHeading> test(ray.from, ray.run, box_.centre(), radius_);
    walk(test, [&](uint32_t triangle) {
      if (const Hit hit = meet(ray, triangle); hit.t <= 1) visit(hit);
      return false;
    });
  });
}

void OrientedTree::find_beside(const Ray& ray, double margin,
                               FunctionRef<void(uint32_t)> visit) const {
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const RayTest<AxisHeading> test(ray.from, ray.run, box_.centre(), radius_, margin);
    walk(test, [&](uint32_t triangle) {
      visit(triangle);
      return false;
    });
  });
}

Hit OrientedTree::meet(const Ray& ray, uint32_t triangle) const {
  const Corners t = corners(triangle);
  const Vec3d a = t.a - ray.from;
  const Vec3d b = t.b - ray.from;
  const Vec3d c = t.c - ray.from;
  const Vec3d bc = cross(b, c);
  Vec3d sides = {dot(ray.run, cross(a, b)), dot(ray.run, bc), 0};
  if (sides.x * sides.y < 0) return {HUGE_VAL, false, triangle};
  sides.z = dot(ray.run, cross(c, a));
  const double facing = sides.x + sides.y + sides.z;
  const bool within = largest(sides) <= 0 || largest(sides * -1.0) <= 0;
  const double along = within && facing != 0 ? dot(a, bc) / facing : -1;
  return {along >= 0 ? along : HUGE_VAL, facing > 0, triangle};
}

Hit OrientedTree::first_hit(const Ray& ray) const {
  Hit first = {HUGE_VAL, false, 0};
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    RayTest<AnyHeading> test(ray.from, ray.run, box_.centre(), radius_);
    walk_in_order(test, [&](uint32_t triangle) {
      const Hit hit = meet(ray, triangle);
      if (hit.is_before(first)) first = hit;
      test.until = static_cast<float>(lesser(first.t, 1.0));
    });
  });
  return first;
}

int OrientedTree::count_at(Vec3d point) const {
  if (!box_.holds(point)) return 0;
  // The ray leaves by the nearest side of the box. Its axis comes last in `turned`.
  const Vec3d ways_out = lesser(point - box_.low, box_.high - point);
  const int axis =
      ways_out.z <= lesser(ways_out.x, ways_out.y) ? 2 : (ways_out.y <= ways_out.x ? 1 : 0);
  const double up = point[axis] < box_.centre()[axis] ? -1 : 1;
  Ray ray = {point, {0, 0, 0}};
  ray.run[axis] = up * (ways_out[axis] + 1);
  constexpr double Vec3d::* kAxes[] = {&Vec3d::x, &Vec3d::y, &Vec3d::z};
  const auto first = kAxes[(axis + 1) % 3];
  const auto second = kAxes[(axis + 2) % 3];
  const auto last = kAxes[axis];
  const Vec3d origin = {point.*first, point.*second, point.*last};
  const auto turned = [&](uint32_t vertex) {
    const Vec3d& corner = points_[vertex];
    return Vec3d{corner.*first, corner.*second, corner.*last} - origin;
  };
  int count = 0;
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    const RayTest<AxisHeading> test(ray.from, ray.run, box_.centre(), radius_);
    walk(test, [&](uint32_t triangle) {
      const Triangle t = triangles_[triangle];
      count += fine_crossing(turned(t.a), turned(t.b), turned(t.c), up);
      return false;
    });
  });
  return count;
}

}  // namespace sdfbake
