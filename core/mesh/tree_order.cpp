// The top of the tree is halved on all threads, by finding each node's median. Below that, a task
// takes a subtree that fits its cache. It sorts the items once along each axis, and after that
// halving a node only deals those three lists out.
#include "core/mesh/tree_order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/geometry/distance.hpp"
#include "core/support/parallel.hpp"

namespace sdfbake {
namespace {

// A node's items are always in order of number.
struct alignas(16) Item {
  std::array<float, 3> centre;
  uint32_t number;
};

// With a negative float's bits flipped, and a positive one's sign, floats order like integers.
uint32_t ordered_bits(float value) {
  const auto bits = std::bit_cast<int32_t>(value);
  return static_cast<uint32_t>(bits ^ (bits >> 31 | INT32_MIN));
}

int longest_axis(Vec3f size) {
  return size.x == largest(size) ? 0 : (size.y == largest(size) ? 1 : 2);
}

// Parts a node's `lower` least items from the others.
class Halver {
 public:
  Halver(std::span<const Item> items, size_t lower) : items_(items), lower_(lower) {
    Box<float> spread = Box<float>::none();
    for (const Box<float>&part : map_runs(items.size(), kRun, [&](size_t begin, size_t end) {
           Box<float> box = Box<float>::none();
           for (size_t i = begin; i < end; ++i)
             box = box.with(std::bit_cast<Vec3f>(items[i].centre));
           return box;
         })) {
      spread = spread.with(part);
    }
    axis_ = longest_axis(spread.high - spread.low);
    const auto [low, high] = likely_range();
    if (!find_median(low, high)) find_median(0, UINT64_MAX);
  }

  void deal_into(Item* dealt) const {
    parallel_for(lower_before_.size(), 1, [&](size_t run) {
      Item* to_lower = dealt + lower_before_[run];
      Item* to_upper = dealt + lower_ + (run * kRun - lower_before_[run]);
      for (const Item& item :
           items_.subspan(run * kRun, lesser(kRun, items_.size() - run * kRun))) {
        const auto is_upper = static_cast<ptrdiff_t>(key_of(item) >= median_);
        to_lower[(to_upper - to_lower) & -is_upper] = item;
        to_lower += 1 - is_upper;
        to_upper += is_upper;
      }
    });
  }

 private:
  static constexpr size_t kRun = 1 << 13;

  uint64_t key_of(const Item& item) const {
    return uint64_t{ordered_bits(item.centre[axis_])} << 32 | item.number;
  }

  // Two keys of a sample, three standard deviations to either side of its median.
  std::pair<uint64_t, uint64_t> likely_range() const {
    const size_t root = items_.size() > 16 * kRun ? 48 : 16;
    std::vector<uint64_t> sample(root * root);
    for (size_t i = 0; i < sample.size(); ++i)
      sample[i] = key_of(items_[(i * 0x9E3779B97F4A7C15U >> 24) % items_.size()]);
    const auto low = sample.begin() + static_cast<ptrdiff_t>((root - 3) * root / 2);
    const auto high = low + static_cast<ptrdiff_t>(3 * root);
    std::nth_element(sample.begin(), low, sample.end());
    std::nth_element(low + 1, high, sample.end());
    return {*low, *high};
  }

  // Returns false if it is not between the two keys.
  bool find_median(uint64_t low, uint64_t high) {
    struct Run {
      size_t below = 0;
      Buffer<uint64_t> between;
    };
    const std::vector<Run> runs = map_runs(items_.size(), kRun, [&](size_t begin, size_t end) {
      std::array<uint64_t, kRun> between;
      size_t below = 0, count = 0;
      for (size_t i = begin; i < end; ++i) {
        const uint64_t key = between[count] = key_of(items_[i]);
        below += key < low ? 1 : 0;
        count += key - low <= high - low ? 1 : 0;
      }
      return Run{below, {between.data(), between.data() + count}};
    });
    Buffer<uint64_t> keys;
    size_t lower = lower_;  // wraps around if too many are below
    for (const Run& run : runs) {
      lower -= run.below;
      keys.insert(keys.end(), run.between.begin(), run.between.end());
    }
    if (lower >= keys.size()) return false;
    std::ranges::nth_element(keys, keys.begin() + static_cast<ptrdiff_t>(lower));
    median_ = keys[lower];
    size_t before = 0;
    for (const Run& run : runs) {
      lower_before_.push_back(before);
      before += run.below +
                std::ranges::count_if(run.between, [&](uint64_t key) { return key < median_; });
    }
    return true;
  }

  std::span<const Item> items_;
  size_t lower_;
  int axis_ = 0;
  uint64_t median_ = 0;               // the least key of the upper half
  std::vector<size_t> lower_before_;  // each run
};

// The words' lower halves have to rise already.
void sort_words(Buffer<uint64_t>& words, Buffer<uint64_t>& spare) {
  constexpr int kBits = 11;
  if (words.size() < 128) return std::sort(words.begin(), words.end());
  std::array<std::array<uint32_t, 1 << kBits>, 3> cursors = {};
  const auto digit = [](uint64_t word, int pass) {
    return (word >> (32 + kBits * pass)) % (1 << kBits);
  };
  for (const uint64_t word : words) {
    for (int pass = 0; pass < 3; ++pass) ++cursors[pass][digit(word, pass)];
  }
  for (int pass = 0; pass < 3; ++pass) {
    std::exclusive_scan(cursors[pass].begin(), cursors[pass].end(), cursors[pass].begin(), 0U);
    for (const uint64_t word : words) spare[cursors[pass][digit(word, pass)]++] = word;
    words.swap(spare);
  }
}

class Subtree {
 public:
  static constexpr size_t kMostItems = 1 << 14;

  // `items` are those of one node, and `first` is where they start in the row.
  Subtree(std::span<const Item> items, uint32_t first, TreeOrder& tree)
      : items_(items), first_(first), tree_(tree), spare_(items.size()) {
    Buffer<uint64_t> ranks(items.size());
    for (size_t i = 0; i < items.size(); ++i) ranks[i] = i << 48;
    for (int axis = 0; axis < 3; ++axis) {
      Buffer<uint64_t>& list = lists_[axis];
      list.resize(items.size());
      for (size_t i = 0; i < items.size(); ++i)
        list[i] = uint64_t{ordered_bits(items[i].centre[axis])} << 32 | i;
      sort_words(list, spare_);
      for (size_t rank = 0; rank < items.size(); ++rank)
        ranks[static_cast<uint32_t>(list[rank])] |= rank << 16 * axis;
    }
    for (Buffer<uint64_t>& list : lists_) {
      for (uint64_t& entry : list) entry = ranks[static_cast<uint32_t>(entry)];
    }
  }

  void order(uint32_t node, int level) {
    const uint32_t begin = tree_.shape.start(node, level) - first_;
    const uint32_t end = tree_.shape.start(node + 1, level) - first_;
    if (level == tree_.shape.depth) return fill_leaf(begin, end);
    const auto size = [&](int axis) {
      return item_of(lists_[axis][end - 1]).centre[axis] -
             item_of(lists_[axis][begin]).centre[axis];
    };
    const int axis = longest_axis({size(0), size(1), size(2)});
    const uint32_t middle = tree_.shape.start(2 * node + 1, level + 1) - first_;
    const uint64_t mask = uint64_t{0xFFFF} << 16 * axis;
    const uint64_t median = lists_[axis][middle] & mask;
    if (level + 1 == tree_.shape.depth) {
      fill_leaf(begin, middle, axis);
      return fill_leaf(middle, end, axis);
    }
    for (const int other : {(axis + 1) % 3, (axis + 2) % 3}) {
      uint64_t* list = lists_[other].data();
      uint64_t* to_lower = list + begin;
      uint64_t* to_upper = spare_.data();
      for (const uint64_t entry : std::span(list + begin, list + end)) {
        const auto is_lower = static_cast<ptrdiff_t>((entry & mask) < median);
        *to_lower = *to_upper = entry;
        to_lower += is_lower;
        to_upper += 1 - is_lower;
      }
      std::copy(spare_.data(), to_upper, to_lower);
    }
    order(2 * node, level + 1);
    order(2 * node + 1, level + 1);
  }

 private:
  const Item& item_of(uint64_t entry) const { return items_[entry >> 48]; }

  void fill_leaf(uint32_t begin, uint32_t end, int axis = 0) {
    const std::span entries(lists_[axis].data() + begin, end - begin);
    for (const uint64_t entry : entries) {
      const auto place =
          std::ranges::count_if(entries, [&](uint64_t other) { return other < entry; });
      tree_.order[first_ + begin + place] = item_of(entry).number;
    }
  }

  std::span<const Item> items_;
  uint32_t first_;
  TreeOrder& tree_;
  // An entry has 16 bits for the item's rank along each axis, and above those its place in
  // `items_`.
  std::array<Buffer<uint64_t>, 3> lists_;
  Buffer<uint64_t> spare_;
};

// box_of(i) is item i's.
template <class BoxOf>
TreeOrder order_items(size_t count, uint32_t leaf_items, const BoxOf& box_of) {
  TreeOrder tree = {{static_cast<uint32_t>(count), 0}, Buffer<uint32_t>(count)};
  TreeShape& shape = tree.shape;
  while (uint64_t{leaf_items} << shape.depth < shape.items) ++shape.depth;
  Buffer<Item> items(count), dealt;
  parallel_for(count, 1 << 12, [&](size_t i) {
    items[i] = {std::bit_cast<std::array<float, 3>>(box_of(i).centre() + 0.0F),
                static_cast<uint32_t>(i)};
  });

  const size_t most = clamped<size_t>(count / (2 * thread_count()), 2048, Subtree::kMostItems);
  for (int level = 0;; ++level) {
    const bool is_last = count >> level < most;
    if (!is_last) dealt.resize(count);
    parallel_for(size_t{1} << level, 1, [&](size_t i) {
      const auto node = static_cast<uint32_t>((size_t{1} << level) + i);
      const uint32_t begin = shape.start(node, level);
      const std::span own(items.data() + begin, items.data() + shape.start(node + 1, level));
      if (is_last) return Subtree(own, begin, tree).order(node, level);
      Halver(own, shape.start(2 * node + 1, level + 1) - begin).deal_into(dealt.data() + begin);
    });
    if (is_last) return tree;
    items.swap(dealt);
  }
}

float float_below(double value) {
  // One part in 2^23 is at least a whole step.
  return static_cast<float>(value - std::abs(value) * 0x1p-23);
}

}  // namespace

Box<float> outer_box(const Box<double>& box) {
  return {{float_below(box.low.x), float_below(box.low.y), float_below(box.low.z)},
          {-float_below(-box.high.x), -float_below(-box.high.y), -float_below(-box.high.z)}};
}

TreeOrder order_boxes(std::span<const Box<float>> boxes) {
  return order_items(boxes.size(), kLeafItems, [&](size_t i) { return boxes[i]; });
}

TreeOrder order_triangles(std::span<const Vec3d> points, std::span<const Triangle> triangles,
                          uint32_t leaf_items) {
  return order_items(triangles.size(), leaf_items, [&](size_t i) {
    return outer_box(corners_in_turn(points.data(), triangles.data(), i, triangles.size()).box());
  });
}

}  // namespace sdfbake
