// The options of bake and verify: the library's, and those that only a command line has.
#pragma once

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
  Shard shard;
  Recipe recipe;
  Storage storage;
  ContextOptions backend;  // without the threads and the memory, which every subcommand has
  bool skip_unchanged = false;
};

// Gathers the options as the parser meets them, and then resolves those that depend on each other.
class BakeArguments {
 public:
  void declare(Parser& parser);
  // Throws a usage Error, or an input Error if the field of --like cannot be read.
  BakeSettings settings() const;

 private:
  Destination destination() const;

  BakeSettings given_;
  BakeOptions bake_;
  WriteOptions write_;
  std::string output_;
  std::optional<FieldFormat> format_;
};

}  // namespace sdfbake
