#include "app/options/config_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <map>
#include <string_view>

#include "api/options/values.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

struct Line {
  std::string text;
  Place place;
};

// A comment starts at a '#' or ';' that begins the text or follows a space.
std::string_view without_comment(std::string_view text) {
  for (size_t i = 0; i < text.size(); ++i) {
    const bool starts_word = i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t';
    if (starts_word && (text[i] == '#' || text[i] == ';')) return trimmed(text.substr(0, i));
  }
  return trimmed(text);
}

std::string value_of(std::string_view text, const Place& place) {
  text = trimmed(text);
  if (text.starts_with('"') || text.starts_with('\'')) {
    const size_t end = text.find(text[0], 1);
    if (end == std::string_view::npos || !without_comment(text.substr(end + 1)).empty()) {
      throw Error(Fault::kUsage, place, "the quotes do not enclose the whole value",
                  "write name = \"value\"");
    }
    return std::string(text.substr(1, end - 1));
  }
  text = without_comment(text);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return std::string(text);
}

Setting setting_of(std::string_view line, const Place& place) {
  const size_t equals = without_comment(line).find('=');
  std::string name(without_comment(line.substr(0, equals)));
  name.erase(0, name.find_first_not_of('-'));
  std::replace(name.begin(), name.end(), '_', '-');
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos) {
    throw Error(Fault::kUsage, place, "this line is not a setting",
                "write one `name = value` a line, in UTF-8, such as `resolution = 128`");
  }
  if (equals == std::string_view::npos) return {name, "true", place};
  return {name, value_of(line.substr(equals + 1), place), place};
}

}  // namespace

std::vector<Setting> read_config(const std::string& path, const std::string& command,
                                 const std::vector<std::string>& commands) {
  std::ifstream file(path);
  std::map<std::string, std::vector<Line>> sections;
  std::vector<Line>* lines = &sections[""];
  Place place{path};
  for (std::string text; std::getline(file, text);) {
    ++place.line;
    if (text.starts_with(kUtf8Mark)) text.erase(0, kUtf8Mark.size());
    const std::string_view line = trimmed(text);
    const std::string_view bare = without_comment(line);
    if (bare.starts_with('[') && bare.ends_with(']')) {
      const std::string_view section = trimmed(bare.substr(1, bare.size() - 2));
      if (std::find(commands.begin(), commands.end(), section) == commands.end()) {
        throw Error(Fault::kUsage, place, fmt::format("there is no subcommand '{}'", section),
                    "name a section after its subcommand, such as [bake]");
      }
      lines = &sections[std::string(section)];
    } else if (!bare.empty()) {
      lines->push_back({std::string(line), place});
    }
  }
  if (!file.eof()) {
    throw Error(Fault::kUsage, {path}, "cannot read the configuration: " + errno_text(errno),
                "check the path given to --config");
  }

  const bool borrows = command == "verify" && !sections.contains(command);
  std::vector<Setting> settings;
  for (const std::string& section : {std::string(), borrows ? std::string("bake") : command}) {
    for (const Line& line : sections[section])
      settings.push_back(setting_of(line.text, line.place));
  }
  return settings;
}

}  // namespace sdfbake
