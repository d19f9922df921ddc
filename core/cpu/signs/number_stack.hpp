// A stack of numbers whose top can be written without a check for each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry/vector.hpp"

namespace sdfbake {

class NumberStack {
 public:
  SDFBAKE_SHARED size_t size() const { return size_; }
  SDFBAKE_SHARED bool empty() const { return size_ == 0; }
  SDFBAKE_SHARED void clear() { size_ = 0; }
  SDFBAKE_SHARED void push(uint32_t number) {
    *room_for(1) = number;
    ++size_;
  }
  // Up to so many. They last until the next are written.
  SDFBAKE_SHARED std::span<const uint32_t> pop(size_t most) {
    const size_t count = lesser(size_, most);
    return {numbers_.data() + (size_ -= count), count};
  }

  SDFBAKE_SHARED uint32_t* room_for(size_t count) {
    if (numbers_.size() < size_ + count) numbers_.resize(2 * (size_ + count));
    return numbers_.data() + size_;
  }
  SDFBAKE_SHARED void end_at(const uint32_t* end) { size_ = end - numbers_.data(); }

 private:
  std::vector<uint32_t> numbers_;
  size_t size_ = 0;
};

}  // namespace sdfbake
