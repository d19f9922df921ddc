#include "core/solid/soup.hpp"

#include <algorithm>
#include <atomic>

#include "core/geometry/distance.hpp"
#include "core/mesh/box_tree.hpp"
#include "core/mesh/section.hpp"
#include "core/solid/plane_fit.hpp"

namespace sdfbake {
namespace {

// In voxels. A wider gap shows in the field, and may be meant, as between tiles or shingles.
double widest_crack(const Box<double>& mesh) {
  return greater(0.5, 0.001 * largest(mesh.high - mesh.low));
}

// An open edge.
struct Side {
  uint32_t from, to;
  Vec3f inward;  // of unit length, across it and into its triangle
  float reach;   // how far the ends of the crack's other side may be from its own
};

Buffer<Side> sides_of(Points points, Triangles triangles, const Edges& edges, double widest) {
  const std::vector<Side> sides = edges.collect<Side>([&](const Edge& edge, auto& found) {
    if (edge.uses.size() != 1) return;
    const Vec3d run = points[edge.high] - points[edge.low];
    const Vec3d rise = points[edge.apex_of(triangles[edge.uses[0].triangle])] - points[edge.low];
    const Vec3d across = rise - run * (dot(rise, run) / dot(run, run));
    const double reach = lesser(0.3 * length(run), widest);
    found.push_back({edge.low, edge.high, unit(across).as<float>(), static_cast<float>(reach)});
  });
  return {sides.begin(), sides.end()};
}

// The nearest side that carries another's surface on.
struct Match {
  uint32_t side = 0;
  uint32_t from = 0, to = 0;  // its ends, in the other's order
  float miss = INFINITY;
};

Buffer<Match> match_sides(Points points, std::span<const Side> sides) {
  // A face that lies on another, like the next page of a book, is not its neighbour.
  constexpr float kCosineOfAFold = 0.95F;
  const auto middle_of = [&](const Side& side) {
    const Vec3d middle = (points[side.from] + points[side.to]) * 0.5;
    return Box<double>{middle, middle};
  };
  Buffer<Box<float>> middles(sides.size());
  parallel_for(sides.size(), 1 << 12,
               [&](size_t i) { middles[i] = outer_box(middle_of(sides[i])); });
  const BoxTree tree(middles);
  Buffer<Match> matches(sides.size());
  const auto match = [&](uint32_t own) {
    const Side& side = sides[own];
    const Vec3d from = points[side.from], to = points[side.to];
    Match& best = matches[own] = {};
    tree.find_touching(outer_box(middle_of(side).grown(side.reach)), [&](uint32_t found) {
      Side other = sides[found];
      if (found == own || dot(side.inward, other.inward) > kCosineOfAFold) return;
      if (dot(points[other.to] - points[other.from], to - from) < 0)
        std::swap(other.from, other.to);
      const auto miss = static_cast<float>(
          greater(length(points[other.from] - from), length(points[other.to] - to)));
      if (miss <= side.reach && miss < best.miss) best = {found, other.from, other.to, miss};
    });
  };
  ProgressCounter progress("closing", sides.size());
  parallel_ranges(sides.size(), 512, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) match(tree.order[place]);
    progress.add(end - begin);
  });
  return matches;
}

// The fewest sides of cracks that make a soup.
struct Quorum {
  // Where faces are this loose, no narrow gap between them is meant.
  size_t of_any_width;
  // Elsewhere one may be. Fewer hairlines than this are not worth looking for, and are zipped.
  size_t of_hairlines;
};

Quorum quorum_of(size_t triangles, const Edges& edges) {
  Buffer<uint8_t> is_at_a_rim(triangles, 0);
  edges.for_each([&](const Edge& edge) {
    if (edge.uses.size() == 1)
      std::atomic_ref(is_at_a_rim[edge.uses[0].triangle]).store(1, std::memory_order_relaxed);
  });
  return {static_cast<size_t>(std::ranges::count(is_at_a_rim, 1)) * 3 / 2 + 1, triangles / 16 + 1};
}

// Joins the corners on the two sides of each crack, if there are enough of those.
bool join_corners(Points points, std::span<const Side> sides, Quorum quorum,
                  DisjointSets& corners) {
  constexpr float kAnyWidth = std::numeric_limits<float>::max(), kHairline = 0.006F;
  const Buffer<Match> matches = match_sides(points, sides);
  const auto is_a_crack = [&](const Match& match, float widest) {
    // A side that has a far nearer one is taken.
    return match.miss <= widest && match.miss <= 3 * matches[match.side].miss;
  };
  const auto count_up_to = [&](float widest) {
    return static_cast<size_t>(std::ranges::count_if(
        matches, [&](const Match& match) { return is_a_crack(match, widest); }));
  };
  const bool is_loose = count_up_to(kAnyWidth) >= quorum.of_any_width;
  if (!is_loose && count_up_to(kHairline) < quorum.of_hairlines) return false;
  parallel_for(sides.size(), 1 << 12, [&](size_t i) {
    if (!is_a_crack(matches[i], is_loose ? kAnyWidth : kHairline)) return;
    corners.join(sides[i].from, matches[i].from);
    corners.join(sides[i].to, matches[i].to);
  });
  return true;
}

// Sets of corners that are to be one point.
class Knots {
 public:
  Knots(Points points, Triangles triangles, DisjointSets& corners)
      : numbers_(points.size(), kNone) {
    for (uint32_t point = 0; point < points.size(); ++point) {
      const uint32_t first = corners.find(point).member;
      if (first == point) continue;
      if (numbers_[first] == kNone) {
        numbers_[first] = static_cast<uint32_t>(knots_.size());
        knots_.push_back({points[first]});
      }
      Knot& knot = knots_[numbers_[point] = numbers_[first]];
      knot.middle = knot.middle + (points[point] - knot.middle) * (1 / ++knot.corners);
    }
    for (const Triangle t : triangles) {
      const Vec3d normal = unit(corners_of(points.data(), t).normal());
      for (const uint32_t point : {t.a, t.b, t.c}) {
        if (numbers_[point] == kNone) continue;
        Knot& knot = knots_[numbers_[point]];
        knot.radius = greater(knot.radius, length(points[point] - knot.middle));
        knot.planes.add(normal, dot(knot.middle - points[point], normal));
      }
    }
  }

  // The new points stay within `box`, for which the grid was planned.
  void tie(const Box<double>& box, Buffer<Vec3d>& points, std::span<Triangle> triangles) const {
    const auto first = static_cast<uint32_t>(points.size());
    points.resize(first + knots_.size());
    parallel_for(knots_.size(), 1 << 10, [&](size_t i) {
      const Vec3d place = knots_[i].middle + knots_[i].planes.move(2 * knots_[i].radius);
      points[first + i] = lesser(greater(place, box.low), box.high);
    });
    // Among slivers that are narrower than their cracks, wrong matches may chain on and on.
    const double widest = 2 * widest_crack(box);
    const auto tied = [&](uint32_t point) {
      const uint32_t number = numbers_[point];
      return number != kNone && knots_[number].radius <= widest ? first + number : point;
    };
    parallel_for(triangles.size(), 1 << 12, [&](size_t i) {
      triangles[i] = {tied(triangles[i].a), tied(triangles[i].b), tied(triangles[i].c)};
    });
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Knot {
    Vec3d middle;
    double corners = 1;
    double radius = 0;
    PlaneFit planes = {};
  };

  Buffer<uint32_t> numbers_;  // of each point's knot
  Buffer<Knot> knots_;
};

}  // namespace

bool weld_soup(Buffer<Vec3d>& points, std::span<Triangle> triangles, const Edges& edges) {
  if (edges.open_count() == 0) return false;
  const Quorum quorum = quorum_of(triangles.size(), edges);
  if (edges.open_count() < lesser(quorum.of_any_width, quorum.of_hairlines)) return false;
  Box<double> box = Box<double>::none();
  for (const Triangle t : triangles) box = box.with(corners_of(points.data(), t).box());
  const Buffer<Side> sides = sides_of(points, triangles, edges, widest_crack(box));
  DisjointSets corners(points.size());
  if (!join_corners(points, sides, quorum, corners)) return false;
  Knots(points, triangles, corners).tie(box, points, triangles);
  return true;
}

}  // namespace sdfbake
