#include "core/os/process.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "core/os/output_file.hpp"

namespace sdfbake {
namespace {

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
}

void set_default_environment(const char* name, const char* value) { setenv(name, value, 0); }

std::optional<size_t> terminal_columns() {
  if (isatty(STDERR_FILENO) != 1) return {};
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace sdfbake
