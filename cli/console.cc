#include "cli/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace limbic::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::string printable(std::string_view text) {
  std::string safe(text);
  std::ranges::replace_if(
      safe, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; }, '?');
  return safe;
}

/// "0:07", "1:02:03"
std::string clock_time(double seconds) {
  const auto whole = std::lround(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

class ProgressLine {
 public:
  void show(const Progress::Step& step) {
    const Clock::time_point now = Clock::now();
    if (step.task != task_ || step.done < done_) {
      task_ = step.task;
      started_ = shown_ = now;
    }
    done_ = step.done;
    if (hidden || step.done == 0) return;
    const double elapsed = std::chrono::duration<double>(now - started_).count();
    if (step.done >= step.total) {
      clear();
      if (elapsed >= 1) write(fmt::format("{}: done in {}\n", task_, clock_time(elapsed)));
      task_.clear();
      return;
    }
    // A log gets its first line early, so that a long job is not silent at the start.
    const double pause = on_terminal_ ? 0.1 : shown_ == started_ ? 2 : 10;
    if (std::chrono::duration<double>(now - shown_).count() < pause) return;
    shown_ = now;
    const std::string line = printable(fmt::format("{}: {}%, {} left{}{}", task_, 100 * step.done / step.total,
                                                   clock_time(elapsed * (step.total - step.done) / step.done),
                                                   step.detail.empty() ? "" : "; ", step.detail));
    write(on_terminal_ ? fmt::format("\r{:.{}}\033[K", line, terminal_width() - 1) : line + '\n');
    is_showing_ = on_terminal_;
  }

  /// Makes room for other text.
  void clear() {
    if (std::exchange(is_showing_, false)) write("\r\033[K");
  }

  bool hidden = false;

 private:
  static void write(const std::string& text) { std::fputs(text.c_str(), stderr); }

  static int terminal_width() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
  }

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool is_showing_ = false;
  std::string task_;
  Index done_ = 0;
  Clock::time_point started_;
  Clock::time_point shown_;
};

ProgressLine progress_line;

void print_message(std::string_view kind, std::string_view message) {
  progress_line.clear();
  std::fputs(printable(fmt::format("{}: {}\n", kind, message)).c_str(), stderr);
}

/// In letters, not bytes.
Index width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void print_text(std::string_view text) {
  progress_line.clear();
  if (std::fputs(printable(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

void print_table(const Table& rows, Index text_columns) {
  std::vector<Index> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (Index i = 0; i < std::ssize(row); ++i) {
      const std::string padding(widths[i] - width_of(row[i]), ' ');
      text += "  ";
      text += i < text_columns ? row[i] + padding : padding + row[i];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  print_text(text);
}

void print_note(std::string_view topic, std::string_view message) {
  if (!progress_line.hidden) print_message(topic, message);
}

void print_warning(std::string_view message) { print_message("warning", message); }

void print_error(std::string_view message) { print_message("error", message); }

int print_errors(const std::vector<UnusableFile>& files) {
  for (const UnusableFile& file : files) print_error(to_string(file));
  return files.empty() ? 0 : 1;
}

const Progress& progress() {
  static const Progress shown{.on_step = [](const Progress::Step& step) { progress_line.show(step); },
                              .on_warning = print_warning};
  return shown;
}

void hide_progress() { progress_line.hidden = true; }

}  // namespace limbic::cli
