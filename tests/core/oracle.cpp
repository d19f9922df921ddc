#include "tests/core/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace oracle {
namespace {

Point minus(const Point& a, const Point& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
double inner(const Point& a, const Point& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
Point outer(const Point& a, const Point& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}
double norm(const Point& a) { return std::sqrt(inner(a, a)); }

double segment_distance(const Point& from, const Point& to, const Point& point) {
  const Point run = minus(to, from);
  const Point offset = minus(point, from);
  const double t = norm(run) == 0 ? 0 : std::clamp(inner(offset, run) / inner(run, run), 0.0, 1.0);
  return norm(minus(offset, {run[0] * t, run[1] * t, run[2] * t}));
}

}  // namespace

double distance(const Face& face, const Point& point) {
  const Point normal = outer(minus(face[1], face[0]), minus(face[2], face[0]));
  double nearest = HUGE_VAL;
  bool above = true;
  for (int k = 0; k < 3; ++k) {
    const Point edge = minus(face[(k + 1) % 3], face[k]);
    nearest = std::min(nearest, segment_distance(face[k], face[(k + 1) % 3], point));
    // A face too thin to have a reliable normal is as good as its edges.
    above = above && norm(normal) > 1e-6 * norm(edge) &&
            inner(outer(edge, minus(point, face[k])), normal) > 0;
  }
  return above ? std::abs(inner(minus(point, face[0]), normal)) / norm(normal) : nearest;
}

double distance(const Soup& soup, const Point& point) {
  double nearest = HUGE_VAL;
  for (const Face& face : soup) nearest = std::min(nearest, distance(face, point));
  return nearest;
}

double winding(const Soup& soup, const Point& point) {
  double angle = 0;
  for (const Face& face : soup) {
    const Point a = minus(face[0], point);
    const Point b = minus(face[1], point);
    const Point c = minus(face[2], point);
    angle += std::atan2(inner(a, outer(b, c)), norm(a) * norm(b) * norm(c) + inner(a, b) * norm(c) +
                                                   inner(b, c) * norm(a) + inner(c, a) * norm(b));
  }
  return angle / (2 * std::numbers::pi);
}

}  // namespace oracle
