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

// The derivatives of 1/r are symmetric and have no trace, so only that part of a moment counts.
// These two give its squared Frobenius norm.
double squared_quadrupole(const std::array<Vec3d, 3>& m) {
  const Vec3d diagonal = {m[0].x, m[1].y, m[2].z};
  const Vec3d across = {m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x};
  const Vec3d traceless = diagonal - (diagonal.x + diagonal.y + diagonal.z) / 3;
  return dot(traceless, traceless) + dot(across, across) / 2;
}

double squared_octupole(const std::array<Vec3d, 6>& m) {
  const double xyz = (m[3].x + m[4].y + m[5].z) / 3;
  double squared = 6 * xyz * xyz;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3, k = (i + 2) % 3;
    const double ijj = (m[j][i] + 2 * m[3 + k][j]) / 3, ikk = (m[k][i] + 2 * m[3 + j][k]) / 3;
    const double trace = (m[i][i] + ijj + ikk) / 5;
    const Vec3d traceless = {m[i][i] - 3 * trace, ijj - trace, ikk - trace};
    squared += 3 * dot(traceless, traceless) - 2 * traceless.x * traceless.x;
  }
  return squared;
}

// The errors are the next term of the Taylor series of 1/r and the bound on its remainder: the
// Hessian's Frobenius norm is sqrt(6) / r^3, and a third derivative is at most 6 / r^4. Together,
// the third derivatives have a norm of sqrt(90) / r^4.
CapNode node_of(Moments m, std::span<const Cap> caps) {
  const Vec3f centre = m.centroid.as<float>();
  m.move_to(centre.as<double>());
  double squared_radius = 0;
  for (const Cap& cap : caps) {
    const Corners t = cap.corners.voxels();
    for (const Vec3d corner : {t.a, t.b, t.c}) {
      squared_radius = greater(squared_radius, dot(corner - m.centroid, corner - m.centroid));
    }
  }
  double squared_first = 0;
  for (const Vec3d row : m.first) squared_first += dot(row, row);
  constexpr double kShare = 0.25 / std::numbers::pi;
  return {centre,
          static_cast<float>(std::sqrt(squared_radius)),
          (m.normal * kShare).as<float>(),
          static_cast<float>(m.area * kShare),
          static_cast<float>(m.rim_length * kShare),
          static_cast<float>(std::sqrt(6 * squared_first) * kShare),
          static_cast<float>(3 * m.second * kShare),
          static_cast<float>(std::sqrt(6 * squared_quadrupole(m.first)) * kShare),
          static_cast<float>(std::sqrt(90 * squared_octupole(m.products)) / 2 * kShare)};
}

// Fills in a node and all below it.
Moments build_node(CapTree& tree, uint32_t node, int level) {
  const std::span<const Cap> caps(tree.caps.data() + tree.shape.start(node, level),
                                  tree.caps.data() + tree.shape.start(node + 1, level));
  Moments sum;
  if (level == tree.shape.depth) {
    sum = moments_of(caps.front());
    for (const Cap& cap : caps.subspan(1)) sum = combine(sum, moments_of(cap));
  } else {
    std::array<Moments, 2> halves;
    parallel_for(2, caps.size() > 4096 ? 1 : 2, [&](size_t i) {
      halves[i] = build_node(tree, 2 * node + static_cast<uint32_t>(i), level + 1);
    });
    sum = combine(halves[0], halves[1]);
  }
  tree.nodes[node] = node_of(sum, caps);
  return sum;
}

}  // namespace

CapTree build_cap_tree(std::span<const Vec3d> points, std::span<const Triangle> caps,
                       std::span<const uint8_t> rims) {
  if (caps.empty()) return {};
  const BoxTree boxes = tree_of_triangles(points, caps);
  CapTree tree = {boxes.shape, Buffer<CapNode>(boxes.shape.nodes()), Buffer<Cap>(caps.size())};
  parallel_for(caps.size(), 1 << 13, [&](size_t i) {
    tree.caps[i] = cap_of(corners_of(points.data(), caps[boxes.order[i]]), rims[boxes.order[i]]);
  });
  tree.nodes[0] = {};
  build_node(tree, 1, 0);
  return tree;
}

}  // namespace sdfbake
