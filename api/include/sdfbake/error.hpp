// What goes wrong, and what is only worth a warning.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

// Marks what the shared library exports.
#define SDFBAKE_API __attribute__((visibility("default")))

namespace sdfbake {

// Whose fault a failure is. The values are the command's exit codes.
enum class Fault { kUsage = 2, kInput = 3, kMachine = 4 };

// Where in a file something is. Any part may be unknown.
struct SDFBAKE_API Place {
  std::string file = {};
  uint64_t line = 0;  // from 1; 0 if unknown
  int64_t byte = -1;  // from 0, for binary files; -1 if unknown

  // "file:12", "file: byte 80", "file" or nothing.
  std::string text() const;
};

// what() is the command's message: "file:line: cause; remedy". Cause and remedy start in lower
// case and have no stop. The library throws one of the three kinds below.
class SDFBAKE_API Error : public std::runtime_error {
 public:
  Error(Fault fault, Place place, std::string cause, std::string remedy = {});

  Fault fault() const { return fault_; }
  const Place& place() const { return place_; }
  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }

  // The same error, naming `file` if it named none.
  Error in_file(const std::string& file) const;

 private:
  Fault fault_;
  Place place_;
  std::string cause_;
  std::string remedy_;
};

// An option is out of range, or options have no meaning together.
class SDFBAKE_API UsageError : public Error {
 public:
  explicit UsageError(const Error& error) : Error(error) {}
};

// A mesh or a field is broken, cannot be read, or is past a limit.
class SDFBAKE_API InputError : public Error {
 public:
  explicit InputError(const Error& error) : Error(error) {}
};

// There is no GPU, too little memory or disk, or a file cannot be written.
class SDFBAKE_API MachineError : public Error {
 public:
  explicit MachineError(const Error& error) : Error(error) {}
};

// The caller asked the work to stop. Nothing went wrong, so it is no Error.
class SDFBAKE_API Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

struct SDFBAKE_API Warning {
  std::string kind;     // stable and lower-case, such as "holes"
  std::string message;  // what was found and what to do, without the place
  Place place;          // of the first occurrence
  uint64_t count;

  // "file:line: message (12 times)", naming `file` if the place names none.
  std::string text(const std::string& file = {}) const;
};

}  // namespace sdfbake
