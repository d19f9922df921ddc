#include "core/mesh/box_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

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

}  // namespace
}  // namespace sdfbake
