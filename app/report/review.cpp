#include "app/report/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/support/text.hpp"

namespace sdfbake {
namespace {

constexpr size_t kNamesShown = 4;

struct Trouble {
  const char* kind;  // of the warning
  const char* words;
};

// The warnings after which a field may be wrong. The others tell of something that was mended.
constexpr auto kTroubles = std::to_array<Trouble>({
    {"holes", "open"},
    {"overlap", "overlapping parts"},
    {"no-inside", "no inside"},
    {"unorientable", "one-sided surface"},
    {"lost-surface", "surface lost"},
    {"dropped-surface", "surface dropped"},
    {"jump", "field jumps"},
});

// A warning knows the options in use, so its own advice is the one to pass on: the first option
// after its last semicolon.
std::string advice_in(const std::string& message) {
  const size_t remedy = message.rfind(';');
  const size_t start = message.find("--", remedy == std::string::npos ? 0 : remedy);
  if (start == std::string::npos) return {};
  const size_t end = message.find_first_not_of("-abcdefghijklmnopqrstuvwxyz", start);
  return fmt::format(" (see {})", message.substr(start, end - start));
}

}  // namespace

void Review::add(const std::string& name, const Report& report) {
  if (report.error) {
    ++meshes_;
    return add_to("failed", name);
  }
  bool needs_look = false;
  for (const Warning& warning : report.notes.warnings.all()) {
    const auto* trouble = std::ranges::find(kTroubles, warning.kind, &Trouble::kind);
    if (trouble == kTroubles.end()) continue;
    add_to(trouble->words + advice_in(warning.message), name);
    needs_look = has_warnings_ = true;
  }
  meshes_ += needs_look ? 1 : 0;
}

void Review::add_to(const std::string& trouble, const std::string& name) {
  auto group = std::ranges::find(groups_, trouble, &Group::trouble);
  if (group == groups_.end()) group = groups_.insert(group, {trouble, {}, 0});
  if (++group->count <= kNamesShown) group->first_names.push_back(name);
}

std::vector<std::string> Review::lines() const {
  if (meshes_ == 0) return {};
  std::vector<std::string> lines = {counted(meshes_, "mesh needs", "meshes need") + " a look:"};
  for (const auto& [trouble, names, count] : groups_) {
    const size_t more = count - names.size();
    lines.push_back(fmt::format("  {}: {}{}", trouble, fmt::join(names, ", "),
                                more > 0 ? fmt::format(" and {} more", more) : ""));
  }
  return lines;
}

}  // namespace sdfbake
