// What goes wrong, and what is only worth a warning.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace sdfbake {

// Whose fault a failure is. The values are the program's exit codes.
enum class Fault { kUsage = 2, kInput = 3, kMachine = 4 };

// Where in a file something is. Any part may be unknown.
struct Place {
  std::string file = {};
  uint64_t line = 0;  // from 1; 0 if unknown
  int64_t byte = -1;  // from 0, for binary files; -1 if unknown

  // "file:12", "file: byte 80", "file" or nothing.
  std::string text() const;
};

// what() reads "file:line: cause; remedy". Cause and remedy start in lower case and have no stop.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, Place place, std::string cause, std::string remedy = {});

  Fault fault() const { return fault_; }
  const Place& place() const { return place_; }
  const std::string& cause() const { return cause_; }
  const std::string& remedy() const { return remedy_; }

  // The same error, naming `file` if it named none: most of core does not know its input's name.
  Error in_file(const std::string& file) const;

 private:
  Fault fault_;
  Place place_;
  std::string cause_;
  std::string remedy_;
};

struct Warning {
  std::string kind;     // stable and lower-case, such as "holes"
  std::string message;  // what was found and what to do, without the place
  Place place;          // of the first occurrence
  uint64_t count;

  // "file:line: message (12 times)", naming `file` if the place names none.
  std::string text(const std::string& file = {}) const;
};

// Warnings counted by kind, in order of first occurrence. Not for use by several threads.
class Warnings {
 public:
  void add(std::string kind, std::string message, Place place = {}, uint64_t count = 1);
  void add(const Warnings& later);

  const std::vector<Warning>& all() const { return warnings_; }
  bool has(const std::string& kind) const;
  // For --strict: throws the first, if there is one, as an input Error.
  void refuse_any() const;
  // Warning::text of each.
  std::vector<std::string> texts(const std::string& file = {}) const;

 private:
  std::vector<Warning> warnings_;
};

}  // namespace sdfbake
