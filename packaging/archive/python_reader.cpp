// The archive's helper for FBX and USD. It starts the archive's own Python, which a script's first
// line could not name, since the archive may be unpacked anywhere.
#include <unistd.h>

#include <cstdio>
#include <filesystem>

int main(int count, char** arguments) {
  const std::filesystem::path folder = std::filesystem::path(arguments[0]).parent_path();
  const std::filesystem::path python = folder / "python/bin/python3";
  const std::filesystem::path script = folder / "sdfbake-python-reader.py";
  execl(python.c_str(), python.c_str(), "-ISB", script.c_str(), count > 1 ? arguments[1] : nullptr,
        nullptr);
  std::perror(python.c_str());
  return 127;
}
