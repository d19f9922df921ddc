#include "core/mesh/box_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "core/mesh/wide_box_tree.hpp"
#include "tests/scopes.hpp"

namespace sdfbake {
namespace {

// Enough for the top of the tree to be split on all threads, with many ties and both zeros.
TEST(BoxTree, HalvesItsItemsAlikeOnAnyThreads) {
  std::mt19937 random(1);
  std::vector<Box<float>> boxes(70'001);
  for (Box<float>& box : boxes) {
    const auto step = [&](int reach) {
      return static_cast<float>(static_cast<int>(random() % (2 * reach + 1)) - reach);
    };
    box.low = box.high = {step(50) * (random() % 2 == 0 ? 1.0F : -1.0F), step(9), step(2)};
  }
  const BoxTree tree(boxes);
  const auto key_of = [&](uint32_t item) { return std::pair(boxes[item].low.x, item); };
  const auto order = std::span(tree.order);
  EXPECT_LT(key_of(std::ranges::max(order.first(35'000), {}, key_of)),
            key_of(std::ranges::min(order.subspan(35'000), {}, key_of)));

  const WithThreads one(1);
  EXPECT_TRUE(BoxTree(boxes).order == tree.order);
}

// The rule, as plainly as it can be put.
void halve(const std::vector<Box<float>>& boxes, TreeShape shape, uint32_t node, int level,
           std::vector<uint32_t>& order) {
  const std::span own(order.data() + shape.start(node, level),
                      order.data() + shape.start(node + 1, level));
  if (level == shape.depth) return std::sort(own.begin(), own.end());
  Box<float> spread = Box<float>::none();
  for (const uint32_t item : own) spread = spread.with(boxes[item].centre());
  const Vec3f size = spread.high - spread.low;
  const int axis = size.x == largest(size) ? 0 : (size.y == largest(size) ? 1 : 2);
  std::ranges::sort(own, {},
                    [&](uint32_t item) { return std::pair(boxes[item].centre()[axis], item); });
  halve(boxes, shape, 2 * node, level + 1, order);
  halve(boxes, shape, 2 * node + 1, level + 1, order);
}

TEST(BoxTree, OrdersItsItemsByTheRuleAtEverySize) {
  std::mt19937 random(2);
  for (const size_t count : {0, 1, 4, 5, 9, 127, 128, 2047, 2048, 9000, 40'000}) {
    for (const int steps : {1, 7, 1 << 20}) {
      std::vector<Box<float>> boxes(count);
      const auto step = [&] { return static_cast<float>(random() % steps) - 3; };
      for (Box<float>& box : boxes) box.low = box.high = {step(), step(), step()};
      const BoxTree tree(boxes);
      std::vector<uint32_t> order(count);
      std::iota(order.begin(), order.end(), 0);
      halve(boxes, tree.shape, 1, 0, order);
      EXPECT_TRUE(std::ranges::equal(tree.order, order)) << count << " items, " << steps;
    }
  }
}

// Stored hashes rest on the order in which bodies are found.
TEST(WideBoxTree, FindsWhatABoxTreeDoesInItsOrder) {
  std::mt19937 random(1);
  const auto point = [&](uint32_t reach) {
    const auto step = [&] { return static_cast<float>(random() % reach); };
    return Vec3f{step(), step(), step()};
  };
  const auto some_box = [&] {
    const Vec3f low = point(40) + 4000;
    return Box<float>{low, low + point(12)};
  };
  size_t left_out = 0;
  for (const size_t count : {0, 1, 4, 5, 8, 9, 17, 64, 65, 130, 513, 5000}) {
    std::vector<Box<float>> boxes(count);
    std::ranges::generate(boxes, some_box);
    const BoxTree narrow(boxes);
    const WideBoxTree wide(boxes);
    for (int trial = 0; trial < 100; ++trial) {
      const Box<float> box = some_box();
      std::vector<uint32_t> wanted, found, in_plane;
      narrow.find_touching(box, [&](uint32_t i) { wanted.push_back(i); });
      const size_t most = trial % 2 == 0 ? 3 : SIZE_MAX;
      const bool stopped = wide.any_touching(box, [&](uint32_t i) {
        found.push_back(i);
        return found.size() == most;
      });
      EXPECT_EQ(stopped, wanted.size() >= most);
      EXPECT_TRUE(std::ranges::equal(found, std::span(wanted).first(lesser(wanted.size(), most))));

      // Whole numbers, so that many boxes just touch the plane.
      const Vec3d place = box.low.as<double>(), up = point(3).as<double>() - Vec3d{1, 1, 0.5};
      wide.find_in_plane(box, place, up * (1 / length(up)),
                         [&](uint32_t i) { in_plane.push_back(i); });
      left_out += std::erase_if(wanted, [&](uint32_t i) {
        const Box<double> other = boxes[i].as<double>();
        return std::abs(dot(other.centre() - place, up)) >
               dot(other.high - other.low, greater(up, up * -1.0)) / 2;
      });
      EXPECT_EQ(in_plane, wanted);
    }
  }
  EXPECT_GT(left_out, 1000);
}

}  // namespace
}  // namespace sdfbake
