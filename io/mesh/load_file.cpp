#include <algorithm>
#include <cerrno>
#include <utility>

#include "core/os/file.hpp"
#include "core/support/text.hpp"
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

FileStatus status_of(const File& file) {
  const std::optional<FileStatus> status = file.status();
  if (!status) refuse_unreadable(errno);
  return *status;
}

Buffer<char> load(const File& file) {
  const FileStatus before = status_of(file);
  if (before.is_folder) refuse({}, "this is a folder, not a file", "name a mesh in it");
  if (!before.is_regular) {
    refuse({}, "this is a pipe or a device, not a file", "save the mesh to a file first");
  }
  const size_t size = before.bytes;
  mesh_io::check_memory("the file", static_cast<double>(size));

  // A run is one huge page, so that no two threads wait for the same fault.
  constexpr size_t kRunBytes = size_t{2} << 20;
  Buffer<char> bytes(size);
  ProgressCounter progress("reading", size);
  parallel_for((size + kRunBytes - 1) / kRunBytes, 1, [&](size_t run) {
    const size_t begin = run * kRunBytes;
    const size_t wanted = std::min(size - begin, kRunBytes);
    // A fault within the read would hold a lock that the threads need to start.
    bytes[begin] = 0;
    const int64_t count = file.read_at(begin, bytes.data() + begin, wanted);
    if (count < 0) refuse_unreadable(errno);
    if (std::cmp_less(count, wanted)) refuse_changed();
    progress.add(wanted);
  });
  if (status_of(file) != before) refuse_changed();
  return bytes;
}

}  // namespace

Buffer<char> load_file(const std::filesystem::path& path) {
  try {
    return load(File::for_reading(path.c_str()));
  } catch (const Error& error) {
    throw error.in_file(path.string());
  }
}

}  // namespace sdfbake
