#include "tests/core/shapes.hpp"

#include <cmath>
#include <utility>

namespace shapes {
namespace {

template <class Change>
Soup with_corners(Soup soup, Change change) {
  for (Face& face : soup) {
    for (Point& corner : face) corner = change(corner);
  }
  return soup;
}

}  // namespace

Soup box(Point low, Point high, int cuts) {
  Soup soup;
  for (int side = 0; side < 6; ++side) {
    const int axis = side / 2;
    const auto corner = [&](int i, int j) {
      std::array<int, 3> steps = {};
      steps[axis] = side % 2 * cuts;
      steps[(axis + 1) % 3] = side % 2 == 1 ? i : j;
      steps[(axis + 2) % 3] = side % 2 == 1 ? j : i;
      Point point;
      for (int k = 0; k < 3; ++k) {
        point[k] = steps[k] == cuts ? high[k] : low[k] + (high[k] - low[k]) * steps[k] / cuts;
      }
      return point;
    };
    for (int i = 0; i < cuts; ++i) {
      for (int j = 0; j < cuts; ++j) {
        soup.push_back({corner(i, j), corner(i + 1, j), corner(i + 1, j + 1)});
        soup.push_back({corner(i, j), corner(i + 1, j + 1), corner(i, j + 1)});
      }
    }
  }
  return soup;
}

Soup blob(double radius, int cuts, uint64_t seed) {
  Random random(seed);
  const Point lumps = random.point(0.9);
  const Point centre = random.point(1);
  return with_corners(box({-1, -1, -1}, {1, 1, 1}, cuts), [&](Point p) {
    const double size = std::sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
    const double lump =
        (lumps[0] * p[1] * p[2] + lumps[1] * p[2] * p[0] + lumps[2] * p[0] * p[1]) / 4;
    for (int k = 0; k < 3; ++k) p[k] = centre[k] + p[k] * radius * (1 + lump) / size;
    return p;
  });
}

Soup loose(size_t count, double spread, double size, uint64_t seed) {
  Random random(seed);
  Soup soup;
  while (soup.size() < count) {
    const Face face = {random.point(size), random.point(size), random.point(size)};
    soup.push_back(moved({face}, random.point(spread))[0]);
  }
  return soup;
}

Soup joined(Soup first, const Soup& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Soup reversed(Soup soup) {
  for (Face& face : soup) std::swap(face[1], face[2]);
  return soup;
}

Soup moved(Soup soup, Point by) {
  return with_corners(std::move(soup),
                      [&](Point p) { return Point{p[0] + by[0], p[1] + by[1], p[2] + by[2]}; });
}

Soup tilted(Soup soup) {
  return with_corners(std::move(soup), [](Point p) {
    return Point{(2 * p[0] + 3 * p[1] + 6 * p[2]) / 7, (3 * p[0] - 6 * p[1] + 2 * p[2]) / 7,
                 (6 * p[0] + 2 * p[1] - 3 * p[2]) / 7};
  });
}

Soup cracked(Soup soup, double share) {
  for (Face& face : soup) {
    for (int k = 0; k < 3; ++k) {
      const double centre = (face[0][k] + face[1][k] + face[2][k]) / 3;
      for (Point& corner : face) corner[k] += (centre - corner[k]) * share;
    }
  }
  return soup;
}

Soup cut_off(Soup soup, double z) {
  std::erase_if(soup, [&](const Face& face) { return face[0][2] > z; });
  return soup;
}

}  // namespace shapes
