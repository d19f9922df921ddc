// Finds the corners of a flat polygon that lie within a triangle, in exact integer arithmetic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace sdfbake {

// Coordinates are at most 2^29 in magnitude, so that turn() cannot overflow.
struct FlatPoint {
  int64_t x, y;
  bool operator==(const FlatPoint&) const = default;
};

// Twice the triangle's area; positive if it runs anticlockwise.
inline int64_t turn(FlatPoint a, FlatPoint b, FlatPoint c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// A k-d tree over fixed points, each of which can be switched on and off. All start off.
class CornerTree {
 public:
  explicit CornerTree(std::span<const FlatPoint> points)
      : points_(points), order_(points.size()), leaf_of_(points.size()), on_(points.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    build(1, 0, static_cast<uint32_t>(points.size()));
  }

  void set(uint32_t point, bool on) {
    if (on_[point] == on) return;
    on_[point] = on;
    for (size_t node = leaf_of_[point]; node > 0; node /= 2) nodes_[node].on_count += on ? 1 : -1;
  }

  // Whether counts(point) holds for a point that is on and in the anticlockwise triangle or on its
  // sides, other than at a or c.
  template <class Counts>
  bool any_within(FlatPoint a, FlatPoint b, FlatPoint c, const Counts& counts) const {
    return search(1, {a, b, c, Extent{a, a}.with(b).with(c)}, counts);
  }

 private:
  static constexpr uint32_t kLeafSize = 8;

  struct Extent {
    FlatPoint low, high;

    Extent with(FlatPoint p) const {
      return {{std::min(low.x, p.x), std::min(low.y, p.y)},
              {std::max(high.x, p.x), std::max(high.y, p.y)}};
    }
    bool is_right_of(FlatPoint from, FlatPoint to) const {
      return turn(from, to, {to.y > from.y ? low.x : high.x, to.x > from.x ? high.y : low.y}) < 0;
    }
  };

  struct Query {
    FlatPoint a, b, c;
    Extent extent;

    // Exact for a box that is one point.
    bool meets(const Extent& box) const {
      if (box.low.x > extent.high.x || box.high.x < extent.low.x) return false;
      if (box.low.y > extent.high.y || box.high.y < extent.low.y) return false;
      if (box.is_right_of(c, a) || box.is_right_of(a, b) || box.is_right_of(b, c)) return false;
      return box.low != box.high || (box.low != a && box.low != c);
    }
  };

  // Node n has the children 2n and 2n + 1.
  struct Node {
    Extent extent;
    uint32_t begin, end;  // in order_
    int32_t on_count;
  };

  void build(size_t node, uint32_t begin, uint32_t end) {
    Extent extent{points_[order_[begin]], points_[order_[begin]]};
    for (uint32_t i = begin; i < end; ++i) extent = extent.with(points_[order_[i]]);
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    nodes_[node] = {extent, begin, end, 0};
    if (end - begin <= kLeafSize) {
      for (uint32_t i = begin; i < end; ++i) leaf_of_[order_[i]] = static_cast<uint32_t>(node);
      return;
    }
    const bool wide = extent.high.x - extent.low.x >= extent.high.y - extent.low.y;
    const uint32_t middle = begin + (end - begin) / 2;
    std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                     [&](uint32_t i, uint32_t j) {
                       return wide ? points_[i].x < points_[j].x : points_[i].y < points_[j].y;
                     });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  template <class Counts>
  bool search(size_t index, const Query& query, const Counts& counts) const {
    const Node& node = nodes_[index];
    if (node.on_count == 0 || !query.meets(node.extent)) return false;
    if (node.end - node.begin > kLeafSize) {
      return search(2 * index, query, counts) || search(2 * index + 1, query, counts);
    }
    return std::any_of(order_.begin() + node.begin, order_.begin() + node.end, [&](uint32_t i) {
      return on_[i] && query.meets({points_[i], points_[i]}) && counts(i);
    });
  }

  std::span<const FlatPoint> points_;
  std::vector<uint32_t> order_;
  std::vector<uint32_t> leaf_of_;
  std::vector<bool> on_;
  std::vector<Node> nodes_;
};

}  // namespace sdfbake
