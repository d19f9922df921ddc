#include "core/mesh/oriented_tree.hpp"

#include <array>

#include "core/geometry/fine_crossing.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

constexpr size_t kMostForALoop = 16;
constexpr double kRounding = 1e-8;  // in voxels

// What a node's axes are chosen from.
struct Bearing {
  Vec3d normal = {0, 0, 0};  // summed, each part turned to agree
  Vec3d longest_edge = {0, 0, 0};
  Box<double> box = Box<double>::none();

  void add(const Bearing& part) {
    normal = normal + part.normal * (dot(normal, part.normal) < 0 ? -1.0 : 1.0);
    add_edge(part.longest_edge);
    box = box.with(part.box);
  }
  void add_edge(Vec3d edge) {
    if (dot(edge, edge) > dot(longest_edge, longest_edge)) longest_edge = edge;
  }
};

double area_of(Vec3d half) { return half.x * half.y + half.y * half.z + half.z * half.x; }

struct Fitter {
  const Vec3d* points;
  std::span<const Triangle> triangles;
  std::span<const uint32_t> order;
  TreeShape shape;
  std::span<OrientedBox<double>> nodes;

  // A larger node is fitted around the boxes some levels down, which is nearly as tight.
  static constexpr size_t kMostToProject = 64;
  static constexpr int kLevelsDown = 3;

  std::span<const uint32_t> members_of(uint32_t node, int level) const {
    return order.subspan(shape.start(node, level),
                         shape.start(node + 1, level) - shape.start(node, level));
  }

  // The smaller of the axis-aligned box and the one along the bearing.
  OrientedBox<double> fit(const Bearing& bearing, uint32_t node, int level) const {
    const OrientedBox<double> aligned = {bearing.box.centre(),
                                         {1, 0, 0},
                                         {0, 1, 0},
                                         {0, 0, 1},
                                         (bearing.box.high - bearing.box.low) * 0.5 + kRounding};
    const Vec3d across = cross(bearing.normal, bearing.longest_edge);
    const double scale = length(bearing.normal) * length(bearing.longest_edge);
    if (!(length(across) > 1e-3 * scale + 1e-100)) return aligned;
    OrientedBox<double> box = aligned;
    box.w = bearing.normal * (1 / length(bearing.normal));
    box.v = across * (1 / length(across));
    box.u = cross(box.v, box.w);
    Box<double> local = Box<double>::none();
    const auto members = members_of(node, level);
    if (members.size() <= kMostToProject) {
      for (const uint32_t member : members) {
        for (int k = 0; k < 3; ++k) {
          local = local.with(box.along_axes(points[triangles[member][k]] - aligned.centre));
        }
      }
    } else {
      for (const OrientedBox<double>& part :
           nodes.subspan(size_t{node} << kLevelsDown, 1 << kLevelsDown)) {
        const Vec3d centre = box.along_axes(part.centre - aligned.centre);
        const Vec3d reach = {part.reach_along(box.u), part.reach_along(box.v),
                             part.reach_along(box.w)};
        local = local.with(Box<double>{centre - reach, centre + reach});
      }
    }
    const Vec3d middle = local.centre();
    box.centre = aligned.centre + box.u * middle.x + box.v * middle.y + box.w * middle.z;
    box.half = (local.high - local.low) * 0.5 + kRounding;
    // A flat box is worth a little more area: it is the one that prunes.
    return area_of(box.half) <= 1.5 * area_of(aligned.half) ? box : aligned;
  }

  Bearing fit_below(uint32_t node, int level) const {
    const auto members = members_of(node, level);
    Bearing sum;
    if (level == shape.depth) {
      for (const uint32_t member : members) {
        const Corners t = corners_of(points, triangles[member]);
        sum.add({t.normal(), t.b - t.a, t.box()});
        sum.add_edge(t.c - t.b);
        sum.add_edge(t.a - t.c);
      }
    } else {
      std::array<Bearing, 2> halves;
      parallel_for(2, members.size() > 2048 ? 1 : 2, [&](size_t i) {
        halves[i] = fit_below(2 * node + static_cast<uint32_t>(i), level + 1);
      });
      sum = halves[0];
      sum.add(halves[1]);
    }
    nodes[node] = fit(sum, node, level);
    return sum;
  }
};

// The box of each node of a tree whose triangles are in this order.
Buffer<OrientedBox<double>> fit_oriented_boxes(std::span<const Vec3d> points,
                                               std::span<const Triangle> triangles,
                                               std::span<const uint32_t> order, TreeShape shape) {
  if (shape.items == 0) return {};
  Buffer<OrientedBox<double>> nodes(shape.nodes());
  nodes[0] = {};
  Fitter{points.data(), triangles, order, shape, nodes}.fit_below(1, 0);
  return nodes;
}

// A float box that holds a double one, with room for the rounding of tests against it.
OrientedBox<float> outer_oriented_box(const OrientedBox<double>& box) {
  const double rounding = 1e-6 * (length(box.centre) + length(box.half));
  return {box.centre.as<float>(), box.u.as<float>(), box.v.as<float>(), box.w.as<float>(),
          (box.half + rounding).as<float>()};
}

}  // namespace

OrientedTree::OrientedTree(std::span<const Vec3d> points, std::span<const Triangle> triangles)
    : points_(points.data()), triangles_(triangles.data()) {
  shape_.items = static_cast<uint32_t>(triangles.size());
  for (uint32_t i = 0; i < shape_.items; ++i) box_ = box_.with(corners(i).box());
  if (triangles.size() <= kMostForALoop) return;
  TreeOrder tree = order_triangles(points, triangles);
  shape_ = tree.shape;
  order_ = std::move(tree.order);
  const auto boxes = fit_oriented_boxes(points, triangles, order_, shape_);
  // Every second level, from the root or from its two children, in the order of a heap.
  const uint32_t roots = 1U << shape_.depth % 2;
  nodes_.resize((shape_.first_leaf() - roots) / 3);
  const double rounding = 1e-6 * length(box_.high - box_.low);
  size_t first = 0;
  for (uint32_t count = roots; count < shape_.first_leaf(); first += count, count *= 4) {
    parallel_for(4 * count, 1 << 13, [&](size_t i) {
      const OrientedBox<double>& box = boxes[4 * count + i];
      WideNode& node = nodes_[first + i / 4];
      for (int k = 0; k < 3; ++k) {
        node.centre[k][i % 4] = static_cast<float>(box.centre[k] - box_.centre()[k]);
        node.axes[0][k][i % 4] = static_cast<float>(box.u[k]);
        node.axes[1][k][i % 4] = static_cast<float>(box.v[k]);
        node.axes[2][k][i % 4] = static_cast<float>(box.w[k]);
        node.half[k][i % 4] = static_cast<float>(box.half[k] + rounding);
      }
    });
  }
}

// A test gives each of a node's boxes a rank: the walk takes the least first, and none above
// `until`.
struct OrientedTree::RayTest {
  Vec3f from, run;
  float until = 1;

  // Starting near the tree keeps the floats small.
  RayTest(const Ray& ray, const Box<double>& box)
      : from((ray.from - box.centre()).as<float>()), run(ray.run.as<float>()) {
    slack = static_cast<float>(1e-6 * (length(ray.from - box.centre()) + length(ray.run)));
  }

  void rank(const WideNode& node, float* __restrict ranks) const {
    const auto one = [&](int i) SDFBAKE_INLINE {
      const Vec3f offset = Vec3f{node.centre[0][i], node.centre[1][i], node.centre[2][i]} - from;
      float enter = 0;
      float leave = until;
      SDFBAKE_UNROLL
      for (int k = 0; k < 3; ++k) {
        const Vec3f axis = {node.axes[k][0][i], node.axes[k][1][i], node.axes[k][2][i]};
        const float speed = dot(run, axis);
        const float scale = 1 / (speed + std::copysign(1e-20F, speed));
        const float spread = (node.half[k][i] + slack) * std::abs(scale);
        enter = greater(enter, dot(offset, axis) * scale - spread);
        leave = lesser(leave, dot(offset, axis) * scale + spread);
      }
      return enter <= leave ? enter : 2.0F;
    };
#pragma omp simd
    for (int i = 0; i < 4; ++i) ranks[i] = one(i);
  }

  float slack;
};

struct OrientedTree::FlatTest {
  const float until = 1;
  OrientedBox<float> flat;

  FlatTest(OrientedBox<double> exact, const Box<double>& box) {
    exact.centre = exact.centre - box.centre();
    flat = outer_oriented_box(exact);
  }

  // The two boxes' own axes, but for the node's longest, are tried as separating ones.
  void rank(const WideNode& node, float* __restrict ranks) const {
    const auto one = [&](int i) SDFBAKE_INLINE {
      const auto axis = [&](int k) SDFBAKE_INLINE {
        return Vec3f{node.axes[k][0][i], node.axes[k][1][i], node.axes[k][2][i]};
      };
      const OrientedBox<float> box = {
          {}, axis(0), axis(1), axis(2), {node.half[0][i], node.half[1][i], node.half[2][i]}};
      const Vec3f offset =
          Vec3f{node.centre[0][i], node.centre[1][i], node.centre[2][i]} - flat.centre;
      const auto gap = [&](Vec3f along, float half, const OrientedBox<float>& other)
                           SDFBAKE_INLINE {
                             return std::abs(dot(offset, along)) - half - other.reach_along(along);
                           };
      const float widest =
          greater(largest(Vec3f{gap(flat.u, flat.half.x, box), gap(flat.v, flat.half.y, box),
                                gap(flat.w, flat.half.z, box)}),
                  greater(gap(box.v, box.half.y, flat), gap(box.w, box.half.z, flat)));
      return widest > 0 ? 2.0F : 0.0F;
    };
#pragma omp simd
    for (int i = 0; i < 4; ++i) ranks[i] = one(i);
  }
};

template <class Test, class Visit>
void OrientedTree::walk(Test& test, Visit visit) const {
  if (nodes_.empty()) {
    for (uint32_t i = 0; i < shape_.items; ++i) visit(i);
    return;
  }
  const uint32_t roots = 1U << shape_.depth % 2;
  uint32_t waiting[64];
  waiting[0] = 0;
  waiting[1] = 1;
  float waiting_ranks[64];
  waiting_ranks[0] = waiting_ranks[1] = 0;
  for (uint32_t count = roots; count > 0;) {
    const uint32_t index = waiting[--count];
    if (waiting_ranks[count] > test.until) continue;
    if (index >= nodes_.size()) {
      const auto leaf = static_cast<uint32_t>(shape_.first_leaf() + index - nodes_.size());
      const uint32_t end = shape_.start(leaf + 1, shape_.depth);
      for (uint32_t place = shape_.start(leaf, shape_.depth); place < end; ++place)
        visit(order_[place]);
      continue;
    }
    alignas(16) float ranks[4];
    test.rank(nodes_[index], ranks);
    uint32_t least = 0;
    for (uint32_t i = 1; i < 4; ++i) least = ranks[i] < ranks[least] ? i : least;
    for (uint32_t i = 4; i-- > 0;) {
      waiting[count] = 4 * index + roots + (least ^ i);
      waiting_ranks[count] = ranks[least ^ i];
      count += ranks[least ^ i] <= 1 ? 1 : 0;
    }
  }
}

void OrientedTree::find_near(const OrientedBox<double>& flat,
                             FunctionRef<void(uint32_t)> visit) const {
  if (!nodes_.empty()) {
    FlatTest test(flat, box_);
    return walk(test, visit);
  }
  const Vec3d reach =
      Vec3d{flat.reach_along({1, 0, 0}), flat.reach_along({0, 1, 0}), flat.reach_along({0, 0, 1})} +
      1e3 * kRounding;
  const Box<double> around = {flat.centre - reach, flat.centre + reach};
  for (uint32_t i = 0; i < shape_.items; ++i) {
    if (!corners(i).box().within(around).empty()) visit(i);
  }
}

void OrientedTree::cast(const Ray& ray, FunctionRef<void(const Hit&)> visit) const {
  RayTest test(ray, box_);
  walk(test, [&](uint32_t triangle) {
    if (const Hit hit = meet(ray, triangle); hit.t <= 1) visit(hit);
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
  RayTest test(ray, box_);
  walk(test, [&](uint32_t triangle) {
    const Hit hit = meet(ray, triangle);
    if (!hit.is_before(first)) return;
    first = hit;
    test.until = lesser(1.0F, static_cast<float>(hit.t));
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
  RayTest test(ray, box_);
  walk(test, [&](uint32_t triangle) {
    const Triangle t = triangles_[triangle];
    count += fine_crossing(turned(t.a), turned(t.b), turned(t.c), up);
  });
  return count;
}

}  // namespace sdfbake
