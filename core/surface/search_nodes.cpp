// Fits the search tree's boxes, from the bottom up. Axes are chosen roughly, in float; the sides
// are then measured along whatever axes came out, so every box holds its triangles.
#include "core/surface/search_nodes.hpp"

#include <array>

#include "core/mesh/tree_order.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

SDFBAKE_SHARED Vec3f pick(bool first, Vec3f a, Vec3f b) {
  return {first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z};
}

SDFBAKE_SHARED float sum_of_sizes(Vec3f vector) {
  return std::abs(vector.x) + std::abs(vector.y) + std::abs(vector.z);
}

// Eight vectors, an array for each axis.
using Lanes = float[3][kFan];
SDFBAKE_SHARED Vec3f lane_of(const Lanes& lanes, int i) {
  return {lanes[0][i], lanes[1][i], lanes[2][i]};
}
SDFBAKE_SHARED void set_lane(Lanes& lanes, int i, Vec3f vector) {
  lanes[0][i] = vector.x;
  lanes[1][i] = vector.y;
  lanes[2][i] = vector.z;
}

// `local` is along the box's axes, from `origin`. The margin covers the rounding here, and that of
// tests against the box.
SDFBAKE_SHARED void set_sides(OrientedBox<float>& box, Vec3f origin, const Box<float>& local) {
  const Vec3f middle = local.centre();
  const Vec3f half = local.high - middle;
  box.centre = origin + (box.u * middle.x + box.v * middle.y + box.w * middle.z);
  box.half =
      half +
      (1e-8F + 1e-6F * (sum_of_sizes(box.centre) + sum_of_sizes(middle) + sum_of_sizes(half)));
}

SDFBAKE_SHARED void put_box(SearchNode& node, int i, const OrientedBox<float>& box) {
  set_lane(node.centre, i, box.centre);
  set_lane(node.u, i, box.u);
  set_lane(node.v, i, box.v);
  set_lane(node.w, i, box.w);
  set_lane(node.half, i, box.half);
}

// What a node's axes are chosen from.
struct Bearing {
  Vec3f normal = {0, 0, 0};  // summed, each part turned to agree
  Vec3f longest_edge = {0, 0, 0};

  void add(const Bearing& part) {
    normal = normal + part.normal * std::copysign(1.0F, dot(normal, part.normal));
    longest_edge = pick(dot(part.longest_edge, part.longest_edge) > dot(longest_edge, longest_edge),
                        part.longest_edge, longest_edge);
  }
};

// Flat across the normal, and long along the edge. Without either, the grid's axes will do.
SDFBAKE_SHARED OrientedBox<float> axes_of(const Bearing& bearing) {
  const float squared = dot(bearing.normal, bearing.normal);
  const Vec3f edge = bearing.longest_edge;
  const Vec3f normal = pick(squared > 1e-30F, bearing.normal * (1 / sqrtf(squared + 1e-37F)),
                            pick(edge.x * edge.x > edge.z * edge.z, {0, 0, 1}, {1, 0, 0}));
  const Vec3f across = cross(normal, edge);
  const bool is_sound = dot(across, across) > 0.01F * dot(edge, edge) + 1e-30F;
  const Vec3f v = pick(is_sound, across, {0, 1, 0});
  const Vec3f u = pick(is_sound, cross(v, normal), {1, 0, 0});
  OrientedBox<float> box = {};
  box.u = u * (1 / length(u));
  box.v = v * (1 / length(v));
  box.w = cross(box.u, box.v);
  return box;
}

// The triangles of a bottom node. Spare lanes repeat the last.
struct TriangleLanes {
  alignas(32) Lanes a, b, c;  // `a` counts from an origin, and the others from `a`

  // Returns the bearing of the first `count`.
  Bearing fit_each(Vec3f origin, uint32_t count, SearchNode& node) const {
    alignas(32) Lanes normals, edges;
    const auto fit = [&](int i) SDFBAKE_INLINE {
      const Vec3f ab = lane_of(b, i), ac = lane_of(c, i), bc = ac - ab;
      const Vec3f longer = pick(dot(ab, ab) > dot(ac, ac), ab, ac);
      const Bearing own = {cross(ab, ac), pick(dot(bc, bc) > dot(longer, longer), bc, longer)};
      OrientedBox<float> box = axes_of(own);
      const Box<float> local = Box<float>{}.with(box.along_axes(ab)).with(box.along_axes(ac));
      set_sides(box, origin + lane_of(a, i), local);
      box.half = box.half + 2e-7F * sum_of_sizes(lane_of(a, i));
      put_box(node, i, box);
      set_lane(normals, i, own.normal);
      set_lane(edges, i, own.longest_edge);
    };
#pragma omp simd
    for (int i = 0; i < kFan; ++i) fit(i);
    Bearing sum;
    for (int i = 0; i < static_cast<int>(count); ++i)
      sum.add({lane_of(normals, i), lane_of(edges, i)});
    return sum;
  }

  SDFBAKE_SHARED Box<float> extent_of(int i, const OrientedBox<float>& axes) const {
    const Vec3f first = axes.along_axes(lane_of(a, i));
    const Box<float> own =
        Box<float>{}.with(axes.along_axes(lane_of(b, i))).with(axes.along_axes(lane_of(c, i)));
    return {first + own.low, first + own.high};
  }
};

// The boxes of a node's children, from an origin.
struct ChildLanes {
  const SearchNode& node;
  Vec3f origin;

  SDFBAKE_SHARED Box<float> extent_of(int i, const OrientedBox<float>& axes) const {
    const OrientedBox<float> part = node.box(i);
    const Vec3f centre = axes.along_axes(part.centre - origin);
    const Vec3f reach = {part.reach_along(axes.u), part.reach_along(axes.v),
                         part.reach_along(axes.w)};
    return {centre - reach, centre + reach};
  }
};

template <class Parts>
SDFBAKE_SHARED Box<float> extent_of_all(std::span<const Parts> all,
                                        const OrientedBox<float>& axes) {
  alignas(32) Lanes lows, highs;
  Box<float> extent = Box<float>::none();
  for (const Parts& parts : all) {
    const auto project = [&](int i) SDFBAKE_INLINE {
      const Box<float> own = parts.extent_of(i, axes);
      set_lane(lows, i, own.low);
      set_lane(highs, i, own.high);
    };
#pragma omp simd
    for (int i = 0; i < kFan; ++i) project(i);
    for (int i = 0; i < kFan; ++i)
      extent = extent.with(Box<float>{lane_of(lows, i), lane_of(highs, i)});
  }
  return extent;
}

// The smaller of the axis-aligned box and the one along the bearing.
template <class Parts>
OrientedBox<float> fit_around(std::span<const Parts> all, Vec3f origin, const Bearing& bearing) {
  const auto area_of = [](const Box<float>& box) {
    const Vec3f size = box.high - box.low;
    return size.x * size.y + size.y * size.z + size.z * size.x;
  };
  OrientedBox<float> turned = axes_of(bearing);
  OrientedBox<float> aligned = {{}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {}};
  const Box<float> of_turned = extent_of_all(all, turned);
  const Box<float> of_aligned = extent_of_all(all, aligned);
  // A flat box is worth a little more area: it is the one that prunes.
  const bool takes_turned = area_of(of_turned) <= 1.5F * area_of(of_aligned);
  OrientedBox<float>& box = takes_turned ? turned : aligned;
  set_sides(box, origin, takes_turned ? of_turned : of_aligned);
  return box;
}

class Fitter {
 public:
  Fitter(std::span<const Vec3d> points, std::span<const Triangle> triangles, SearchNodes& tree)
      : points_(points.data()), triangles_(triangles), tree_(tree) {}

  struct Fitted {
    Bearing bearing;
    OrientedBox<float> box;
  };

  // Fills in a node and all below it. It has about `items` triangles.
  Fitted fit(uint32_t index, size_t items) const {
    const SearchShape::Children children = tree_.shape.children_of(index);
    if (children.are_items) return fit_bottom({index, 1, false}, nullptr);
    SearchNode& node = tree_.nodes[index];
    if (children.first >= tree_.shape.first_bottom) return fit_bottom(children, &node);
    std::array<Fitted, kFan> parts;
    parallel_for(children.count, items > 4096 ? 1 : kFan, [&](size_t i) {
      parts[i] = fit(children.first + static_cast<uint32_t>(i), items / children.count);
    });
    Bearing sum;
    for (uint32_t i = 0; i < children.count; ++i) sum.add(parts[i].bearing);
    for (int i = 0; i < kFan; ++i)
      put_box(node, i, parts[lesser<uint32_t>(i, children.count - 1)].box);
    const ChildLanes lanes = {node, parts[0].box.centre};
    return {sum, fit_around(std::span(&lanes, 1), lanes.origin, sum)};
  }

 private:
  // Some bottom nodes and their parent. The box around them all is fitted to the triangles too.
  Fitted fit_bottom(const SearchShape::Children& bottoms, SearchNode* parent) const {
    const uint32_t first = tree_.shape.children_of(bottoms.first).first;
    fetch_ahead(first);
    const Vec3f origin = points_[triangles_[tree_.order[first]].a].as<float>();
    const Vec3d exact_origin = widened(origin);
    std::array<TriangleLanes, kFan> all;
    Bearing sum;
    if (parent != nullptr) *parent = {};
    for (uint32_t k = 0; k < bottoms.count; ++k) {
      const SearchShape::Children items = tree_.shape.children_of(bottoms.first + k);
      for (int i = 0; i < kFan; ++i) {
        const uint32_t item = items.first + lesser<uint32_t>(i, items.count - 1);
        const Corners t = corners_of(points_, triangles_[tree_.order[item]]);
        set_lane(all[k].a, i, (t.a - exact_origin).as<float>());
        set_lane(all[k].b, i, (t.b - t.a).as<float>());
        set_lane(all[k].c, i, (t.c - t.a).as<float>());
      }
      const Bearing own = all[k].fit_each(origin, items.count, tree_.nodes[bottoms.first + k]);
      sum.add(own);
      if (parent != nullptr)
        put_box(*parent, static_cast<int>(k), fit_around<TriangleLanes>({&all[k], 1}, origin, own));
    }
    return {sum, fit_around<TriangleLanes>({all.data(), bottoms.count}, origin, sum)};
  }

  // The corners of the triangles from `first` on, and the next parent's triangles.
  void fetch_ahead(uint32_t first) const {
    constexpr size_t kMost = size_t{kFan} * kFan;
    const size_t last = tree_.order.size() - 1;
    for (size_t i = first; i < first + kMost; ++i) {
      prefetch_corners(points_, triangles_[tree_.order[lesser(i, last)]]);
      __builtin_prefetch(&triangles_[tree_.order[lesser(i + kMost, last)]]);
    }
  }

  const Vec3d* points_;
  std::span<const Triangle> triangles_;
  SearchNodes& tree_;
};

}  // namespace

SearchNodes build_search_nodes(std::span<const Vec3d> points, std::span<const Triangle> triangles) {
  if (triangles.empty()) return {};
  TreeOrder binary = order_triangles(points, triangles, kFan);
  const TreeShape bottom = binary.shape;

  // The nodes below the root are every third level of the binary tree, up from the bottom.
  SearchNodes tree = {{bottom, bottom.depth == 0 ? 0 : 2U << (bottom.depth - 1) % 3, 1},
                      {},
                      std::move(binary.order)};
  SearchShape& shape = tree.shape;
  for (uint32_t count = shape.root_children; count > 0 && count < bottom.first_leaf();
       count *= kFan) {
    shape.first_bottom += count;
  }
  if (bottom.depth == 0) shape.first_bottom = 0;
  tree.nodes.resize(shape.first_bottom + bottom.first_leaf());
  Fitter(points, triangles, tree).fit(0, triangles.size());
  return tree;
}

}  // namespace sdfbake
