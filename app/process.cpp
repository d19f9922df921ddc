#include "app/process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "app/machine.hpp"
#include "core/support/parallel.hpp"
#include "cuda/cuda_backend.hpp"
#include "io/file/output_file.hpp"

namespace sdfbake {
namespace {

// The address space that a thread takes: its stack, and that of the batch worker beside it.
constexpr uint64_t kThreadBytes = uint64_t{16} << 20;

// Otherwise the first file opened would become stdout or stderr, and have messages printed into it.
void occupy_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) == -1) open("/dev/null", O_RDONLY);
  }
}

// The process still dies of the signal, so that a shell loop around it stops too.
void on_interrupt(int signal) {
  discard_pending_outputs();
  std::raise(signal);
  _exit(128 + signal);  // a container's first process cannot be ended by its own signal
}

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = on_interrupt;
    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

void prepare_process() {
  occupy_standard_streams();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  catch_interrupts();
  configure_cuda();
}

uint64_t apply_limits(const Limits& limits) {
  if (limits.threads) limit_threads(*limits.threads);
  uint64_t address_space = free_address_space_bytes();
  if (address_space != UINT64_MAX) {
    // glibc would reserve 64 MB for each thread's heap, and `ulimit -v` counts what is reserved.
    mallopt(M_ARENA_MAX, 1);
    const uint64_t affordable = std::max<uint64_t>(address_space / 4 / kThreadBytes, 1);
    const uint64_t threads = std::min<uint64_t>(thread_count(), affordable);
    limit_threads(static_cast<int>(threads));
    address_space -= std::min(address_space / 4, threads * kThreadBytes);
  }
  return std::min(address_space, limits.memory_bytes ? *limits.memory_bytes : free_memory_bytes());
}

void exit_quickly(int exit_code) {
  if (SDFBAKE_SKIP_CLEANUP) std::_Exit(exit_code);
}

}  // namespace sdfbake
