#include "core/os/cores.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <future>
#include <new>
#include <thread>

namespace sdfbake {
namespace {

cpu_set_t own_mask() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  return mask;
}

// The second call finds its own core taken, so it moves if it can.
TEST(Cores, AThreadThatMovesKeepsItsMask) {
  std::jthread([] {
    const cpu_set_t before = own_mask();
    take_core();
    take_free_core();
    const cpu_set_t after = own_mask();
    EXPECT_TRUE(CPU_EQUAL(&before, &after));
  }).join();
}

TEST(Cores, OptionalWorkKeepsOffOneCoreAndMayThrow) {
  const cpu_set_t allowed = own_mask();
  if (CPU_COUNT(&allowed) < 2) GTEST_SKIP() << "there is no other core";
  static std::promise<int> cores;
  std::future<int> count = cores.get_future();
  start_on_another_core([] { throw std::bad_alloc(); });
  start_on_another_core([] {
    const cpu_set_t mask = own_mask();
    cores.set_value_at_thread_exit(CPU_COUNT(&mask));
  });
  EXPECT_EQ(count.get(), CPU_COUNT(&allowed) - 1);
}

}  // namespace
}  // namespace sdfbake
