// Picks the subcommand, reads its options and runs it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "api/failure.hpp"
#include "api/version.hpp"
#include "app/commands/bake.hpp"
#include "app/commands/command.hpp"
#include "app/commands/devices.hpp"
#include "app/commands/diff.hpp"
#include "app/commands/info.hpp"
#include "app/commands/preview.hpp"
#include "app/commands/query.hpp"
#include "app/commands/remesh.hpp"
#include "app/commands/sample.hpp"
#include "app/commands/verify.hpp"
#include "app/limits.hpp"
#include "app/report/console.hpp"
#include "app/warm_up.hpp"
#include "core/os/process.hpp"

namespace sdfbake {
namespace {

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

// The first is the default.
constexpr Subcommand kSubcommands[] = {
    {"bake", "Turn meshes, or folders of them, into signed distance fields",
     [] { return make_bake_command({}); }},
    {"verify", "Bake on the chosen back end and on the reference, and compare the bits",
     [] { return make_verify_command({}); }},
    {"remesh", "Write the surface of a field, or of a mesh's solid, as a watertight mesh",
     make_remesh_command},
    {"query", "Give exact distances, gradients and closest points for a file of points",
     make_query_command},
    {"sample", "Draw points on, near and around meshes, with distances, for training",
     make_sample_command},
    {"diff", "Compare two fields, or two folders of them", make_diff_command},
    {"info", "Describe meshes and fields, and check fields for jumps", make_info_command},
    {"preview", "Draw slices and a shaded view of a field, or a contact sheet of several",
     make_preview_command},
    {"devices", "List the GPUs and the CPU's vector instructions", make_devices_command},
};

std::vector<std::string> subcommand_names() {
  std::vector<std::string> names;
  for (const Subcommand& subcommand : kSubcommands) names.emplace_back(subcommand.name);
  return names;
}

std::string overview() {
  std::string text = "Subcommands (the first is the default; each has --help):\n";
  for (const Subcommand& subcommand : kSubcommands) {
    text += fmt::format("  {:<9} {}\n", subcommand.name, subcommand.summary);
  }
  return text +
         "\nExit codes: 0 done, 1 a difference was found, 2 wrong command line, 3 bad input,\n"
         "4 the machine (no GPU, not enough memory, cannot write). See also `man sdfbake`.";
}

// Whether one letter added, dropped or changed, or letters out of order, would explain the word.
bool is_slip_for(std::string_view word, std::string_view name) {
  if (std::ranges::is_permutation(word, name)) return true;
  const size_t head = std::ranges::mismatch(word, name).in1 - word.begin();
  const size_t tail =
      std::mismatch(word.rbegin(), word.rend(), name.rbegin(), name.rend()).first - word.rbegin();
  return head + tail + 1 >= std::max(word.size(), name.size());
}

// Otherwise `sdfbake ifno a.obj` would report one missing input, and bake the other.
void refuse_slip(const std::string& word) {
  for (const Subcommand& subcommand : kSubcommands) {
    std::error_code unknown;
    if (is_slip_for(word, subcommand.name) && !std::filesystem::exists(word, unknown)) {
      throw Error(Fault::kUsage, {}, fmt::format("'{}' is no subcommand, file or folder", word),
                  fmt::format("did you mean `sdfbake {}`?", subcommand.name));
    }
  }
}

// Takes the subcommand's name out of the words. Only the common options may come before it.
const Subcommand& take_subcommand(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    for (const Subcommand& subcommand : kSubcommands) {
      if (*word != subcommand.name) continue;
      words.erase(word);
      return subcommand;
    }
    const bool has_value = *word == "--config" || *word == "--threads" || *word == "--max-memory";
    if (has_value && word + 1 != words.end()) {
      ++word;
    } else if (*word != "--json" && *word != "-q" && *word != "-v" && *word != "--quiet" &&
               *word != "--verbose") {
      refuse_slip(*word);
      break;
    }
  }
  return kSubcommands[0];
}

// The driver reads these as it starts.
void configure_cuda() {
  // Kernels then load while CUDA starts, beside the reading, and not at their first launch.
  set_default_environment("CUDA_MODULE_LOADING", "EAGER");
  // The driver sets up eight work queues unless told otherwise, and each takes time.
  set_default_environment("CUDA_DEVICE_MAX_CONNECTIONS", "2");
}

// `command` is the caller's, so that the process can end without freeing what it holds.
Exit run(std::vector<std::string> words, std::unique_ptr<Command>& command) {
  const auto options_end = std::find(words.begin(), words.end(), "--");
  if (std::find(words.begin(), options_end, "--version") != options_end) {
    print_result(version_report());
    return Exit::kSuccess;
  }

  std::error_code unknown;
  if (!words.empty() && words[0] == "help" && !std::filesystem::exists("help", unknown)) {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  const Subcommand& subcommand = take_subcommand(words);
  if (SDFBAKE_SKIP_CLEANUP && subcommand.name == "bake") warm_up(words);
  command = subcommand.make();
  Parser parser(std::string(subcommand.name), std::string(subcommand.summary),
                &subcommand == kSubcommands ? overview() : "", subcommand_names());
  Common common;
  ContextOptions context;
  bool quiet = false;
  bool verbose = false;
  bool version = false;  // answered above; declared for --help
  parser.flag("--version", version, "Show the version and what is built in");
  parser.flag("--json", common.json, "Print results as JSON, one object a line");
  parser.flag("-q,--quiet", quiet, "No messages but errors");
  parser.flag("-v,--verbose", verbose, "More messages: grids, estimates and timings");
  parser.excludes("--quiet", {"--verbose"});
  parser.rows(context);
  command->declare(parser);
  if (!parser.parse(std::move(words))) return Exit::kSuccess;

  set_verbosity(quiet ? Verbosity::kQuiet : (verbose ? Verbosity::kVerbose : Verbosity::kNormal));
  ProcessLimits limits(context);
  const ScopeGuard guard(limits.scope());
  return command->run(common);
}

}  // namespace
}  // namespace sdfbake

int main(int argc, char** argv) {
  using namespace sdfbake;
  std::unique_ptr<Command> command;
  Exit code = Exit::kSuccess;
  try {
    prepare_process();
    configure_cuda();
    code = run({argv + std::min(argc, 1), argv + argc}, command);
  } catch (...) {
    const Error error = current_error();
    log_error(error);
    code = exit_of(error);
  }
  if (results_were_lost()) code = Exit::kMachine;
  // The kernel reclaims the memory and the GPU sooner than freeing them would.
  if (SDFBAKE_SKIP_CLEANUP) std::_Exit(static_cast<int>(code));
  return static_cast<int>(code);
}
