// The options of bake and verify.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "app/backends.hpp"
#include "app/batch/items.hpp"
#include "app/options/parser.hpp"
#include "core/plan/options.hpp"
#include "io/field/field_file.hpp"

namespace sdfbake {

struct BakeSettings {
  std::vector<std::string> inputs;
  Destination destination;
  Shard shard;
  BakeOptions options;
  Storage storage;
  BackendSettings backend;
  std::filesystem::path like;
  bool strict = false;
  bool skip_unchanged = false;
};

// Gathers the options as the parser meets them, and then settles those that depend on each other.
class BakeArguments {
 public:
  void declare(Parser& parser);
  // Throws a usage Error, or an input Error if the field of --like cannot be read.
  BakeSettings settle() const;

 private:
  void declare_output(Parser& parser);
  void declare_grid(Parser& parser);
  void declare_field(Parser& parser);
  void declare_running(Parser& parser);
  void settle_output(BakeSettings& settings) const;
  void settle_field(BakeSettings& settings) const;

  BakeSettings given_;
  std::string output_;
  std::optional<FieldFormat> format_;
  std::optional<Compression> compression_;
  std::optional<double> band_;
  std::optional<double> offset_;
  bool full_ = false;
};

}  // namespace sdfbake
