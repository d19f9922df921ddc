// The options of bake and verify: the library's, and those that only a command line has.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "api/options/recipe.hpp"
#include "app/batch/items.hpp"
#include "app/options/parser.hpp"

namespace sdfbake {

struct BakeSettings {
  std::vector<std::string> inputs;
  Destination destination;
  Picking picking;
  Shard shard;
  Recipe recipe;
  Storage storage;
  ContextOptions backend;  // without the threads and the memory, which every subcommand has
  bool skip_unchanged = false;
};

// --include, --exclude and --reference-root, under a heading of their own.
void declare_picking(Parser& parser, Picking& picking);
// --skip-unchanged, --shard and --shard-by.
void declare_sharing(Parser& parser, bool& skip_unchanged, Shard& shard);
// The table's options under the current heading, for a command that stores no field. `adapt` may
// change its copy of a row, and returns whether the option has a meaning there.
void declare_bake_rows(Parser& parser, BakeOptions& options, const std::string& heading,
                       const std::function<bool(OptionRow<BakeOptions>&)>& adapt);

// Which of `formats` the extension of --output or else --format picks; the first by default.
// Throws a usage Error.
std::string pick_format(const std::string& output, const std::optional<std::string>& given,
                        const std::vector<std::string>& formats);

// Gathers the options as the parser meets them, and then resolves those that depend on each other.
class BakeArguments {
 public:
  void declare(Parser& parser);
  // Throws a usage Error, or an input Error if the field of --like cannot be read.
  BakeSettings settings() const;
  // For a command that writes nothing. With no format named, any format's options will do.
  BakeSettings settings_without_output() const;

 private:
  Destination destination() const;

  BakeSettings given_;
  BakeOptions bake_;
  WriteOptions write_;
  std::string output_;
  std::optional<FieldFormat> format_;
};

}  // namespace sdfbake
