// Files that appear whole or not at all. Every failure is a machine Error that names the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/os/file.hpp"

namespace sdfbake {

// A file in the making. Until it is committed, whatever is at its path stays as it is.
class OutputFile {
 public:
  // A file with no name vanishes however the process ends. Where the file system has no such
  // thing (NFS, for one), the file gets a hidden name, and a lock that shows its owner is alive.
  enum class Naming { kNoneIfPossible, kHidden };

  // Creates the folders. A symbolic link at `path` stays, and its target is replaced.
  explicit OutputFile(const std::filesystem::path& path, Naming naming = Naming::kNoneIfPossible);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Several threads may write at once.
  void write_at(uint64_t offset, std::string_view bytes) const;
  const File& file() const { return file_; }

  void commit();

  // Commits the files in order, or none of them. The `withdrawn` paths are removed first: name a
  // sidecar there and commit it last, and it never stands beside a file that it does not describe.
  static void commit_together(std::span<OutputFile* const> files,
                              std::span<const std::filesystem::path> withdrawn);

 private:
  void open_hidden();
  void give_hidden_name();
  [[noreturn]] void fail(int code) const;

  std::filesystem::path path_;    // as the user spelt it
  std::filesystem::path target_;  // with links followed
  std::filesystem::path hidden_;  // empty while the file has no name
  File file_;
};

// Writes a small file in one go.
void write_whole_file(const std::filesystem::path& path, std::string_view bytes);

// Removes the hidden files that killed runs left in a folder: this host's at once, and after a day
// those of other hosts or without a lock. It looks once in a process's life, and every OutputFile
// calls it for its own folder.
void remove_abandoned_outputs(const std::filesystem::path& folder);

// For a signal handler that is about to end the process: lets a commit under way finish, removes
// the files in the making, and makes every later commit fail. Async-signal-safe.
void discard_pending_outputs() noexcept;

}  // namespace sdfbake
