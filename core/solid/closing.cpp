// close_parts: cracks join parts, and what stays open gets caps.
#include <algorithm>

#include "core/mesh/box_tree.hpp"
#include "core/mesh/triangulate.hpp"
#include "core/repair/holes.hpp"
#include "core/repair/sets.hpp"
#include "core/solid/parts.hpp"

namespace sdfbake {
namespace {

// An opening is flat if it leaves its plane by less than this share of its width and of the part's
// depth. A flag's rim is as deep as the flag.
constexpr double kFlatShare = 0.12;

// Whether two open edges are the sides of one crack: opposed, and close for their length.
bool form_a_crack(Points points, const RimEdge& shorter, const RimEdge& longer, double widest) {
  const Vec3d run = points[longer.to] - points[longer.from];
  const Vec3d other = points[shorter.to] - points[shorter.from];
  if (dot(run, other) >= -0.9 * length(run) * length(other)) return false;
  const Vec3d middle = points[shorter.from] + other * 0.5 - points[longer.from];
  const double along = dot(middle, run) / dot(run, run);
  return along > 0 && along < 1 &&
         length(middle - run * along) <= lesser(widest, 0.2 * length(other));
}

// Moves each part into the first one that cracks tie it to. Returns which parts have cracks.
std::vector<uint8_t> join_across_cracks(Points points, std::vector<Part>& parts, double widest) {
  Buffer<RimEdge> rims;
  Buffer<Box<float>> middles;
  for (uint32_t part = 0; part < parts.size(); ++part) {
    for (const RimEdge& edge : parts[part].rim) {
      rims.push_back({edge.from, edge.to, part});
      const Vec3d middle = (points[edge.from] + points[edge.to]) * 0.5;
      middles.push_back(outer_box({middle, middle}));
    }
  }
  const BoxTree tree(middles);
  DisjointSets sets(parts.size());
  std::vector<uint8_t> cracked(parts.size());
  parallel_for(rims.size(), 256, [&](size_t i) {
    const RimEdge& edge = rims[i];
    const double size = length(points[edge.to] - points[edge.from]);
    const Box<double> box = Box<double>::none().with(points[edge.from]).with(points[edge.to]);
    tree.find_touching(outer_box(box.grown(lesser(widest, 0.2 * size))), [&](uint32_t found) {
      const RimEdge& other = rims[found];
      if (!form_a_crack(points, other, edge, widest)) return;
      sets.join(edge.patch, other.patch);
      std::atomic_ref(cracked[edge.patch]).store(1, std::memory_order_relaxed);
    });
  });
  const auto append = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  for (uint32_t i = 0; i < parts.size(); ++i) {
    const uint32_t first = sets.find(i).member;
    if (first == i) continue;
    const Part part = std::exchange(parts[i], {});
    append(parts[first].triangles, part.triangles);
    append(parts[first].faces, part.faces);
    append(parts[first].rim, part.rim);
    parts[first].two_sided += part.two_sided;
    cracked[first] = 1;
  }
  return cracked;
}

// Adds slivers to the part, and returns the edges that stay open.
std::vector<OpenEdge> zip(Points points, Part& part, double widest) {
  // With numbers of the rim's own, the work does not grow with the whole mesh.
  std::vector<uint32_t> vertices;
  vertices.reserve(part.rim.size());
  for (const RimEdge& edge : part.rim) vertices.push_back(edge.from);
  std::ranges::sort(vertices);
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  const auto local = [&](uint32_t vertex) {
    return static_cast<uint32_t>(std::ranges::lower_bound(vertices, vertex) - vertices.begin());
  };
  Buffer<Vec3d> places;
  for (const uint32_t vertex : vertices) places.push_back(points[vertex]);
  std::vector<OpenEdge> open;
  open.reserve(part.rim.size());
  for (const RimEdge& edge : part.rim) open.push_back({local(edge.from), local(edge.to)});
  std::vector<Triangle> slivers;
  open = zip_cracks(places, open, widest, slivers);
  for (const Triangle t : slivers)
    part.triangles.push_back({vertices[t.a], vertices[t.b], vertices[t.c]});
  for (OpenEdge& edge : open) edge = {vertices[edge.from], vertices[edge.to]};
  return open;
}

struct Opening {
  double warp;  // how far it leaves its plane
  bool is_flat;
};

Opening opening_of(Points points, const Part& part, std::span<const uint32_t> loop) {
  const Vec3d first = points[loop[0]];
  Vec3d normal = {0, 0, 0};
  for (size_t i = 2; i < loop.size(); ++i) {
    normal = normal + cross(points[loop[i - 1]] - first, points[loop[i]] - first);
  }
  if (length(normal) == 0) return {HUGE_VAL, false};
  const auto height = [&](uint32_t vertex) {
    return dot(points[vertex] - first, normal) / length(normal);
  };
  double low = 0, high = 0;
  for (const uint32_t vertex : loop) {
    low = lesser(low, height(vertex));
    high = greater(high, height(vertex));
  }
  const double warp = high - low;
  if (warp > kFlatShare * std::sqrt(length(normal) / 2)) return {warp, false};
  // A few triangles tell how deep the part is, however many openings it has.
  const Triangles own = part.own();
  double depth = 0;
  for (size_t i = 0; i < own.size() && warp > kFlatShare * depth; i += 1 + own.size() / 512) {
    for (int k = 0; k < 3; ++k)
      depth = greater(depth, std::abs(height(own[i][k]) - (low + high) / 2));
  }
  return {warp, warp <= kFlatShare * depth};
}

void add_caps(Points points, Part& part, std::vector<OpenEdge> open) {
  auto loops = closing_loops(std::move(open));
  std::erase_if(loops, [](const auto& loop) { return loop.size() < 3; });
  std::vector<size_t> starts = {part.triangles.size()};
  for (const auto& loop : loops) starts.push_back(starts.back() + loop.size() - 2);
  part.triangles.resize(starts.back());
  const auto cap_of = [&](size_t i) {
    return std::span(part.triangles).subspan(starts[i], starts[i + 1] - starts[i]);
  };
  std::vector<Opening> openings(loops.size());
  parallel_for(loops.size(), starts.back() - starts.front() < 128 ? loops.size() : 1,
               [&](size_t i) {
                 openings[i] = opening_of(points, part, loops[i]);
                 // Any cut of a plane polygon gives the same surface, and this one is quick.
                 (openings[i].warp < 0.01 ? triangulate : cap_loop)(points, loops[i], cap_of(i));
               });
  for (size_t i = 0; i < loops.size(); ++i) {
    if (!openings[i].is_flat) std::ranges::copy(cap_of(i), std::back_inserter(part.guesses));
  }
}

void measure_part(Points points, Part& part) {
  part.area = part.cap_area = part.volume = 0;
  const Vec3d anchor = points[part.triangles[0].a];
  for (size_t i = 0; i < part.triangles.size(); ++i) {
    const Corners t = corners_of(points.data(), part.triangles[i]);
    part.box = part.box.with(t.box());
    (i < part.faces.size() ? part.area : part.cap_area) += length(t.normal()) / 2;
    part.volume += dot(t.a - anchor, t.normal()) / 6;
  }
}

}  // namespace

std::vector<Part> close_parts(Points points, std::vector<Part> parts, double widest) {
  for (Part& part : parts) {
    part.triangles.resize(part.faces.size());
    part.guesses.clear();
    part.tree = {};
  }
  const std::vector<uint8_t> cracked = join_across_cracks(points, parts, widest);
  parallel_for(parts.size(), points.size() < 4096 ? 8 : 1, [&](size_t i) {
    Part& part = parts[i];
    if (part.triangles.empty()) return;
    std::vector<OpenEdge> open;
    if (cracked[i] != 0) {
      open = zip(points, part, widest);
    } else {
      for (const RimEdge& edge : part.rim) open.push_back({edge.from, edge.to});
    }
    if (!open.empty()) add_caps(points, part, std::move(open));
    measure_part(points, part);
  });
  std::erase_if(parts, [](const Part& part) { return part.triangles.empty(); });
  return parts;
}

}  // namespace sdfbake
