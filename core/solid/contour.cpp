// The space is judged at the nodes of a lattice. Its boundary is followed from a few seeds,
// and meshed by dual contouring (Ju et al. 2002), which puts it on the sheets where they bound it.
#include "core/solid/contour.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/field/field.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

Vec3i corner_offset(int corner) { return {corner >> 2, corner >> 1 & 1, corner & 1}; }
Vec3i axis_step(int axis) { return corner_offset(4 >> axis); }

// By the corners of a cell that are inside, a bit for each side through which the boundary leaves
// it: low x, high x, low y and so on. A cell that is wholly inside moves on along x, until it meets
// the boundary.
constexpr auto kWaysOn = [] {
  std::array<uint8_t, 256> ways = {};
  for (int corners = 0; corners < 256; ++corners) {
    for (int side = 0; const int own : {0x0F, 0xF0, 0x33, 0xCC, 0x55, 0xAA})
      ways[corners] |= static_cast<int>((corners & own) != 0 && (corners & own) != own) << side++;
  }
  ways[0xFF] = 2;
  return ways;
}();

// It orders cells as their coordinates do.
int64_t key_of(Vec3i cell) { return (int64_t{cell.x} << 42) + (int64_t{cell.y} << 21) + cell.z; }

using CornerFlags = std::array<uint8_t*, 8>;

// A few flags for each node of a lattice, kept by the brick.
class NodeFlags {
 public:
  // They start clear, and stay in their place.
  uint8_t& operator[](Vec3i node) {
    const Vec3i first = cell_start(node, kBrickSide);
    Entry*& recent = recent_[brick_number(first)];
    if (recent == nullptr || recent->first != first) recent = &*bricks_.try_emplace(first).first;
    return recent->second[sample_number(node)];
  }

  CornerFlags around(Vec3i cell) {
    CornerFlags corners = {&(*this)[cell]};
    const bool in_one_brick = cell_start(cell + 1, kBrickSide) == cell_start(cell, kBrickSide);
    SDFBAKE_UNROLL
    for (int k = 1; k < 8; ++k) {
      corners[k] = in_one_brick ? corners[0] + sample_number(corner_offset(k))
                                : &(*this)[cell + corner_offset(k)];
    }
    return corners;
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
  std::vector<Entry*> recent_ = std::vector<Entry*>(kBlockBricks);  // by place in their block
};

// A cell is named by its lowest node.
class Contour {
 public:
  Contour(SheetBacks& sheets, double spacing) : sheets_(sheets), spacing_(spacing) {}

  void follow(const std::vector<Seed>& seeds) {
    std::vector<Vec3i> wave;
    for (const Seed& seed : seeds) {
      const Vec3d place = (seed.point - kShift) * (1 / spacing_);
      wave.push_back({round_down(place.x), round_down(place.y), round_down(place.z)});
    }
    for (size_t count = 0; !wave.empty(); count = 0) {
      for (const Vec3i cell : wave) {
        wave[count] = cell;
        count += raise(flags_[cell], kCellIsSeen) ? 1 : 0;
      }
      wave.resize(count);
      const std::vector<CornerFlags> judged = judge_corners(wave);
      std::vector<Vec3i> next(6 * wave.size() + 1);
      count = 0;
      for (size_t i = 0; i < wave.size(); ++i) {
        const int corners = corners_inside(judged[i]);
        if (corners != 0xFF && corners != 0) cells_.push_back({key_of(wave[i]), wave[i], corners});
        SDFBAKE_UNROLL
        for (int side = 0; side < 6; ++side) {
          next[count] = wave[i] + axis_step(side / 2) * (side % 2 * 2 - 1);
          count += kWaysOn[corners] >> side & 1;
        }
      }
      next.resize(count);
      wave = std::move(next);
    }
  }

  // A vertex for each cell on the boundary, and a quad for each edge that crosses it.
  void mesh(Buffer<Vec3d>& points, Groups& body) {
    std::ranges::sort(cells_, {}, &Cell::key);
    Buffer<Edge> edges;
    edges.reserve(cells_.size() * 5 / 4);
    for (uint32_t i = 0; i < cells_.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        const int corners = cells_[i].corners;
        if ((corners & 1) != (corners >> (4 >> axis) & 1)) edges.push_back({i, axis, {}});
      }
    }
    const size_t first_vertex = points.size();
    const size_t first_triangle = body.triangles.size();
    body.triangles.resize(first_triangle + 2 * edges.size());
    body.faces.resize(body.triangles.size());
    // For each cell, those of its twelve edges that cross: by their lower corner and their axis.
    Buffer<std::array<uint32_t, 7 * 3>> edges_of(cells_.size());
    parallel_for(edges.size(), 64, [&](size_t i) {
      Edge& edge = edges[i];
      const auto [key, cell, corners] = cells_[edge.cell];
      const Vec3i ends[] = {cell, cell + axis_step(edge.axis)};
      edge.boundary =
          sheets_.boundary_between(position(ends[corners & 1]), position(ends[1 - (corners & 1)]));
      const int u = 4 >> (edge.axis + 1) % 3, v = 4 >> (edge.axis + 2) % 3;
      uint32_t quad[4];
      for (int k = 0; const int corner : {u | v, v, 0, u}) {
        const size_t around = number_of(cell - corner_offset(corner));
        edges_of[around][3 * corner + edge.axis] = static_cast<uint32_t>(i);
        quad[k++] = static_cast<uint32_t>(first_vertex + around);
      }
      for (size_t k = 0; k < 2; ++k) {
        const Triangle t = {quad[0], quad[k + 1], quad[k + 2]};
        body.triangles[first_triangle + 2 * i + k] = (corners & 1) != 0 ? t : t.reversed();
        body.faces[first_triangle + 2 * i + k] = edge.boundary.face;
      }
    });
    // The sheets refer to the points, so this comes after the last ray.
    points.resize(first_vertex + cells_.size());
    parallel_for(cells_.size(), 256, [&](size_t i) {
      const auto [key, cell, corners] = cells_[i];
      Crossings crossings;
      for (int n = 0; n < 7 * 3; ++n) {
        const int low = n / 3, high = low | 4 >> n % 3;
        if ((corners >> low & 1) != (corners >> high & 1))
          crossings.push_back(edges[edges_of[i][n]].boundary);
      }
      points[first_vertex + i] = vertex_of(cell, crossings);
    });
  }

 private:
  enum Flag : uint8_t { kIsJudged = 1, kIsInside = 2, kCellIsSeen = 4 };

  struct Cell {
    int64_t key;
    Vec3i node;
    int corners;  // a bit for each that is inside
  };
  // From a cell's lowest node.
  struct Edge {
    uint32_t cell;
    int axis;
    SheetBacks::Boundary boundary;
  };
  using Crossings = boost::container::small_vector<SheetBacks::Boundary, 12>;

  // Keeps the nodes off the planes that meshes favour.
  static constexpr Vec3d kShift = {0.0137, 0.0291, 0.0419};

  Vec3d position(Vec3i node) const { return node.as<double>() * spacing_ + kShift; }

  // Returns whether it was clear.
  static bool raise(uint8_t& flags, Flag flag) {
    return (std::exchange(flags, flags | flag) & flag) == 0;
  }

  std::vector<CornerFlags> judge_corners(const std::vector<Vec3i>& cells) {
    std::vector<CornerFlags> flags(cells.size());
    // Eight times a cell's place, plus the corner. Each is written down, and counted if it is new.
    Buffer<size_t> fresh(8 * cells.size());
    size_t count = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      flags[i] = flags_.around(cells[i]);
      for (size_t corner = 0; corner < 8; ++corner) {
        fresh[count] = 8 * i + corner;
        count += raise(*flags[i][corner], kIsJudged) ? 1 : 0;
      }
    }
    sheets_.find_enclosed(
        count,
        [&](size_t n) {
          return position(cells[fresh[n] / 8] + corner_offset(static_cast<int>(fresh[n] % 8)));
        },
        [&](size_t n) { raise(*flags[fresh[n] / 8][fresh[n] % 8], kIsInside); });
    return flags;
  }

  static int corners_inside(const CornerFlags& flags) {
    int corners = 0;
    for (int k = 0; k < 8; ++k) corners |= static_cast<int>((*flags[k] & kIsInside) != 0) << k;
    return corners;
  }

  size_t number_of(Vec3i cell) const {
    return std::ranges::lower_bound(cells_, key_of(cell), {}, &Cell::key) - cells_.begin();
  }

  Vec3d vertex_of(Vec3i cell, const Crossings& crossings) const {
    Vec3d vertex = {0, 0, 0};
    for (const SheetBacks::Boundary& crossing : crossings) vertex = vertex + crossing.point;
    vertex = vertex * (1.0 / static_cast<double>(crossings.size()));
    // Projecting onto the sheets' planes in turn leads to the edge or the corner where they meet.
    const Vec3d low = position(cell);
    for (int round = 0; round < 4; ++round) {
      for (const SheetBacks::Boundary& plane : crossings) {
        vertex = vertex - plane.normal * dot(vertex - plane.point, plane.normal);
        vertex = lesser(greater(vertex, low - 0.5), low + (spacing_ + 0.5));
      }
    }
    return vertex;
  }

  SheetBacks& sheets_;
  double spacing_;
  NodeFlags flags_;
  Buffer<Cell> cells_;  // on the boundary
};

}  // namespace

void add_contour(SheetBacks& sheets, const std::vector<Seed>& seeds, double spacing,
                 Buffer<Vec3d>& points, Groups& body) {
  Contour contour(sheets, spacing);
  contour.follow(seeds);
  contour.mesh(points, body);
}

}  // namespace sdfbake
