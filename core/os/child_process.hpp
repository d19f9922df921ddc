// Finds and runs the helper programs that are installed with sdfbake.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/os/file.hpp"

namespace sdfbake {

// Looks in `folders`, which are relative to the library or the program that this code is part of.
std::optional<std::filesystem::path> find_own_program(const char* name,
                                                      std::initializer_list<const char*> folders);

// A running program, and the pipe from its standard output. It ends with this object.
class ChildProcess {
 public:
  // The first word is the program's path. Throws std::system_error if it cannot start.
  ChildProcess(std::vector<std::string> words, size_t pipe_bytes);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  // Waits for output, checking for a stop meanwhile. Returns how much came; 0 at its end.
  size_t read_some(std::span<char> into);

 private:
  File pipe_;
  int id_ = 0;
};

}  // namespace sdfbake
