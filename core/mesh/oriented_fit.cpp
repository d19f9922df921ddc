#include "core/mesh/oriented_fit.hpp"

#include <array>

#include "core/geometry/distance.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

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
      parallel_pair(
          members.size() > 768, [&] { halves[0] = fit_below(2 * node, level + 1); },
          [&] { halves[1] = fit_below(2 * node + 1, level + 1); });
      sum = halves[0];
      sum.add(halves[1]);
    }
    nodes[node] = fit(sum, node, level);
    return sum;
  }
};

}  // namespace

Buffer<OrientedBox<double>> fit_oriented_boxes(std::span<const Vec3d> points,
                                               std::span<const Triangle> triangles,
                                               const TreeOrder& tree) {
  Buffer<OrientedBox<double>> nodes(tree.shape.nodes());
  nodes[0] = {};
  Fitter{points.data(), triangles, tree.order, tree.shape, nodes}.fit_below(1, 0);
  return nodes;
}

}  // namespace sdfbake
