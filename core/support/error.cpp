#include "core/support/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sdfbake {
namespace {

std::string at(const Place& place, const std::string& text) {
  const std::string where = place.text();
  return where.empty() ? text : where + ": " + text;
}

Place named(Place place, const std::string& file) {
  if (place.file.empty()) place.file = file;
  return place;
}

}  // namespace

std::string Place::text() const {
  if (line > 0) return fmt::format("{}:{}", file, line);
  if (byte >= 0) return fmt::format("{}: byte {}", file, byte);
  return file;
}

Error::Error(Fault fault, Place place, std::string cause, std::string remedy)
    : std::runtime_error(at(place, remedy.empty() ? cause : cause + "; " + remedy)),
      fault_(fault),
      place_(std::move(place)),
      cause_(std::move(cause)),
      remedy_(std::move(remedy)) {}

Error Error::in_file(const std::string& file) const {
  return {fault_, named(place_, file), cause_, remedy_};
}

std::string Warning::text(const std::string& file) const {
  return at(named(place, file), count > 1 ? fmt::format("{} ({} times)", message, count) : message);
}

void Warnings::add(std::string kind, std::string message, Place place, uint64_t count) {
  for (Warning& known : warnings_) {
    if (known.kind == kind) {
      known.count += count;
      return;
    }
  }
  warnings_.push_back({std::move(kind), std::move(message), std::move(place), count});
}

void Warnings::add(const Warnings& later) {
  for (const Warning& warning : later.all()) {
    add(warning.kind, warning.message, warning.place, warning.count);
  }
}

bool Warnings::has(const std::string& kind) const {
  return std::any_of(warnings_.begin(), warnings_.end(),
                     [&](const Warning& warning) { return warning.kind == kind; });
}

void Warnings::refuse_any() const {
  if (warnings_.empty()) return;
  const Warning& first = warnings_.front();
  throw Error(Fault::kInput, first.place, first.message, "--strict makes this an error");
}

std::vector<std::string> Warnings::texts(const std::string& file) const {
  std::vector<std::string> lines;
  lines.reserve(warnings_.size());
  for (const Warning& warning : warnings_) lines.push_back(warning.text(file));
  return lines;
}

}  // namespace sdfbake
