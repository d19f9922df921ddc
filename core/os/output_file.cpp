#include "core/os/output_file.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <fstream>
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
constexpr std::string_view kDomainMark = "@";
constexpr std::string_view kNoDomain = "@unlocked";

// Where a lock cannot show that a file's owner is alive, it counts as dead once the file has not
// changed for this long. That is far more than a write takes, or than two hosts' clocks differ.
constexpr time_t kStaleSeconds = time_t{24} * 60 * 60;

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

// Stands for the processes that are sure to see each other's locks in a folder: those that share a
// kernel and a mounted file system. Other hosts may not, as under NFS's nolock or Lustre's
// localflock.
std::string lock_domain(const fs::path& folder) {
  static const std::string boot = [] {
    std::string id;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
    return id;
  }();
  struct stat status;
  if (boot.empty() || stat(folder.c_str(), &status) != 0) return std::string(kNoDomain);
  return fmt::format("{}{:016x}", kDomainMark, XXH64(boot.data(), boot.size(), status.st_dev));
}

// The name does not grow with the output's, which may be as long as a name can be. It is random,
// since hosts and containers have the same process numbers, and may start in the same instant.
fs::path hidden_name_beside(const fs::path& path, std::string_view domain) {
  uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) fail_to_write(path, errno);
  return folder_of(path) /
         fmt::format("{}{:016x}{}{}", kHiddenPrefix, random, domain, kHiddenSuffix);
}

fs::path hidden_name_beside(const fs::path& path) {
  return hidden_name_beside(path, lock_domain(folder_of(path)));
}

// It never waits, since a lock server may be down. On NFS, the file must be open for writing to
// take LOCK_EX, and for reading to take LOCK_SH.
enum class Lock { kTaken, kHeldByAnother, kUnsupported };
Lock try_lock(const File& file, int kind) {
  if (flock(file.number(), kind | LOCK_NB) == 0) return Lock::kTaken;
  return errno == EWOULDBLOCK || errno == EACCES ? Lock::kHeldByAnother : Lock::kUnsupported;
}

// Where flock is emulated with fcntl's locks, those of this process do not stand in its own way,
// and closing any descriptor of a file gives them up. So its own files are never opened twice.
bool is_our_own(std::string_view name) {
  const NamesLock lock;
  return std::ranges::any_of(hidden_names,
                             [&](const fs::path* path) { return path->native().ends_with(name); });
}

bool is_abandoned(const File& file, std::string_view name, std::string_view domain) {
  const Lock lock = try_lock(file, LOCK_SH);
  if (lock == Lock::kHeldByAnother) return false;
  // The names of release 1.0.0 have no domain.
  const bool shares_locks = name.find(kDomainMark) == std::string_view::npos ||
                            (domain != kNoDomain && name.find(domain) != std::string_view::npos);
  if (lock == Lock::kTaken && shares_locks) return true;
  struct stat status;
  return fstat(file.number(), &status) == 0 && status.st_ctime < time(nullptr) - kStaleSeconds;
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
    for (auto undo = undos_.rbegin(); undo != undos_.rend(); ++undo) {
      if (!kept_) {
        renameat2(AT_FDCWD, undo->from.c_str(), AT_FDCWD, undo->to.c_str(), undo->flags);
      } else if (undo->holds_earlier_file) {
        unlink(undo->from.c_str());
      }
    }
  }

  void withdraw(const fs::path& path) {
    const fs::path hidden = hidden_name_beside(path);
    if (std::rename(path.c_str(), hidden.c_str()) == 0) {
      undos_.push_back({hidden, path, 0, true});
    } else if (errno != ENOENT) {
      fail_to_write(path, errno);
    }
  }

  // An exchange can be undone. It is also quicker: ext4 writes a file out to the disk before it
  // lets a plain rename replace another. NFS has none, so there a second name keeps the earlier
  // file, if a later step may yet fail.
  bool replace(const fs::path& hidden, const fs::path& target, bool is_last) {
    if (renameat2(AT_FDCWD, hidden.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) {
      undos_.push_back({hidden, target, RENAME_EXCHANGE, true});
      return true;
    }
    const fs::path spare = is_last ? fs::path() : hidden_name_beside(target);
    const bool is_spared = !is_last && link(target.c_str(), spare.c_str()) == 0;
    if (std::rename(hidden.c_str(), target.c_str()) != 0) {
      const int code = errno;
      if (is_spared) unlink(spare.c_str());
      errno = code;
      return false;
    }
    undos_.push_back(is_spared ? Undo{spare, target, 0, true} : Undo{target, hidden, 0, false});
    return true;
  }

  void keep() { kept_ = true; }

 private:
  struct Undo {
    fs::path from, to;
    unsigned flags;
    bool holds_earlier_file;  // at `from`
  };

  std::vector<Undo> undos_;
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
  for (std::string domain = lock_domain(folder_of(target_));; unlink(hidden_.c_str())) {
    hidden_ = hidden_name_beside(target_, domain);
    const int number = open(hidden_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    if (number < 0) fail(errno);
    file_ = File(number);
    // Until it is locked, another process may take the new file for an abandoned one.
    const bool is_locked = try_lock(file_, LOCK_EX) == Lock::kTaken;
    if (domain == kNoDomain) break;
    if (is_locked && access(hidden_.c_str(), F_OK) == 0) break;
    if (!is_locked) domain = kNoDomain;
    file_ = File();
  }
  hidden_names.push_back(&hidden_);
}

void OutputFile::give_hidden_name() {
  const bool is_locked = try_lock(file_, LOCK_EX) == Lock::kTaken;
  hidden_ = is_locked ? hidden_name_beside(target_) : hidden_name_beside(target_, kNoDomain);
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
    // That may have given up an emulated lock.
    if (!file->hidden_.empty()) try_lock(file->file_, LOCK_EX);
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
    if (!renames.replace(file->hidden_, file->target_, file == files.back())) file->fail(errno);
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
  const fs::path place = folder.empty() ? "." : folder;
  const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(place.c_str()));
  if (listing == nullptr) return;
  const std::string domain = lock_domain(place);
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (!name.starts_with(kHiddenPrefix) || !name.ends_with(kHiddenSuffix)) continue;
    if (is_our_own(name)) continue;
    const int within = dirfd(listing.get());
    const File file(openat(within, entry->d_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (file.is_open() && is_abandoned(file, name, domain)) unlinkat(within, entry->d_name, 0);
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
