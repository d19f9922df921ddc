// Collects warnings. Error and Warning themselves are public; code here throws a plain Error, and
// the library's entry points give it the type of its fault.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sdfbake/error.hpp"

namespace sdfbake {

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
