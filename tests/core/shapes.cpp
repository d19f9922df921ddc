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

Soup channel(double half_length, double radius, int sides) {
  const auto at = [&](double x, int side) {
    // Rational, so that every machine gets the same corners.
    const double t = 4.8 * side / sides - 2.4;
    return Point{x, radius * 2 * t / (1 + t * t), radius * (1 - t * t) / (1 + t * t)};
  };
  Soup soup;
  for (int side = 0; side < sides; ++side) {
    const Point a = at(-half_length, side), c = at(half_length, side + 1);
    soup.insert(soup.end(), {{a, at(half_length, side), c}, {a, c, at(-half_length, side + 1)}});
  }
  return soup;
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

Soup cylinder(double radius, double half_height, int sides) {
  // Rational points of the circle, so that no machine's sine matters.
  const auto corner = [&](int i, double z) -> Point {
    const int quarter = i % sides * 4 / sides;
    const double t = static_cast<double>(i % sides * 4 % sides) / sides;
    const double u = radius * (1 - t * t) / (1 + t * t);
    const double v = radius * 2 * t / (1 + t * t);
    return std::array<Point, 4>{{{u, v, z}, {-v, u, z}, {-u, -v, z}, {v, -u, z}}}[quarter];
  };
  const double h = half_height;
  Soup soup;
  for (int i = 0; i < sides; ++i) {
    soup.push_back({corner(i, -h), corner(i + 1, -h), corner(i + 1, h)});
    soup.push_back({corner(i, -h), corner(i + 1, h), corner(i, h)});
  }
  for (int i = 0; i < sides; ++i) {
    soup.push_back({Point{0, 0, h}, corner(i, h), corner(i + 1, h)});
    soup.push_back({Point{0, 0, -h}, corner(i + 1, -h), corner(i, -h)});
  }
  return soup;
}

Soup sheet(double half_x, double half_y, double amplitude) {
  constexpr std::array kWave = {0.0, 0.7, 1.0, 0.7, 0.0, -0.7, -1.0, -0.7};
  const int strips = amplitude == 0 ? 1 : 16;
  const auto corner = [&](int i, double y) {
    return Point{half_x * (2.0 * i / strips - 1), y, amplitude * kWave[i % kWave.size()]};
  };
  Soup soup;
  for (int i = 0; i < strips; ++i) {
    soup.push_back({corner(i, -half_y), corner(i + 1, -half_y), corner(i + 1, half_y)});
    soup.push_back({corner(i, -half_y), corner(i + 1, half_y), corner(i, half_y)});
  }
  return soup;
}

Soup turned(Soup soup, uint64_t seed) {
  Random random(seed);
  for (int axis = 0; axis < 3; ++axis) {
    const double t = random.between(-2, 2);
    const double cosine = (1 - t * t) / (1 + t * t);
    const double sine = 2 * t / (1 + t * t);
    for (Face& face : soup) {
      for (Point& corner : face) {
        const double u = corner[axis];
        const double v = corner[(axis + 1) % 3];
        corner[axis] = u * cosine - v * sine;
        corner[(axis + 1) % 3] = u * sine + v * cosine;
      }
    }
  }
  return soup;
}

Soup rounded(Soup soup, double step) {
  for (Face& face : soup) {
    for (Point& corner : face) {
      for (double& coordinate : corner) coordinate = std::round(coordinate / step) * step;
    }
  }
  return soup;
}

}  // namespace shapes
