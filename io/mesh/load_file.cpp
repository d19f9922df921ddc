#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "core/support/text.hpp"
#include "io/file/descriptor.hpp"
#include "io/mesh/input.hpp"
#include "io/mesh/read_mesh.hpp"

namespace sdfbake {
namespace {

using mesh_io::refuse;

[[noreturn]] void refuse_unreadable(int error) {
  const bool missing = error == ENOENT || error == ENOTDIR;
  refuse({}, "cannot read the file: " + errno_text(error),
         missing ? "check the path" : "check its permissions and the disk that it is on");
}

[[noreturn]] void refuse_changed() {
  refuse({}, "the file changed while it was being read", "try again once it has been written");
}

class OpenFile {
 public:
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  explicit OpenFile(const std::filesystem::path& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    if (!file_.is_open()) refuse_unreadable(errno);
  }

  struct stat status() const {
    struct stat result{};
    if (fstat(file_.number(), &result) != 0) refuse_unreadable(errno);
    return result;
  }

  void read(char* file_bytes, size_t begin, size_t end) const {
    while (begin < end) {
      const ssize_t count =
          pread(file_.number(), file_bytes + begin, end - begin, static_cast<off_t>(begin));
      if (count == 0) refuse_changed();
      if (count < 0 && errno != EINTR) refuse_unreadable(errno);
      if (count > 0) begin += count;
    }
  }

 private:
  Descriptor file_;
};

Buffer<char> load(const OpenFile& file, uint64_t max_memory_bytes) {
  const struct stat before = file.status();
  if (S_ISDIR(before.st_mode)) refuse({}, "this is a folder, not a file", "name a mesh in it");
  if (!S_ISREG(before.st_mode)) {
    refuse({}, "this is a pipe or a device, not a file", "save the mesh to a file first");
  }
  const auto size = static_cast<size_t>(before.st_size);
  mesh_io::check_memory("the file", static_cast<double>(size), max_memory_bytes);

  // A run is one huge page, so that no two threads wait for the same fault.
  constexpr size_t kRunBytes = size_t{2} << 20;
  Buffer<char> bytes(size);
  parallel_for((size + kRunBytes - 1) / kRunBytes, 1, [&](size_t run) {
    file.read(bytes.data(), run * kRunBytes, std::min(size, (run + 1) * kRunBytes));
  });
  const struct stat after = file.status();
  if (after.st_size != before.st_size || after.st_mtim.tv_sec != before.st_mtim.tv_sec ||
      after.st_mtim.tv_nsec != before.st_mtim.tv_nsec) {
    refuse_changed();
  }
  return bytes;
}

}  // namespace

Buffer<char> load_file(const std::filesystem::path& path, uint64_t max_memory_bytes) {
  try {
    return load(OpenFile(path), max_memory_bytes);
  } catch (const Error& error) {
    throw error.in_file(path.string());
  }
}

}  // namespace sdfbake
