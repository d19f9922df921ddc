#include "core/os/helper_process.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <tuple>

namespace sdfbake {

std::FILE* take_standard_output() {
  std::FILE* taken = fdopen(dup(STDOUT_FILENO), "wb");
  for (std::FILE* stream : {stdout, stderr}) std::ignore = std::freopen("/dev/null", "w", stream);
  return taken;
}

OwnMemory own_memory() {
  std::array<uint64_t, 6> pages = {};
  std::ifstream file("/proc/self/statm");
  for (uint64_t& count : pages) file >> count;
  const auto page_bytes = static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
  return {pages[1] * page_bytes, pages[5] * page_bytes};
}

void limit_own_process(uint64_t data_bytes, uint64_t cpu_seconds) {
  const auto lower = [](auto resource, rlim_t most) {
    rlimit limit = {};
    getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    setrlimit(resource, &limit);
  };
  lower(RLIMIT_DATA, data_bytes);
  lower(RLIMIT_CPU, cpu_seconds);
  lower(RLIMIT_CORE, 0);
}

}  // namespace sdfbake
