#include "core/os/cores.hpp"

#include <pthread.h>
#include <sched.h>

#include <array>
#include <atomic>
#include <exception>

namespace sdfbake {
namespace {

// Returns whether it was free.
bool take(int core) {
  static std::array<std::atomic<bool>, CPU_SETSIZE> taken;
  return core < 0 || core >= CPU_SETSIZE || !taken[core].exchange(true);
}

void* try_work(void* work) {
  try {
    reinterpret_cast<void (*)()>(work)();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it was optional
  }
  return nullptr;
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

void start_on_another_core(void (*work)()) {
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) != 0) return;
  CPU_CLR(sched_getcpu(), &others);
  if (CPU_COUNT(&others) == 0) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  pthread_t thread;
  pthread_create(&thread, &attributes, try_work, reinterpret_cast<void*>(work));
  pthread_attr_destroy(&attributes);
}

}  // namespace sdfbake
