// What a subcommand is. Each has a file of its own and a row in main.cpp's table.
#pragma once

#include <memory>

#include "app/options/parser.hpp"
#include "core/support/error.hpp"

namespace sdfbake {

// In order of gravity: a run over several inputs exits with std::max of theirs.
enum class Exit {
  kSuccess = 0,
  kDifferent = 1,
  kUsage = static_cast<int>(Fault::kUsage),
  kInput = static_cast<int>(Fault::kInput),
  kMachine = static_cast<int>(Fault::kMachine),
};

inline Exit exit_of(const Error& error) { return static_cast<Exit>(error.fault()); }

// The options that every subcommand has. Its threads and memory are the current scope's, and -q
// and -v have taken effect already.
struct Common {
  bool json = false;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Parser& parser) = 0;
  // Whatever this throws is reported, and picks the exit code.
  virtual Exit run(const Common& common) = 0;
};

}  // namespace sdfbake
