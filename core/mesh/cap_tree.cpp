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

// The pairs of axes have the numbers 0 to 5: xx, yy, zz, and then yz, zx, xy.
template <class Visit>
SDFBAKE_SHARED void for_each_pair(Visit visit) {
  SDFBAKE_UNROLL
  for (int k = 0; k < 6; ++k) visit(k, k < 3 ? k : (k + 1) % 3, k < 3 ? k : (k + 2) % 3);
}

// Integrals over some caps, about their centroid.
struct Moments {
  Vec3d centroid = {0, 0, 0};
  double area = 0;
  double rim_length = 0;
  Vec3d normal = {0, 0, 0};
  std::array<Vec3d, 3> first = {};     // of offset times normal
  double second = 0;                   // of squared offset
  std::array<Vec3d, 6> products = {};  // of two coordinates of the offset, times normal

  void move_to(Vec3d point) {
    const Vec3d shift = centroid - point;
    for_each_pair([&](int k, int i, int j) {
      products[k] = products[k] + first[i] * shift[j] + (first[j] + normal * shift[j]) * shift[i];
    });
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
  for_each_pair([&](int k, int i, int j) {
    const auto product = [&](Vec3d edge) { return edge[i] * edge[j]; };
    m.products[k] = m.normal * ((product(edges[0]) + product(edges[1]) + product(edges[2])) / 36);
  });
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
  for (size_t k = 0; k < a.products.size(); ++k) a.products[k] = a.products[k] + b.products[k];
  return a;
}

constexpr double kShare = 0.25 / std::numbers::pi;

// The derivatives of 1/r are symmetric and have no trace, so only that part of a moment counts.
// Their Frobenius norms bound the terms: sqrt(6) / r^3 for the second, sqrt(90) / r^4 for the
// third.
void set_quadrupole(const std::array<Vec3d, 3>& m, CapSeries& series) {
  const Vec3d diagonal = {m[0].x, m[1].y, m[2].z};
  const Vec3d across = {m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x};
  const Vec3d traceless = diagonal - (diagonal.x + diagonal.y + diagonal.z) / 3;
  const Vec3f squares = (traceless * (-3 * kShare)).as<float>();
  const Vec3f mixed = (across * (-3 * kShare)).as<float>();
  series.quadrupole = {squares.x, mixed.z, mixed.y, squares.y, mixed.x, squares.z};
  const double squared_norm = dot(traceless, traceless) + dot(across, across) / 2;
  series.most_quadrupole = static_cast<float>(std::sqrt(6 * squared_norm) * kShare);
}

void set_octupole(const std::array<Vec3d, 6>& m, CapSeries& series) {
  const double xyz = (m[3].x + m[4].y + m[5].z) / 3;
  double squared_norm = 6 * xyz * xyz;
  // For each axis i: the factors of iii, and of i times the square of the next axis and the last.
  Vec3f factors[3];
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const double ijj = (m[j][i] + 2 * m[3 + k][j]) / 3, ikk = (m[k][i] + 2 * m[3 + j][k]) / 3;
    const double trace = (m[i][i] + ijj + ikk) / 5;
    const Vec3d traceless = {m[i][i] - 3 * trace, ijj - trace, ikk - trace};
    squared_norm += 3 * dot(traceless, traceless) - 2 * traceless.x * traceless.x;
    factors[i] =
        (Vec3d{traceless.x, 3 * traceless.y, 3 * traceless.z} * (7.5 * kShare)).as<float>();
  }
  const auto& [x, y, z] = factors;
  series.octupole = {x.x, y.z, z.y, x.y, static_cast<float>(6 * xyz * 7.5 * kShare),
                     x.z, y.x, z.z, y.y, z.x};
  series.most_octupole = static_cast<float>(std::sqrt(90 * squared_norm) / 2 * kShare);
}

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
  set_quadrupole(m.first, tree.series[node]);
  set_octupole(m.products, tree.series[node]);
}

// Fills in a node and all below it.
Moments build_node(CapTree& tree, uint32_t node, int level) {
  const std::span<const Cap> caps = caps_in(tree, node, level);
  Moments sum;
  if (level == tree.shape.depth) {
    sum = moments_of(caps.front());
    for (const Cap& cap : caps.subspan(1)) sum = combine(sum, moments_of(cap));
  } else {
    std::array<Moments, 2> halves;
    parallel_pair(
        caps.size() > 512, [&] { halves[0] = build_node(tree, 2 * node, level + 1); },
        [&] { halves[1] = build_node(tree, 2 * node + 1, level + 1); });
    sum = combine(halves[0], halves[1]);
  }
  describe(tree, node, level, sum);
  return sum;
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
