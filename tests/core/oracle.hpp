// Right answers by brute force in float64. It shares no code with the back ends, not even vectors.
#pragma once

#include <array>
#include <vector>

namespace oracle {

using Point = std::array<double, 3>;
using Face = std::array<Point, 3>;
using Soup = std::vector<Face>;

double distance(const Face& face, const Point& point);
double distance(const Soup& soup, const Point& point);

// The generalized winding number.
double winding(const Soup& soup, const Point& point);

}  // namespace oracle
