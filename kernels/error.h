#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace limbic {

/// What the library throws. The message is written for the user: it names the op or file, and the cause.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// A mistake in how the job was asked for (an unknown model or setting), and not in its input.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace limbic
