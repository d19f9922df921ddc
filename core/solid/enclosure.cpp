// The space is judged by rays at the nodes of a lattice. Its boundary is followed from a few seeds,
// and meshed by dual contouring (Ju et al. 2002), which puts it on the sheets where they bound it.
#include "core/solid/enclosure.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/field/field.hpp"
#include "core/mesh/parallel_rays.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// How many rays may see something other than a back. Among many sheets a seed has to be plainer
// than that, or chance would start a body between any two leaves of a bush.
constexpr int kRays = 40;
constexpr int kMostMisses = 10;
constexpr int kMostMissesOfASeed = 8;
constexpr int kMostMissesAmongMany = 5;
constexpr size_t kManySheets = 1000;  // triangles

// An even spiral over the sphere, in an order that spreads the first few too.
std::array<Vec3d, kRays> ray_directions() {
  constexpr Vec2 kGoldenAngle = {-0.7373688780783197, 0.6754902942615238};
  std::array<Vec3d, kRays> directions;
  Vec2 around = {0.9553365, 0.2955202};
  for (int i = 0; i < kRays; ++i) {
    const double z = (2 * i + 1.0) / kRays - 1;
    directions[i * 17 % kRays] = {around.x * std::sqrt(1 - z * z), around.y * std::sqrt(1 - z * z),
                                  z};
    around = {around.x * kGoldenAngle.x - around.y * kGoldenAngle.y,
              around.x * kGoldenAngle.y + around.y * kGoldenAngle.x};
  }
  return directions;
}

struct Seed {
  Vec3d point;
  double gap;  // between the two backs that it lies between
};

class Sheets {
 public:
  Sheets(Points points, const Groups& sheets)
      : faces_(sheets.faces),
        tree_(points, sheets.triangles),
        size_(length(tree_.box().high - tree_.box().low)) {}

  double size() const { return size_; }

  // Call it with the number of points judged so far, or about to be. Once they have cost about as
  // much as a grid for each direction would, those are made.
  void expect(size_t points) {
    if (!views_.empty() || tree_.count() > lesser<size_t>(2 * points, ParallelRays::kMostTriangles))
      return;
    views_.resize(kRays);
    parallel_for(kRays, 1,
                 [&](size_t i) { views_[i] = ParallelRays(tree_, directions_[i] * size_); });
  }

  bool enclose(Vec3d point, int most_misses = kMostMisses) const {
    if (!tree_.box().holds(point)) return false;
    int misses = 0;
    for (int i = 0; i < kRays && misses <= most_misses && misses + kRays - i > most_misses; ++i) {
      const Hit hit = views_.empty() ? tree_.first_hit({point, directions_[i] * size_})
                                     : views_[i].first_hit(point);
      misses += hit.t <= 1 && hit.from_behind ? 0 : 1;
    }
    return misses <= most_misses;
  }

  // Halfway from a sheet's back to the back that it faces, or a little way if it faces none. The
  // sheets' own thickness fills a gap that is narrower than that.
  std::vector<Seed> seeds(double thickness) const {
    const size_t stride = 1 + faces_.size() / 2048;
    std::vector<Seed> found(faces_.size() / stride);
    parallel_for(found.size(), 32, [&](size_t i) {
      const Corners t = tree_.corners(static_cast<uint32_t>(i * stride));
      const Vec3d back = unit(t.normal()) * -1.0;
      const Hit hit = tree_.first_hit({t.centre() + back * kLift, back * size_});
      if (hit.t <= 1 && !hit.from_behind) return;
      const double gap = hit.t <= 1 ? hit.t * size_ : std::sqrt(length(t.normal())) / 4;
      const Vec3d middle = t.centre() + back * (gap / 2);
      if (gap > thickness && enclose(middle, faces_.size() < kManySheets ? kMostMissesOfASeed
                                                                         : kMostMissesAmongMany)) {
        found[i] = {middle, gap};
      }
    });
    std::erase_if(found, [](const Seed& seed) { return seed.gap == 0; });
    return found;
  }

  struct Boundary {
    Vec3d point;
    Vec3d normal;  // zero where no sheet bounds the space
    int32_t face;
  };
  Boundary boundary_between(Vec3d outside, Vec3d inside) const {
    const Hit hit = tree_.first_hit({outside, inside - outside});
    if (hit.t > 1) return {(outside + inside) * 0.5, {0, 0, 0}, kCapFace};
    return {outside + (inside - outside) * hit.t, unit(tree_.corners(hit.triangle).normal()),
            faces_[hit.triangle]};
  }

 private:
  std::span<const int32_t> faces_;
  OrientedTree tree_;
  double size_;
  std::array<Vec3d, kRays> directions_ = ray_directions();
  std::vector<ParallelRays> views_;
};

// A few flags for each node of a lattice, kept by the brick.
class NodeFlags {
 public:
  // They start clear, and stay in their place.
  uint8_t& operator[](Vec3i node) {
    const Vec3i first = cell_start(node, kBrickSide);
    if (last_ == nullptr || last_->first != first) last_ = &*bricks_.try_emplace(first).first;
    return last_->second[sample_number(node)];
  }

 private:
  struct Hash {
    size_t operator()(Vec3i node) const noexcept {
      return static_cast<size_t>((int64_t{node.x} * 1000003 + node.y) * 1009 + node.z);
    }
  };
  using Flags = std::array<uint8_t, kBrickSamples>;
  using Entry = std::pair<const Vec3i, Flags>;

  std::unordered_map<Vec3i, Flags, Hash, std::equal_to<>, PageAllocator<Entry>> bricks_;
  Entry* last_ = nullptr;
};

Vec3i corner_offset(int corner) { return {corner >> 2, corner >> 1 & 1, corner & 1}; }
Vec3i axis_step(int axis) { return corner_offset(4 >> axis); }

// A cell is named by its lowest node.
class Contour {
 public:
  Contour(Sheets& sheets, double spacing) : sheets_(sheets), spacing_(spacing) {}

  void follow(const std::vector<Seed>& seeds) {
    std::vector<Vec3i> wave;
    for (const Seed& seed : seeds) {
      const Vec3d place = (seed.point - kShift) * (1 / spacing_);
      wave.push_back({round_down(place.x), round_down(place.y), round_down(place.z)});
    }
    // A cell that is wholly inside moves on along x, until it meets the boundary.
    while (!wave.empty()) {
      std::erase_if(wave, [&](Vec3i cell) { return !raise(flags_[cell], kCellIsSeen); });
      judge_corners(wave);
      std::vector<Vec3i> next;
      for (const Vec3i cell : wave) {
        const int corners = corners_inside(cell);
        if (corners == 0xFF) next.push_back(cell + axis_step(0));
        if (corners == 0xFF || corners == 0) continue;
        cells_.emplace_back(cell, corners);
        for (int axis = 0; axis < 3; ++axis) {
          const int low = std::array{0x0F, 0x33, 0x55}[axis];
          const auto is_mixed = [&](int side) {
            return (corners & side) != 0 && (corners & side) != side;
          };
          if (is_mixed(low)) next.push_back(cell - axis_step(axis));
          if (is_mixed(0xFF ^ low)) next.push_back(cell + axis_step(axis));
        }
      }
      wave = std::move(next);
    }
  }

  // A vertex for each cell on the boundary, and a quad for each edge that crosses it.
  void mesh(std::vector<Vec3d>& vertices, uint32_t first_vertex, Groups& body) {
    auto cells = std::move(cells_);
    std::sort(cells.begin(), cells.end());
    vertices.resize(cells.size());
    std::vector<std::array<int32_t, 3>> faces(cells.size());
    parallel_for(cells.size(), 64, [&](size_t i) {
      vertices[i] = vertex_of(cells[i].first, cells[i].second, faces[i]);
    });
    const auto vertex_at = [&](Vec3i cell) {
      const auto found = std::partition_point(
          cells.begin(), cells.end(), [&](const auto& other) { return other.first < cell; });
      return first_vertex + static_cast<uint32_t>(found - cells.begin());
    };
    const auto add_quads = [&](size_t i, Groups& run) {
      const auto [cell, corners] = cells[i];
      for (int axis = 0; axis < 3; ++axis) {
        if ((corners & 1) == (corners >> (4 >> axis) & 1)) continue;
        const Vec3i u = axis_step((axis + 1) % 3);
        const Vec3i v = axis_step((axis + 2) % 3);
        const uint32_t quad[] = {vertex_at(cell - u - v), vertex_at(cell - v), vertex_at(cell),
                                 vertex_at(cell - u)};
        for (const Triangle t :
             {Triangle{quad[0], quad[1], quad[2]}, Triangle{quad[0], quad[2], quad[3]}}) {
          run.triangles.push_back((corners & 1) != 0 ? t : t.reversed());
          run.faces.push_back(faces[i][axis]);
        }
      }
    };
    for (const Groups& run : map_runs(cells.size(), 512, [&](size_t begin, size_t end) {
           Groups some;
           for (size_t i = begin; i < end; ++i) add_quads(i, some);
           return some;
         })) {
      body.triangles.insert(body.triangles.end(), run.triangles.begin(), run.triangles.end());
      body.faces.insert(body.faces.end(), run.faces.begin(), run.faces.end());
    }
  }

 private:
  enum Flag : uint8_t { kIsJudged = 1, kIsInside = 2, kCellIsSeen = 4 };

  // Keeps the nodes off the planes that meshes favour.
  static constexpr Vec3d kShift = {0.0137, 0.0291, 0.0419};

  Vec3d position(Vec3i node) const { return node.as<double>() * spacing_ + kShift; }

  // Returns whether it was clear.
  static bool raise(uint8_t& flags, Flag flag) {
    return (std::exchange(flags, flags | flag) & flag) == 0;
  }

  void judge_corners(const std::vector<Vec3i>& cells) {
    std::vector<std::pair<Vec3i, uint8_t*>> fresh;
    for (const Vec3i cell : cells) {
      for (int corner = 0; corner < 8; ++corner) {
        const Vec3i node = cell + corner_offset(corner);
        uint8_t& flags = flags_[node];
        if (raise(flags, kIsJudged)) fresh.emplace_back(node, &flags);
      }
    }
    sheets_.expect(judged_ += fresh.size());
    parallel_for(fresh.size(), 8, [&](size_t i) {
      if (sheets_.enclose(position(fresh[i].first))) raise(*fresh[i].second, kIsInside);
    });
  }

  int corners_inside(Vec3i cell) {
    int corners = 0;
    for (int corner = 0; corner < 8; ++corner) {
      corners |= (flags_[cell + corner_offset(corner)] & kIsInside) != 0 ? 1 << corner : 0;
    }
    return corners;
  }

  // Also gives the faces that cross the cell's three lowest edges.
  Vec3d vertex_of(Vec3i cell, int corners, std::array<int32_t, 3>& faces) const {
    boost::container::small_vector<Sheets::Boundary, 12> crossings;
    Vec3d vertex = {0, 0, 0};
    for (int low = 0; low < 8; ++low) {
      for (int axis = 0; axis < 3; ++axis) {
        const int high = low | 4 >> axis;
        if ((corners >> low & 1) == (corners >> high & 1)) continue;
        const int inside = (corners >> low & 1) != 0 ? low : high;
        crossings.push_back(
            sheets_.boundary_between(position(cell + corner_offset(low ^ high ^ inside)),
                                     position(cell + corner_offset(inside))));
        vertex = vertex + crossings.back().point;
        if (low == 0) faces[axis] = crossings.back().face;
      }
    }
    vertex = vertex * (1.0 / static_cast<double>(crossings.size()));
    // Projecting onto the sheets' planes in turn leads to the edge or the corner where they meet.
    const Vec3d low = position(cell);
    for (int round = 0; round < 4; ++round) {
      for (const Sheets::Boundary& plane : crossings) {
        vertex = vertex - plane.normal * dot(vertex - plane.point, plane.normal);
        vertex = lesser(greater(vertex, low - 0.5), low + (spacing_ + 0.5));
      }
    }
    return vertex;
  }

  Sheets& sheets_;
  double spacing_;
  NodeFlags flags_;
  size_t judged_ = 0;
  // On the boundary, with a bit for each corner that is inside.
  Buffer<std::pair<Vec3i, int>> cells_;
};

// Halves a triangle until it is small, and adds the parts that the body is not right behind.
// Returns whether that is all of it.
bool keep_unbacked(const OrientedTree& body, const Corners& t, double spacing,
                   std::vector<Corners>& kept) {
  const double depth = greater(1.0, spacing / 4);
  const double sides[] = {length(t.b - t.a), length(t.c - t.b), length(t.a - t.c)};
  const double longest = *std::ranges::max_element(sides);
  const size_t before = kept.size();
  if (!t.box().grown(depth).within(body.box()).empty()) {
    if (longest < 1.5 * spacing) {
      if (body.count_at(t.centre() - unit(t.normal()) * depth) > 0) return false;
    } else {
      const Corners s = sides[0] == longest ? t
                                            : (sides[1] == longest ? Corners{t.b, t.c, t.a}
                                                                   : Corners{t.c, t.a, t.b});
      const Vec3d middle = (s.a + s.b) * 0.5;
      const bool first = keep_unbacked(body, {s.a, middle, s.c}, spacing, kept);
      if (!keep_unbacked(body, {middle, s.b, s.c}, spacing, kept) || !first) return false;
    }
  }
  kept.resize(before);
  kept.push_back(t);
  return true;
}

void drop_backed_sheets(Buffer<Vec3d>& points, Triangles body, double spacing, Groups& sheets) {
  std::vector<std::vector<Corners>> kept(sheets.triangles.size());
  const OrientedTree tree(points, body);
  parallel_for(kept.size(), 8, [&](size_t i) {
    keep_unbacked(tree, corners_of(points.data(), sheets.triangles[i]), spacing, kept[i]);
  });
  Groups rest;
  for (size_t i = 0; i < kept.size(); ++i) {
    for (const Corners& t : kept[i]) {
      const auto first = static_cast<uint32_t>(points.size());
      points.insert(points.end(), {t.a, t.b, t.c});
      rest.triangles.push_back({first, first + 1, first + 2});
      rest.faces.push_back(sheets.faces[i]);
    }
  }
  rest.end_group();
  sheets = std::move(rest);
}

}  // namespace

void add_enclosed_space(Buffer<Vec3d>& points, Roles& roles, double thickness) {
  if (roles.sheets.triangles.empty()) return;
  Sheets sheets(points, roles.sheets);
  std::vector<Seed> seeds = sheets.seeds(thickness);
  if (seeds.empty()) return;
  // Fine enough for most of the gaps, but the work need not grow with the resolution.
  std::ranges::sort(seeds, {}, [](const Seed& seed) { return std::pair(seed.gap, seed.point); });
  const double spacing = greater(2.0, lesser(seeds[seeds.size() / 4].gap / 2, sheets.size() / 80));
  Contour contour(sheets, spacing);
  contour.follow(seeds);
  std::vector<Vec3d> vertices;
  contour.mesh(vertices, static_cast<uint32_t>(points.size()), roles.bodies);
  if (vertices.empty()) return;
  points.insert(points.end(), vertices.begin(), vertices.end());
  roles.bodies.end_group();
  roles.has_caps.push_back(0);
  drop_backed_sheets(points, roles.bodies[roles.bodies.count() - 1], spacing, roles.sheets);
}

}  // namespace sdfbake
