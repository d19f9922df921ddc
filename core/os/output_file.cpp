#include "core/os/output_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "core/support/error.hpp"
#include "core/support/scope.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHiddenPrefix = ".sdfbake-";
constexpr std::string_view kHiddenSuffix = ".tmp";

// What a signal handler shares with the writers, under a NamesLock.
std::atomic_flag names_busy;
std::vector<const fs::path*> hidden_names;
bool discarded = false;

// A handler may take this lock, because no handler can start on the thread that holds it.
class NamesLock {
 public:
  NamesLock() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
    while (names_busy.test_and_set(std::memory_order_acquire)) poll(nullptr, 0, 1);
  }
  NamesLock(const NamesLock&) = delete;
  NamesLock& operator=(const NamesLock&) = delete;
  ~NamesLock() {
    names_busy.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t before_;
};

std::string remedy_for(int code) {
  switch (code) {
    case ENOSPC:
    case EDQUOT:
      return "free some disk space, or write elsewhere";
    case EFBIG:
      return "raise the limit on file size, or write elsewhere";
    case EACCES:
    case EPERM:
    case EROFS:
      return "choose a folder that you may write to";
    case EINTR:
      return {};
    default:
      return "choose another output path";
  }
}

[[noreturn]] void fail_to_write(const fs::path& path, int code) {
  throw Error(Fault::kMachine, {path.string()}, "cannot write: " + errno_text(code),
              remedy_for(code));
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

// The name does not grow with the output's, which may be as long as a name can be.
fs::path hidden_name_beside(const fs::path& path) {
  static std::atomic<uint32_t> count = 0;
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return folder_of(path) /
         fmt::format("{}{:x}-{:x}-{:x}{}", kHiddenPrefix, now, getpid(), count++, kHiddenSuffix);
}

fs::path follow_links(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int link = 0; link < kMaxLinks; ++link) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = folder_of(path) / target;
  }
  return path;
}

std::string proc_path(const File& file) { return fmt::format("/proc/self/fd/{}", file.number()); }

// Renames that are undone, in reverse, unless they are kept.
class Renames {
 public:
  Renames() = default;
  Renames(const Renames&) = delete;
  Renames& operator=(const Renames&) = delete;
  ~Renames() {
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      if (!kept_) {
        renameat2(AT_FDCWD, step->to.c_str(), AT_FDCWD, step->from.c_str(), step->flags);
      } else {
        unlink(step->leftover.c_str());
      }
    }
  }

  void withdraw(const fs::path& path) {
    const fs::path hidden = hidden_name_beside(path);
    if (!attempt({path, hidden, 0, hidden}) && errno != ENOENT) fail_to_write(path, errno);
  }

  // An exchange can be undone. It is also quicker: ext4 writes a file out to the disk before it
  // lets a plain rename replace another.
  bool replace(const fs::path& hidden, const fs::path& target) {
    return attempt({hidden, target, RENAME_EXCHANGE, hidden}) || attempt({hidden, target, 0, {}});
  }

  void keep() { kept_ = true; }

 private:
  struct Step {
    fs::path from, to;
    unsigned flags;
    fs::path leftover;  // where the earlier file is afterwards
  };

  bool attempt(const Step& step) {
    if (renameat2(AT_FDCWD, step.from.c_str(), AT_FDCWD, step.to.c_str(), step.flags) != 0) {
      return false;
    }
    steps_.push_back(step);
    return true;
  }

  std::vector<Step> steps_;
  bool kept_ = false;
};

}  // namespace

OutputFile::OutputFile(const fs::path& path, Naming naming)
    : path_(path), target_(follow_links(path)) {
  const fs::path folder = folder_of(target_);
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) fail(failure.value());

  struct stat earlier;
  const bool replaces = stat(target_.c_str(), &earlier) == 0;
  if (!replaces && errno != ENOENT) fail(errno);
  if (replaces && !S_ISREG(earlier.st_mode)) {
    throw Error(Fault::kMachine, {path.string()},
                S_ISDIR(earlier.st_mode) ? "cannot write: it is a folder"
                                         : "cannot write: it is a device, a pipe or a socket",
                "choose another output path");
  }
  remove_abandoned_outputs(folder);

  if (naming == Naming::kNoneIfPossible) {
    file_ = File(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  }
  // A file with no name can be given one only through /proc.
  if (!file_.is_open() || access(proc_path(file_).c_str(), F_OK) != 0) open_hidden();
  if (replaces) fchmod(file_.number(), earlier.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (hidden_.empty()) return;
  const NamesLock lock;
  unlink(hidden_.c_str());
  std::erase(hidden_names, &hidden_);
}

void OutputFile::fail(int code) const { fail_to_write(path_, code); }

void OutputFile::open_hidden() {
  const NamesLock lock;
  if (discarded) fail(EINTR);
  // Until it is locked, another process may take the new file for an abandoned one.
  do {
    hidden_ = hidden_name_beside(target_);
    const int number = open(hidden_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (number < 0) fail(errno);
    file_ = File(number);
    flock(number, LOCK_EX);
  } while (access(hidden_.c_str(), F_OK) != 0 && errno == ENOENT);
  hidden_names.push_back(&hidden_);
}

void OutputFile::give_hidden_name() {
  flock(file_.number(), LOCK_EX);
  hidden_ = hidden_name_beside(target_);
  hidden_names.push_back(&hidden_);
  if (linkat(AT_FDCWD, proc_path(file_).c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW)) {
    fail(errno);
  }
}

void OutputFile::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail(written < 0 ? errno : ENOSPC);
    bytes.remove_prefix(written);
    offset += written;
  }
}

void OutputFile::commit() {
  OutputFile* const self[] = {this};
  commit_together(self, {});
}

void OutputFile::commit_together(std::span<OutputFile* const> files,
                                 std::span<const fs::path> withdrawn) {
  // Network file systems report a full disk only when a descriptor is closed.
  for (const OutputFile* file : files) {
    const int copy = fcntl(file->file_.number(), F_DUPFD_CLOEXEC, 0);
    if (copy < 0 || close(copy) != 0) file->fail(errno);
  }

  check_cancelled();
  const NamesLock lock;
  for (OutputFile* file : files) {
    if (discarded) file->fail(EINTR);
    if (file->hidden_.empty()) file->give_hidden_name();
  }
  Renames renames;
  for (const fs::path& path : withdrawn) renames.withdraw(follow_links(path));
  for (const OutputFile* file : files) {
    if (!renames.replace(file->hidden_, file->target_)) file->fail(errno);
  }
  renames.keep();
  // Readers that lock what they open must not find the finished file locked.
  for (OutputFile* file : files) file->file_ = File();
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write_at(0, bytes);
  file.commit();
}

void remove_abandoned_outputs(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> swept;
  const std::lock_guard guard(mutex);
  if (!swept.insert(folder).second) return;

  const auto close_listing = [](DIR* listing) { closedir(listing); };
  const std::unique_ptr<DIR, decltype(close_listing)> listing(
      opendir(folder.empty() ? "." : folder.c_str()));
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(kHiddenPrefix) || !name.ends_with(kHiddenSuffix)) continue;
    const int within = dirfd(listing.get());
    const File file(openat(within, entry->d_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (file.is_open() && flock(file.number(), LOCK_SH | LOCK_NB) == 0) {
      unlinkat(within, entry->d_name, 0);
    }
  }
}

void discard_pending_outputs() noexcept {
  const int interrupted_errno = errno;
  const NamesLock lock;
  discarded = true;
  for (const fs::path* name : hidden_names) unlink(name->c_str());
  errno = interrupted_errno;
}

}  // namespace sdfbake
