#include "core/os/cores.hpp"

#include <gtest/gtest.h>
#include <sched.h>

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

}  // namespace
}  // namespace sdfbake
