// A vector for large arrays that are filled in parallel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

namespace sdfbake {

// Under a smaller memory limit, no pages are kept spare, and arrays are not rounded up to whole
// huge pages: that would waste too much of it.
constexpr uint64_t kAmpleBytes = uint64_t{1} << 30;

// Large requests are mapped on huge pages: taking a fault for every 4 KB costs more than most
// stages' own work. All are charged to the current scope's MemoryBudget. Throws std::bad_alloc.
void* allocate_pages(size_t bytes);
void free_pages(void* memory, size_t bytes) noexcept;

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class U>
  PageAllocator(const PageAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) noexcept {
    free_pages(static_cast<void*>(memory), count * sizeof(T));
  }

  template <class U>
  void construct(U* at) {
    ::new (static_cast<void*>(at)) U;
  }
  template <class U, class... Arguments>
  void construct(U* at, Arguments&&... arguments) {
    ::new (static_cast<void*>(at)) U(std::forward<Arguments>(arguments)...);
  }
  bool operator==(const PageAllocator&) const = default;
};

// Buffer<T>(n) and resize(n) leave plain values uninitialised.
template <class T>
using Buffer = std::vector<T, PageAllocator<T>>;

// Arrays that are freed together. The small ones share huge pages.
class PagePool {
 public:
  void* allocate(size_t bytes);

 private:
  std::vector<Buffer<char>> arrays_;
  char* spare_ = nullptr;
  size_t spare_bytes_ = 0;
};

}  // namespace sdfbake
