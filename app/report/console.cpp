#include "app/report/console.hpp"

#include <fmt/core.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "core/os/process.hpp"
#include "core/support/text.hpp"

namespace sdfbake {
namespace {

std::mutex console_mutex;
std::string bar;  // as it stands on the terminal; empty if none does
std::atomic<bool> lost_results = false;

spdlog::logger& logger() {
  static spdlog::logger instance = [] {
    spdlog::logger made("sdfbake", std::make_shared<spdlog::sinks::stderr_sink_st>());
    made.set_pattern("%v");
    made.set_error_handler([](const std::string& /*why*/) {});  // nowhere left to say it
    return made;
  }();
  return instance;
}

void draw(const std::string& line) { std::fputs(("\r" + line + "\033[K").c_str(), stderr); }

template <class Print>
void above_bar(const Print& print) {
  const std::scoped_lock lock(console_mutex);
  if (!bar.empty()) draw({});
  print();
  if (!bar.empty()) draw(bar);
}

// A file's name, or text quoted from a file, must not move the cursor or start a second line.
std::string printable(std::string line) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; };
  std::replace_if(line.begin(), line.end(), is_control, '?');
  return line;
}

void log_line(spdlog::level::level_enum level, const std::string& line) {
  if (!logger().should_log(level)) return;
  const std::string text = printable(line);
  above_bar([&] { logger().log(level, spdlog::string_view_t(text)); });
}

}  // namespace

void set_verbosity(Verbosity verbosity) {
  if (verbosity == Verbosity::kQuiet) logger().set_level(spdlog::level::err);
  if (verbosity == Verbosity::kVerbose) logger().set_level(spdlog::level::debug);
}

void print_result(std::string_view text) {
  int failure = 0;
  above_bar([&] {
    std::fwrite(text.data(), 1, text.size(), stdout);
    if (!text.ends_with('\n')) std::fputc('\n', stdout);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) failure = errno;
  });
  if (failure != 0 && !lost_results.exchange(true)) {
    log_error({Fault::kMachine,
               {},
               "cannot write to standard output: " + errno_text(failure),
               "the work goes on, but its results are not printed"});
  }
}

bool results_were_lost() { return lost_results; }

void log_error(const Error& error) {
  log_line(spdlog::level::err,
           std::string(error.place().file.empty() ? "sdfbake: " : "") + error.what());
}

void log_warnings(const Warnings& warnings, const std::string& file) {
  for (const Warning& warning : warnings.all()) {
    log_line(spdlog::level::warn, "warning: " + warning.text(file));
  }
}

void log_info(const std::string& line) { log_line(spdlog::level::info, line); }

void log_detail(const std::string& line) { log_line(spdlog::level::debug, line); }

bool shows_progress() {
  const char* terminal = std::getenv("TERM");
  return logger().should_log(spdlog::level::info) && terminal_columns() &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void show_progress(double share, const std::string& label) {
  constexpr size_t kWidth = 30;
  share = std::clamp(share, 0.0, 1.0);
  std::string line =
      fmt::format("[{:<{}}] {:3.0f}% {}", std::string(static_cast<size_t>(share * kWidth), '#'),
                  kWidth, 100 * share, printable(label));
  line.resize(std::min(line.size(), terminal_columns().value_or(80) - 1));
  const std::scoped_lock lock(console_mutex);
  if (line != bar) draw(bar = line);
}

void hide_progress() {
  const std::scoped_lock lock(console_mutex);
  if (!bar.empty()) draw(bar = {});
}

std::string stage_text(std::string_view stage, double share) {
  return share > 0 ? fmt::format("{} {:.0f}%", stage, 100 * share) : std::string(stage);
}

FileProgress::FileProgress(const std::string& file)
    : relay_([file](std::string_view stage, double share) {
        show_progress(share, fmt::format("{}: {}", file, stage));
      }),
      guard_({current_scope().threads, current_scope().memory, nullptr,
              shows_progress() ? &relay_ : nullptr}) {}

}  // namespace sdfbake
