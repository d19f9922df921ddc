// Everything the program prints: results on stdout, messages and progress on stderr. Any thread
// may call these.
#pragma once

#include <string>
#include <string_view>

#include "core/support/error.hpp"
#include "core/support/scope.hpp"

namespace sdfbake {

enum class Verbosity { kQuiet, kNormal, kVerbose };
void set_verbosity(Verbosity verbosity);

// Prints to stdout at once, adding a line end if there is none. If stdout is closed or full, this
// says so once and the work goes on; the run then exits with Exit::kMachine.
void print_result(std::string_view text);
bool results_were_lost();

void log_error(const Error& error);                                    // always
void log_warnings(const Warnings& warnings, const std::string& file);  // unless -q
void log_info(const std::string& line);                                // unless -q
void log_detail(const std::string& line);                              // with -v

// A bar that stays below the messages, if stderr is a terminal. `share` is from 0 to 1.
bool shows_progress();
void show_progress(double share, const std::string& label);
void hide_progress();

// Such as "measuring 40%", or just the stage at its start.
std::string stage_text(std::string_view stage, double share);

// Shows the stages of this thread's work on one file, for as long as it lives.
class FileProgress {
 public:
  explicit FileProgress(const std::string& file);
  ~FileProgress() { hide_progress(); }

 private:
  ProgressRelay relay_;
  ScopeGuard guard_;
};

}  // namespace sdfbake
