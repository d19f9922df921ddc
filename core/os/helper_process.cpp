#include "core/os/helper_process.hpp"

#include <unistd.h>

#include <initializer_list>
#include <tuple>

namespace sdfbake {

std::FILE* take_standard_output() {
  std::FILE* taken = fdopen(dup(STDOUT_FILENO), "wb");
  for (std::FILE* stream : {stdout, stderr}) std::ignore = std::freopen("/dev/null", "w", stream);
  return taken;
}

}  // namespace sdfbake
