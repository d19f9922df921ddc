#include "core/os/cores.hpp"

#include <sched.h>

#include <array>
#include <atomic>

namespace sdfbake {
namespace {

// Returns whether it was free.
bool take(int core) {
  static std::array<std::atomic<bool>, CPU_SETSIZE> taken;
  return core < 0 || core >= CPU_SETSIZE || !taken[core].exchange(true);
}

}  // namespace

void take_core() { take(sched_getcpu()); }

void take_free_core() {
  const int current = sched_getcpu();
  cpu_set_t allowed;
  if (take(current) || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  for (int step = 1; step < CPU_SETSIZE; ++step) {
    const int core = (current + step) % CPU_SETSIZE;
    if (!CPU_ISSET(core, &allowed) || !take(core)) continue;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    sched_setaffinity(0, sizeof only, &only);
    sched_setaffinity(0, sizeof allowed, &allowed);
    return;
  }
}

}  // namespace sdfbake
