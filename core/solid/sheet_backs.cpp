#include "core/solid/sheet_backs.hpp"

#include <algorithm>
#include <utility>

#include "core/field/field.hpp"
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

// Rays go both ways along each line, so that one grid serves two. The lines are an even spiral over
// half the sphere, in an order that spreads the first few too.
constexpr int kLines = kRays / 2;

std::vector<Vec3d> line_directions() {
  constexpr Vec2 kGoldenAngle = {-0.7373688780783197, 0.6754902942615238};
  std::vector<Vec3d> directions(kLines);
  Vec2 around = {0.9553365, 0.2955202};
  for (int i = 0; i < kLines; ++i) {
    const double z = (2 * i + 1.0) / kRays;
    directions[i * 7 % kLines] = {around.x * std::sqrt(1 - z * z), around.y * std::sqrt(1 - z * z),
                                  z};
    around = {around.x * kGoldenAngle.x - around.y * kGoldenAngle.y,
              around.x * kGoldenAngle.y + around.y * kGoldenAngle.x};
  }
  return directions;
}

constexpr size_t kTogether = ParallelRays::kMostRays;

struct Undecided {
  Vec3d points[kTogether];
  size_t numbers[kTogether];
  int misses[kTogether];
  size_t count = 0;

  void add(Vec3d point, size_t number, int missed) {
    points[count] = point;
    numbers[count] = number;
    misses[count++] = missed;
  }
};

}  // namespace

SheetBacks::SheetBacks(Points points, const Groups& sheets)
    : faces_(sheets.faces),
      tree_(points, sheets.triangles),
      size_(length(tree_.box().high - tree_.box().low)),
      directions_(line_directions()) {}

// Call it with the number of points judged so far, or about to be. Once they have cost about as
// much as a grid for each line would, those are made.
void SheetBacks::expect(size_t points) {
  if (!views_.empty() || tree_.count() > lesser<size_t>(2 * points, ParallelRays::kMostTriangles))
    return;
  views_.resize(kLines);
  parallel_for(kLines, 1,
               [&](size_t i) { views_[i] = ParallelRays(tree_, directions_[i] * size_); });
}

// As in ParallelRays.
std::array<uint32_t, 2> SheetBacks::meet_backs(int line, std::span<const Vec3d> points) const {
  if (!views_.empty()) return views_[line].meet_backs(points);
  std::array<uint32_t, 2> backs = {};
  for (const int way : {0, 1}) {
    for (size_t i = 0; i < points.size(); ++i) {
      const Hit hit = tree_.first_hit({points[i], directions_[line] * (size_ * (1 - 2 * way))});
      backs[way] |= static_cast<uint32_t>(hit.t <= 1 && hit.from_behind) << i;
    }
  }
  return backs;
}

void SheetBacks::judge(size_t count, FunctionRef<Vec3d(size_t)> point_at, int most_misses,
                       FunctionRef<void(size_t)> found) const {
  const size_t run = clamped<size_t>(count / thread_count(), 8, kTogether);
  parallel_for((count + run - 1) / run, 1, [&](size_t number) {
    Undecided some;
    for (size_t i = number * run; i < lesser(count, (number + 1) * run); ++i) {
      if (const Vec3d point = point_at(i); tree_.box().holds(point)) some.add(point, i, 0);
    }
    for (int line = 0; some.count > 0; ++line) {
      const auto [along, against] = meet_backs(line, {some.points, some.count});
      const size_t asked = std::exchange(some.count, 0);
      for (size_t i = 0; i < asked; ++i) {
        const int misses =
            some.misses[i] + static_cast<int>((~along >> i & 1) + (~against >> i & 1));
        if (misses + 2 * (kLines - 1 - line) <= most_misses) {
          found(some.numbers[i]);
        } else if (misses <= most_misses) {
          some.add(some.points[i], some.numbers[i], misses);
        }
      }
    }
  });
}

void SheetBacks::find_enclosed(size_t count, FunctionRef<Vec3d(size_t)> point_at,
                               FunctionRef<void(size_t)> found) {
  expect(judged_ += count);
  judge(count, point_at, kMostMisses, found);
}

std::vector<Seed> SheetBacks::seeds(double thickness) {
  const size_t stride = 1 + faces_.size() / 2048;
  std::vector<Seed> gaps(faces_.size() / stride);
  parallel_for(gaps.size(), 32, [&](size_t i) {
    const Corners t = tree_.corners(static_cast<uint32_t>(i * stride));
    const Vec3d back = unit(t.normal()) * -1.0;
    const Hit hit = tree_.first_hit({t.centre() + back * kLift, back * size_});
    if (hit.t <= 1 && !hit.from_behind) return;
    const double gap = hit.t <= 1 ? hit.t * size_ : std::sqrt(length(t.normal())) / 4;
    gaps[i] = {t.centre() + back * (gap / 2), gap};
  });
  std::erase_if(gaps, [&](const Seed& seed) { return !(seed.gap > thickness); });
  std::vector<Seed> found(gaps.size());
  // A few are tried first: one seed is enough to make the grids worth their while.
  constexpr size_t kScatter = 7919;  // a prime, above the number of seeds
  const size_t few = gaps.size() / 16;
  for (const auto& [first, end] : {std::pair(size_t{0}, few), std::pair(few, gaps.size())}) {
    const auto nth = [&, first = first](size_t i) { return (first + i) * kScatter % gaps.size(); };
    judge(
        end - first, [&](size_t i) { return gaps[nth(i)].point; },
        faces_.size() < kManySheets ? kMostMissesOfASeed : kMostMissesAmongMany,
        [&](size_t i) { found[nth(i)] = gaps[nth(i)]; });
    if (std::ranges::any_of(found, [](const Seed& seed) { return seed.gap > 0; }))
      expect(gaps.size());
  }
  std::erase_if(found, [](const Seed& seed) { return seed.gap == 0; });
  return found;
}

SheetBacks::Boundary SheetBacks::boundary_between(Vec3d outside, Vec3d inside) const {
  const Hit hit = tree_.first_hit({outside, inside - outside});
  if (hit.t > 1) return {(outside + inside) * 0.5, {0, 0, 0}, kCapFace};
  return {outside + (inside - outside) * hit.t, unit(tree_.corners(hit.triangle).normal()),
          faces_[hit.triangle]};
}

}  // namespace sdfbake
