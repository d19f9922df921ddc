#include "core/repair/holes.hpp"

#include <algorithm>

#include "core/mesh/box_tree.hpp"
#include "core/mesh/triangulate.hpp"
#include "core/repair/sets.hpp"
#include "core/repair/weld.hpp"
#include "core/support/instructions.hpp"

namespace sdfbake {
namespace {

// A gap is a crack if it is at most this share of the edges beside it.
constexpr double kCrackAtVertex = 0.2;
constexpr double kCrackAtEdge = 0.03;
// The cap of least area takes time with the cube of a loop's length.
constexpr size_t kLongestSearchedLoop = 160;
constexpr size_t kChordLanes = 4;

// The vertices of open edges, in rising order, and a tree over them.
struct Rim {
  std::vector<uint32_t> vertices;
  BoxTree tree;

  Rim(Points points, const std::vector<OpenEdge>& boundary) {
    for (const OpenEdge& edge : boundary) vertices.push_back(edge.from);
    std::sort(vertices.begin(), vertices.end());
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    Buffer<Box<float>> boxes;
    for (const uint32_t vertex : vertices)
      boxes.push_back(outer_box({points[vertex], points[vertex]}));
    tree = BoxTree(boxes);
  }
};

void add_unless_flat(std::vector<Triangle>& fills, Triangle t) {
  if (!repeats_a_corner(t)) fills.push_back(t);
}

// Drops edges without length, and pairs that run opposite ways.
std::vector<OpenEdge> net_edges(std::vector<OpenEdge> edges) {
  const auto ends = [](OpenEdge edge) {
    return OpenEdge{lesser(edge.from, edge.to), greater(edge.from, edge.to)};
  };
  std::sort(edges.begin(), edges.end(), [&](OpenEdge a, OpenEdge b) { return ends(a) < ends(b); });
  std::vector<OpenEdge> net;
  for (const OpenEdge edge : edges) {
    if (!net.empty() && net.back() == OpenEdge{edge.to, edge.from}) {
      net.pop_back();
    } else if (edge.from != edge.to) {
      net.push_back(edge);
    }
  }
  return net;
}

// Moves each open edge, by a ribbon, onto the first vertices of the clusters at its ends.
std::vector<OpenEdge> zip_vertices(Points points, const std::vector<OpenEdge>& boundary,
                                   double widest, std::vector<Triangle>& fills) {
  std::vector<double> shortest(points.size(), HUGE_VAL);
  for (const auto [from, to] : boundary) {
    const double size = length(points[to] - points[from]);
    shortest[from] = lesser(shortest[from], size);
    shortest[to] = lesser(shortest[to], size);
  }
  const Rim rim(points, boundary);
  const auto for_each_near = [&](uint32_t vertex, double radius, const auto& visit) {
    const Vec3d point = points[vertex];
    rim.tree.find_touching(outer_box(Box<double>{point, point}.grown(radius)), [&](uint32_t found) {
      if (length(points[rim.vertices[found]] - point) <= radius) visit(rim.vertices[found]);
    });
  };
  DisjointSets clusters(points.size());
  parallel_for(rim.vertices.size(), 128, [&](size_t i) {
    const uint32_t vertex = rim.vertices[i];
    // A sliver's tip has only long edges, so the shortest edge nearby sets the scale.
    double scale = lesser(shortest[vertex], widest / kCrackAtVertex);
    for_each_near(vertex, kCrackAtVertex * scale,
                  [&](uint32_t other) { scale = lesser(scale, shortest[other]); });
    for_each_near(vertex, kCrackAtVertex * scale,
                  [&](uint32_t other) { clusters.join(vertex, other); });
  });
  std::vector<OpenEdge> moved;
  for (const auto [from, to] : boundary) {
    moved.push_back({clusters.find(from).member, clusters.find(to).member});
    add_unless_flat(fills, {to, from, moved.back().from});
    add_unless_flat(fills, {to, moved.back().from, moved.back().to});
  }
  return net_edges(std::move(moved));
}

// Leads each open edge, by slivers, through the other open vertices that lie along it.
std::vector<OpenEdge> zip_junctions(Points points, const std::vector<OpenEdge>& boundary,
                                    double widest, std::vector<Triangle>& fills) {
  const Rim rim(points, boundary);
  std::vector<std::vector<std::pair<double, uint32_t>>> stops_of(boundary.size());
  parallel_for(boundary.size(), 128, [&](size_t i) {
    const OpenEdge edge = boundary[i];
    const Vec3d start = points[edge.from];
    const Vec3d run = points[edge.to] - start;
    const double radius = lesser(kCrackAtEdge * length(run), widest);
    auto& stops = stops_of[i];
    const Box<double> box = Box<double>{start, start}.with(points[edge.to]).grown(radius);
    rim.tree.find_touching(outer_box(box), [&](uint32_t found) {
      const uint32_t vertex = rim.vertices[found];
      const double along = dot(points[vertex] - start, run) / dot(run, run);
      const double gap = length(points[vertex] - start - run * along);
      // Near an end the corridor narrows, so that the next vertex round a corner stays out.
      const double room = lesser(radius, 0.2 * lesser(along, 1 - along) * length(run));
      if (vertex != edge.from && vertex != edge.to && gap < room) stops.emplace_back(along, vertex);
    });
    std::sort(stops.begin(), stops.end());
  });
  std::vector<OpenEdge> pieces;
  for (size_t i = 0; i < boundary.size(); ++i) {
    const OpenEdge edge = boundary[i];
    uint32_t at = edge.from;
    for (const auto& [along, vertex] : stops_of[i]) {
      fills.push_back({edge.to, at, vertex});
      pieces.push_back({std::exchange(at, vertex), vertex});
    }
    pieces.push_back({at, edge.to});
  }
  return net_edges(std::move(pieces));
}

// For each chord of a loop, the third corner that it has in the cap of least area. The chord from
// corner i to i + span is at span * (n + kChordLanes) + i, and its corner counts from i.
std::vector<uint8_t> find_apexes(Points points, std::span<const uint32_t> loop) {
  const size_t n = loop.size(), row = n + kChordLanes;
  double places[3][kLongestSearchedLoop + kChordLanes] = {};
  for (size_t i = 0; i < n; ++i) {
    for (int axis = 0; axis < 3; ++axis) places[axis][i] = points[loop[i]][axis];
  }
  std::vector<double> areas(n * row);
  std::vector<uint8_t> apexes(n * row);
  const auto at = [&](size_t i)
                      SDFBAKE_INLINE { return Vec3d{places[0][i], places[1][i], places[2][i]}; };
  // Some chords of one span together.
  const auto cut = [&](size_t span, size_t first) SDFBAKE_INLINE {
    double least[kChordLanes], best[kChordLanes];
    std::fill_n(best, kChordLanes, 1);
    std::fill_n(least, kChordLanes, HUGE_VAL);
    for (size_t apex = 1; apex < span; ++apex) {
      const double* before = &areas[apex * row + first];
      const double* after = &areas[(span - apex) * row + first + apex];
      const auto number = static_cast<double>(static_cast<int>(apex));
      const auto try_apex = [&](size_t i) SDFBAKE_INLINE {
        const Corners t = {at(first + i), at(first + i + apex), at(first + i + span)};
        const double total = before[i] + after[i] + length(t.normal());
        best[i] = greater(best[i], total < least[i] ? number : 0);
        least[i] = lesser(least[i], total);
      };
#pragma omp simd
      for (size_t i = 0; i < kChordLanes; ++i) try_apex(i);
    }
    for (size_t i = 0; i < kChordLanes; ++i) {
      areas[span * row + first + i] = least[i];
      apexes[span * row + first + i] = static_cast<uint8_t>(best[i]);
    }
  };
  run_with_wide_vectors([&]() SDFBAKE_INLINE {
    for (size_t span = 2; span < n; ++span) {
      for (size_t first = 0; first + span < n; first += kChordLanes) cut(span, first);
    }
  });
  return apexes;
}

// Of all the ways to cut the loop into triangles, the one of least area (Barequet and Sharir).
void cap_with_least_area(Points points, std::span<const uint32_t> loop, std::span<Triangle> cap) {
  const size_t n = loop.size();
  const std::vector<uint8_t> apexes = find_apexes(points, loop);
  Triangle* next = cap.data();
  for (std::vector<std::pair<size_t, size_t>> chords = {{0, n - 1}}; !chords.empty();) {
    const auto [first, last] = chords.back();
    chords.pop_back();
    if (last - first < 2) continue;
    const size_t apex = first + apexes[(last - first) * (n + kChordLanes) + first];
    *next++ = {loop[first], loop[apex], loop[last]};
    chords.insert(chords.end(), {{first, apex}, {apex, last}});
  }
}

}  // namespace

std::vector<OpenEdge> zip_cracks(Points points, const std::vector<OpenEdge>& boundary,
                                 double widest, std::vector<Triangle>& fills) {
  return zip_junctions(points, zip_vertices(points, boundary, widest, fills), widest, fills);
}

void cap_loop(Points points, std::span<const uint32_t> loop, std::span<Triangle> cap) {
  if (loop.size() <= kLongestSearchedLoop) {
    cap_with_least_area(points, loop, cap);
  } else {
    triangulate(points, loop, cap);
  }
}

std::vector<Triangle> fill_boundary(Points points, const std::vector<OpenEdge>& boundary) {
  std::vector<Triangle> fills;
  const auto loops = closing_loops(zip_cracks(points, boundary, HUGE_VAL, fills));
  std::vector<size_t> starts = {fills.size()};
  for (const auto& loop : loops) starts.push_back(starts.back() + loop.size() - 2);
  fills.resize(starts.back());
  parallel_for(loops.size(), 1, [&](size_t i) {
    cap_loop(points, loops[i], {fills.data() + starts[i], loops[i].size() - 2});
  });
  return fills;
}

}  // namespace sdfbake
