#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"
#include "limbic/tensor/files.h"

namespace limbic::cli {

/// The options that every command takes. parse() has already applied --threads and --precision.
struct CommonOptions {
  std::uint64_t seed = 0;
  Path cache;                         ///< empty with --no-cache
  Path config;                        ///< empty if there is none
  std::vector<std::string> settings;  ///< "key=value", from --set and then --epochs
  std::string device_name = "auto";
  bool cudnn = false;

  /// Looks for the GPU unless the CPU was asked for, and says what it chose. Call it once.
  Device device() const;
};

/// Reads one command's arguments into the command's own variables, whose first values are the defaults.
class Parser {
 public:
  using Target = std::variant<std::string*, Path*, std::vector<Path>*, Index*, double*>;

  /// Thrown by parse() once it has printed the help that was asked for.
  struct HelpShown {};

  Parser(const std::string& command, const std::string& summary, std::vector<std::string> arguments);
  ~Parser();

  /// `usage` is "DATA" for an argument by position, or "--out DIR".
  void required(const std::string& usage, Target target, const std::string& help);
  void optional(const std::string& usage, Target target, const std::string& help);
  void flag(const std::string& name, bool* target, const std::string& help);
  /// Adds --config, --set and --epochs. Other commands refuse them, as they would have no effect.
  void take_settings();

  /// Throws UsageError.
  CommonOptions parse();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limbic::cli
