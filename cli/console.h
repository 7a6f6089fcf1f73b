#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "limbic/datasets/corpus.h"
#include "limbic/datasets/progress.h"

// All that the program writes goes through here: results to standard output, the rest to standard error. Control
// characters in users' text are shown as "?", so that a file name cannot steer the terminal.

namespace limbic::cli {

void print_text(std::string_view text);

template <class... Arguments>
void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  print_text(fmt::format(format, std::forward<Arguments>(arguments)...));
}

using Table = std::vector<std::vector<std::string>>;

/// The first `text_columns` are aligned to the left, and the others to the right.
void print_table(const Table& rows, Index text_columns = 1);

/// "topic: message", unless progress is hidden.
void print_note(std::string_view topic, std::string_view message);
void print_warning(std::string_view message);
void print_error(std::string_view message);

/// Prints an error for each file. Returns the exit code: 1 if there are any.
int print_errors(const std::vector<UnusableFile>& files);

/// Shows warnings, and progress with the time remaining: on a terminal in one line that is rewritten, and in a log as a
/// line every ten seconds.
const Progress& progress();
void hide_progress();

}  // namespace limbic::cli
