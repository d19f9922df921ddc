#include "io/field/sparse/vdb_values.hpp"

#include <array>
#include <utility>

#include "core/field/half.hpp"
#include "io/field/sparse/unpack.hpp"

namespace sdfbake {
namespace {

float narrowed(double value) { return static_cast<float>(value); }

// Calls fill(stored), and converts what it put there.
template <class Stored, class Fill>
void get_converted(std::span<float> values, float (*convert)(Stored), Fill fill) {
  std::array<Stored, kBrickSamples> of_leaf;
  Buffer<Stored> of_node(values.size() > of_leaf.size() ? values.size() : 0);
  Stored* stored = of_node.empty() ? of_leaf.data() : of_node.data();
  fill(stored);
  std::transform(stored, stored + values.size(), values.begin(), convert);
}

}  // namespace

std::optional<Element> element_of(const VdbGrid& grid) {
  if (grid.value_type == "float") return Element::kFloat32;
  if (grid.value_type == "half") return Element::kFloat16;
  if (grid.value_type == "double") return Element::kFloat64;
  if (grid.value_type == "int32") return Element::kInt32;
  return {};
}

template <class T>
VdbValues<T>::VdbValues(const VdbGrid& grid, Element element)
    : compression_(grid.compression),
      element_(element),
      listed_element_(grid.saved_as_half && element != Element::kInt32 ? Element::kFloat16
                                                                       : element) {}

template <class T>
T VdbValues<T>::get_one(BufferedCursor& cursor) const {
  if constexpr (std::is_same_v<T, float>) {
    if (element_ == Element::kFloat16) return from_half(cursor.get<uint16_t>());
    if (element_ == Element::kFloat64) return narrowed(cursor.get<double>());
  }
  return cursor.get<T>();
}

template <class T>
auto VdbValues<T>::get_list_size(BufferedCursor& cursor, size_t count) const -> StoredList {
  const uint64_t plain_bytes = count * bytes_of(listed_element_);
  // Where OpenVDB rounds to float16 as it saves, it leaves an empty list out altogether.
  const bool is_left_out = count == 0 && listed_element_ != element_;
  if ((compression_ & (kVdbZip | kVdbBlosc)) == 0 || is_left_out) return {plain_bytes, false};
  // A negative size marks values that are not compressed.
  const auto size = cursor.get<int64_t>();
  if (size == -static_cast<int64_t>(plain_bytes)) return {plain_bytes, false};
  constexpr uint64_t kMostOverhead = 1024;
  if (size <= 0 || std::cmp_greater(size, 2 * plain_bytes + kMostOverhead)) {
    fail_damaged_vdb(cursor.file(), "a node's values do not fit its mask");
  }
  return {static_cast<uint64_t>(size), true};
}

template <class T>
void VdbValues<T>::skip_list(BufferedCursor& cursor, int count) const {
  cursor.skip(get_list_size(cursor, count).bytes);
}

template <class T>
void VdbValues<T>::get_bytes(BufferedCursor& cursor, size_t count, void* into) const {
  const StoredList list = get_list_size(cursor, count);
  const std::string_view stored = cursor.take(list.bytes);
  if (count == 0) return;
  const auto unpack = (compression_ & kVdbBlosc) != 0 ? unpack_blosc : unpack_zip;
  const size_t bytes = count * bytes_of(listed_element_);
  if (!list.is_packed) {
    std::memcpy(into, stored.data(), stored.size());
  } else if (unpack(stored, {static_cast<char*>(into), bytes}) != bytes) {
    fail_damaged_vdb(cursor.file(), "a node's values cannot be decompressed");
  }
}

template <class T>
void VdbValues<T>::get_list(BufferedCursor& cursor, std::span<T> values) const {
  const auto fill = [&](void* into) { get_bytes(cursor, values.size(), into); };
  if constexpr (std::is_same_v<T, float>) {
    if (listed_element_ == Element::kFloat16) return get_converted(values, from_half, fill);
    if (listed_element_ == Element::kFloat64) return get_converted(values, narrowed, fill);
  }
  fill(values.data());
}

template class VdbValues<float>;
template class VdbValues<int32_t>;

}  // namespace sdfbake
