#include "core/field/half.hpp"

#include "tests/fields.hpp"

namespace sdfbake {
namespace {

TEST(Half, HasTheStandardsValues) {
  EXPECT_EQ(from_half(0x0001), 0x1p-24F);
  EXPECT_EQ(from_half(0x3c00), 1);
  EXPECT_EQ(from_half(0xc001), -2 - 0x1p-9F);
  EXPECT_EQ(from_half(0x7bff), 65504);
  EXPECT_EQ(from_half(to_half(1e9)), INFINITY);
  EXPECT_TRUE(std::isnan(from_half(to_half(NAN))));
}

TEST(Half, RoundsToNearestAndTiesToEven) {
  for (uint16_t half = 0; half < 0x7bff; ++half) {
    const float middle = (from_half(half) + from_half(half + 1)) / 2;
    ASSERT_EQ(to_half(from_half(half)), half);
    ASSERT_EQ(to_half(std::nextafter(middle, 0.0F)), half);
    ASSERT_EQ(to_half(middle), half + half % 2);
    ASSERT_EQ(to_half(-std::nextafter(middle, INFINITY)), 0x8000 + half + 1);
  }
}

TEST(Half, RoundsLimitsUp) {
  SparseField field = balls(small_layout({1, 3}));
  round_to_half(field);
  EXPECT_EQ(field.inside_limit, 1311 * 0x1p-17F);   // 0.01 is 1310.72 of these
  EXPECT_EQ(field.outside_limit, 1967 * 0x1p-16F);  // and 0.03 is 1966.08
}

// One block is all but at the inside limit, one brick at the outside limit, and one near zero.
TEST(Half, LeavesAFieldInTheFormThatABuilderGives) {
  FieldLayout layout = layout_for({{0, 0, 0}, {143, 127, 127}}, 1);
  layout.has_faces = true;
  const auto exact = [](Index3 index) {
    if (index.x < 128) return index.y == 0 ? -2.9999F : -3;
    if (index.x < 136) return index.y < 8 ? 2.9999F : 3;
    return index.y == 0 ? 2.9999F : (index.y == 1 ? -1e-9F : 0.1F * static_cast<float>(index.z));
  };
  const auto face = [](Index3 index) { return static_cast<int32_t>(index.y + index.z); };
  SparseField field =
      sampled(layout, [&](Index3 index) { return TestSample{exact(index), face(index)}; });
  round_to_half(field);
  const SparseField expected = sampled(layout, [&](Index3 index) {
    return TestSample{from_half(to_half(exact(index))), face(index)};
  });
  EXPECT_EQ(field.solid_blocks.size(), 1U);
  EXPECT_EQ(hash_of(field), hash_of(expected));
}

}  // namespace
}  // namespace sdfbake
