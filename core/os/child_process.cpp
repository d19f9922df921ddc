#include "core/os/child_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "core/support/scope.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

// Empty if this code is part of the program itself.
fs::path own_library() {
  Dl_info symbol = {};
  link_map* object = nullptr;
  const int found = dladdr1(reinterpret_cast<void*>(&own_library), &symbol,
                            reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  std::error_code failure;
  return found != 0 && *object->l_name != '\0' ? fs::canonical(object->l_name, failure) : "";
}

// Taken as the library loads: its path may be relative to a working folder that changes later.
const fs::path kOwnLibrary = own_library();

std::vector<fs::path> own_paths() {
  if (!kOwnLibrary.empty()) return {kOwnLibrary};
  std::error_code failure;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel hands it over
  const char* invoked = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  // The first is missing without /proc, and is the loader if that was run by hand.
  return {fs::read_symlink("/proc/self/exe", failure), fs::weakly_canonical(invoked, failure)};
}

}  // namespace

std::optional<fs::path> find_own_program(const char* name,
                                         std::initializer_list<const char*> folders) {
  for (const fs::path& self : own_paths()) {
    for (const char* folder : folders) {
      fs::path program = self.parent_path() / folder / name;
      if (!self.empty() && access(program.c_str(), X_OK) == 0) return program;
    }
  }
  return {};
}

ChildProcess::ChildProcess(std::vector<std::string> words, size_t pipe_bytes) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  pipe_ = File(ends[0]);
  const File their_end(ends[1]);
  fcntl(ends[0], F_SETPIPE_SZ, static_cast<int>(pipe_bytes));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int code = posix_spawn(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) throw std::system_error(code, std::generic_category());
}

ChildProcess::~ChildProcess() {
  // A caller that reaps its children itself may have let the number go to another process.
  if (waitpid(id_, nullptr, WNOHANG) != 0) return;
  kill(id_, SIGKILL);
  while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

size_t ChildProcess::read_some(std::span<char> into) {
  constexpr int kPatienceMs = 50;
  while (true) {
    check_cancelled();
    pollfd waiting = {pipe_.number(), POLLIN, 0};
    if (poll(&waiting, 1, kPatienceMs) <= 0) continue;
    const ssize_t count = read(pipe_.number(), into.data(), into.size());
    if (count >= 0 || errno != EINTR) return count > 0 ? count : 0;
  }
}

}  // namespace sdfbake
