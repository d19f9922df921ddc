#include "core/mesh/cap_tree.hpp"

#include <array>
#include <numbers>

#include "core/mesh/box_tree.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

Cap cap_of(const Corners& corners, uint32_t rim) {
  const Corners t = snap(corners).voxels();
  const double twice_area = length(t.normal());
  const auto inverse_square = [](Vec3d edge) {
    return static_cast<float>(1 / (dot(edge, edge) + 1e-20));
  };
  return {snap(corners),
          rim,
          (t.normal() * (twice_area > 0 ? 1 / twice_area : 0)).as<float>(),
          static_cast<float>(twice_area / 2),
          {inverse_square(t.b - t.a), inverse_square(t.c - t.b), inverse_square(t.a - t.c)}};
}

// Integrals over some caps, about their centroid.
struct Moments {
  Vec3d centroid = {0, 0, 0};
  double area = 0;
  double rim_length = 0;
  Vec3d normal = {0, 0, 0};
  std::array<Vec3d, 3> first = {};  // of offset times normal
  double second = 0;                // of squared offset

  void move_to(Vec3d point) {
    const Vec3d shift = centroid - point;
    for (int axis = 0; axis < 3; ++axis) first[axis] = first[axis] + normal * shift[axis];
    second += area * dot(shift, shift);
    centroid = point;
  }
};

Moments moments_of(const Cap& cap) {
  const Corners t = cap.corners.voxels();
  Moments m;
  m.centroid = t.centre();
  m.normal = t.normal() * 0.5;
  m.area = length(m.normal);
  const Vec3d edges[] = {t.b - t.a, t.c - t.b, t.a - t.c};
  for (int k = 0; k < 3; ++k) {
    m.second += m.area * dot(edges[k], edges[k]) / 36;
    if ((cap.rim >> k & 1) != 0) m.rim_length += length(edges[k]);
  }
  return m;
}

Moments combine(Moments a, Moments b) {
  const double area = a.area + b.area;
  const Vec3d centroid = a.centroid + (b.centroid - a.centroid) * (area > 0 ? b.area / area : 0.5);
  a.move_to(centroid);
  b.move_to(centroid);
  a.area = area;
  a.rim_length += b.rim_length;
  a.normal = a.normal + b.normal;
  for (int axis = 0; axis < 3; ++axis) a.first[axis] = a.first[axis] + b.first[axis];
  a.second += b.second;
  return a;
}

constexpr double kShare = 0.25 / std::numbers::pi;

std::span<const Cap> caps_in(const CapTree& tree, uint32_t node, int level) {
  return {tree.caps.data() + tree.shape.start(node, level),
          tree.caps.data() + tree.shape.start(node + 1, level)};
}

// Raises a squared radius until it holds a node's corners. The nodes below it are filled in.
void reach_corners(const CapTree& tree, uint32_t node, int level, Vec3d centre,
                   double& squared_radius) {
  const std::span<const Cap> caps = caps_in(tree, node, level);
  if (caps.size() <= 4 * kLeafItems) {
    for (const Cap& cap : caps) {
      const Corners t = cap.corners.voxels();
      for (const Vec3d corner : {t.a, t.b, t.c})
        squared_radius = greater(squared_radius, dot(corner - centre, corner - centre));
    }
    return;
  }
  const auto furthest = [&](uint32_t child) {
    return (length(tree.nodes[child].centre.as<double>() - centre) + tree.nodes[child].radius) *
           1.000001;
  };
  const double reaches[] = {furthest(2 * node), furthest(2 * node + 1)};
  const uint32_t first = reaches[1] > reaches[0] ? 1 : 0;
  for (const uint32_t i : {first, 1 - first}) {
    if (reaches[i] * reaches[i] > squared_radius)
      reach_corners(tree, 2 * node + i, level + 1, centre, squared_radius);
  }
}

// The errors are the next term of the Taylor series of 1/r and the bound on its remainder: the
// Hessian's Frobenius norm is sqrt(6) / r^3, and a third derivative is at most 6 / r^4.
void describe(CapTree& tree, uint32_t node, int level, Moments m) {
  const Vec3f centre = m.centroid.as<float>();
  m.move_to(widened(centre));
  double squared_radius = 0;
  reach_corners(tree, node, level, m.centroid, squared_radius);
  double squared_first = 0;
  for (const Vec3d row : m.first) squared_first += dot(row, row);
  tree.nodes[node] = {centre,
                      static_cast<float>(std::sqrt(squared_radius)),
                      (m.normal * kShare).as<float>(),
                      static_cast<float>(m.area * kShare),
                      static_cast<float>(m.rim_length * kShare),
                      static_cast<float>(std::sqrt(6 * squared_first) * kShare),
                      static_cast<float>(3 * m.second * kShare)};
}

// The series have moments of their own, since stored hashes rest on the last bits of the others.
struct Built {
  Moments moments;
  SeriesMoments series;
};

// Fills in a node and all below it.
Built build_node(CapTree& tree, uint32_t node, int level) {
  const std::span<const Cap> caps = caps_in(tree, node, level);
  const auto finish = [&](const Moments& sum, const auto&... parts) {
    describe(tree, node, level, sum);
    const Built built = {sum, SeriesMoments(parts..., widened(tree.nodes[node].centre))};
    tree.series[node] = built.series.series(tree.nodes[node].radius);
    return built;
  };
  if (level == tree.shape.depth) {
    Moments sum = moments_of(caps.front());
    for (const Cap& cap : caps.subspan(1)) sum = combine(sum, moments_of(cap));
    return finish(sum, caps);
  }
  std::array<Built, 2> halves;
  parallel_pair(
      caps.size() > 512, [&] { halves[0] = build_node(tree, 2 * node, level + 1); },
      [&] { halves[1] = build_node(tree, 2 * node + 1, level + 1); });
  return finish(combine(halves[0].moments, halves[1].moments), halves[0].series, halves[1].series);
}

}  // namespace

CapTree build_cap_tree(std::span<const Vec3d> points, std::span<const Triangle> caps,
                       std::span<const uint8_t> rims) {
  if (caps.empty()) return {};
  const BoxTree boxes = tree_of_triangles(points, caps);
  CapTree tree = {boxes.shape, Buffer<CapNode>(boxes.shape.nodes()),
                  Buffer<CapSeries>(boxes.shape.nodes()), Buffer<Cap>(caps.size())};
  parallel_for(caps.size(), 1 << 13, [&](size_t i) {
    tree.caps[i] = cap_of(corners_of(points.data(), caps[boxes.order[i]]), rims[boxes.order[i]]);
  });
  tree.nodes[0] = {};
  tree.series[0] = {};
  build_node(tree, 1, 0);
  return tree;
}

}  // namespace sdfbake
