// Finds the corners of a flat polygon that lie within a triangle, in exact integer arithmetic.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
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
  explicit CornerTree(std::span<const FlatPoint> points) : homes_(points.size()) {
    for (uint32_t i = 0; i < points.size(); ++i) entries_.push_back({points[i], i});
    build(1, 0, static_cast<uint32_t>(points.size()));
  }

  void set(uint32_t point, bool on) {
    const Home home = homes_[point];
    Node& leaf = nodes_[home.leaf];
    if (on == (home.entry < leaf.on_end)) return;
    const uint32_t entry = on ? leaf.on_end++ : --leaf.on_end;
    std::swap(entries_[entry], entries_[home.entry]);
    std::swap(homes_[point].entry, homes_[entries_[home.entry].point].entry);
    Extent extent = extent_of(leaf.begin, leaf.on_end);
    for (size_t node = home.leaf; node > 0 && extent != nodes_[node].extent; node /= 2) {
      nodes_[node].extent = extent;
      extent = extent.with(nodes_[node ^ 1].extent);
    }
  }

  // Whether counts(point) holds for a point that is on and in the anticlockwise triangle or on its
  // sides, other than at a or c.
  template <class Counts>
  bool any_within(FlatPoint a, FlatPoint b, FlatPoint c, const Counts& counts) const {
    const Query query{a, c, {c, a}, {a, b}, {b, c}, Extent{a, a}.with({b, b}).with({c, c})};
    return query.meets(nodes_[1].extent) && search(1, query, counts);
  }

 private:
  static constexpr uint32_t kLeafSize = 32;
  static constexpr int64_t kFar = int64_t{1} << 30;

  struct Extent {
    FlatPoint low{kFar, kFar}, high{-kFar, -kFar};

    Extent with(const Extent& other) const {
      return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y)},
              {std::max(high.x, other.high.x), std::max(high.y, other.high.y)}};
    }
    bool operator==(const Extent&) const = default;
  };

  // turn(from, to, p) for any p.
  struct Side {
    int64_t per_x, per_y, offset;

    Side(FlatPoint from, FlatPoint to)
        : per_x(from.y - to.y), per_y(to.x - from.x), offset(turn(from, to, {0, 0})) {}
    int64_t at(FlatPoint p) const { return per_x * p.x + per_y * p.y + offset; }
    int64_t most_in(const Extent& box) const {
      return at({per_x > 0 ? box.high.x : box.low.x, per_y > 0 ? box.high.y : box.low.y});
    }
  };

  // Several values are all non-negative if their bitwise or is, which takes only one branch.
  struct Query {
    FlatPoint a, c;
    Side ca, ab, bc;
    Extent extent;

    bool holds(FlatPoint p) const {
      return (ca.at(p) | ab.at(p) | bc.at(p)) >= 0 && p != a && p != c;
    }
    bool meets(const Extent& box) const {
      const int64_t overlap = (extent.high.x - box.low.x) | (box.high.x - extent.low.x) |
                              (extent.high.y - box.low.y) | (box.high.y - extent.low.y);
      return overlap >= 0 && (ca.most_in(box) | ab.most_in(box) | bc.most_in(box)) >= 0 &&
             (box.low != box.high || holds(box.low));
    }
  };

  struct Entry {
    FlatPoint at;
    uint32_t point;
  };
  struct Home {
    uint32_t leaf, entry;
  };
  // Node n has the children 2n and 2n + 1. A leaf's entries that are on come first.
  struct Node {
    Extent extent;  // of the points that are on
    uint32_t begin = 0, on_end = 0;
    bool is_leaf = false;
  };

  Extent extent_of(uint32_t begin, uint32_t end) const {
    Extent extent;
    for (uint32_t i = begin; i < end; ++i) extent = extent.with({entries_[i].at, entries_[i].at});
    return extent;
  }

  void build(uint32_t node, uint32_t begin, uint32_t end) {
    if (node >= nodes_.size()) nodes_.resize(node + 1);
    if (end - begin <= kLeafSize) {
      nodes_[node] = {{}, begin, begin, true};
      for (uint32_t i = begin; i < end; ++i) homes_[entries_[i].point] = {node, i};
      return;
    }
    const Extent extent = extent_of(begin, end);
    const bool wide = extent.high.x - extent.low.x >= extent.high.y - extent.low.y;
    // Ties go by the other axis, so that points at one place end up in leaves of their own.
    const auto key = [&](FlatPoint p) { return wide ? std::pair(p.x, p.y) : std::pair(p.y, p.x); };
    const uint32_t middle = begin + (end - begin) / 2;
    std::nth_element(entries_.begin() + begin, entries_.begin() + middle, entries_.begin() + end,
                     [&](const Entry& p, const Entry& q) { return key(p.at) < key(q.at); });
    build(2 * node, begin, middle);
    build(2 * node + 1, middle, end);
  }

  template <class Counts>
  bool search(size_t index, const Query& query, const Counts& counts) const {
    const Node& node = nodes_[index];
    if (!node.is_leaf) {
      for (const size_t child : {2 * index, 2 * index + 1}) {
        if (query.meets(nodes_[child].extent) && search(child, query, counts)) return true;
      }
    }
    for (uint32_t i = node.begin; i < node.on_end; ++i) {
      if (query.holds(entries_[i].at) && counts(entries_[i].point)) return true;
    }
    return false;
  }

  std::vector<Entry> entries_;
  std::vector<Home> homes_;
  std::vector<Node> nodes_;
};

}  // namespace sdfbake
