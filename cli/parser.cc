// The only file that includes CLI11, which is slow to compile.

#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>

#include "cli/console.h"
#include "limbic/datasets/feature_cache.h"
#include "limbic/kernels/parallel.h"
#include "limbic/tensor/device.h"

namespace limbic::cli {
namespace {

/// Strictly decimal: CLI11 would read 010 as 8.
template <class Number>
void convert(const std::string& name, const std::string& text, Number* target) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, *target);
  if (error != std::errc() || stop != end || !std::isfinite(*target) || *target < 0) {
    throw UsageError("{} must be a {}number from 0 up, not \"{}\"", name, std::is_integral_v<Number> ? "whole " : "",
                     text);
  }
}
void convert(const std::string& /*name*/, const std::string& text, std::string* target) { *target = text; }
void convert(const std::string& /*name*/, const std::string& text, Path* target) { *target = text; }
void convert(const std::string& /*name*/, const std::string& text, std::vector<Path>* target) {
  target->emplace_back(text);
}

}  // namespace

Device CommonOptions::device() const {
  const DeviceChoice choice = choose_device(cudnn ? "cuda" : device_name);
  if (cudnn) set_vendor_kernels({.convolutions = true});
  if (device_name != "cpu") print_note("device", choice.description + (cudnn ? ", with cuDNN's convolutions" : ""));
  return choice.device;
}

struct Parser::State {
  State(const std::string& name, const std::string& summary) : app(summary, name) {}

  CLI::Option* add(const std::string& usage, Target target, const std::string& help) {
    const std::size_t space = usage.find(' ');
    const std::string name = usage.substr(0, space);
    const auto store = [name, target](const CLI::results_t& texts) {
      for (const std::string& text : texts) {
        if (text.empty()) throw UsageError("{} is empty", name);
        std::visit([&](auto* variable) { convert(name, text, variable); }, target);
      }
      return true;
    };
    CLI::Option* option = app.add_option(name, CLI::callback_t(store), help);
    option->option_text(space == usage.npos ? " " : usage.substr(space + 1));
    if (std::holds_alternative<std::vector<Path>*>(target)) return option->expected(1, -1)->allow_extra_args();
    return option->take_last();
  }

  CLI::App app;
  std::vector<std::string> arguments;
  CommonOptions common{.cache = default_cache_folder()};
  Index epochs = 0;
};

Parser::Parser(const std::string& command, const std::string& summary, std::vector<std::string> arguments)
    : state_(std::make_unique<State>("limbic " + command, summary)) {
  state_->arguments = std::move(arguments);
  state_->app.set_help_flag("-h,--help", "Print this help");
}

Parser::~Parser() = default;

void Parser::required(const std::string& usage, Target target, const std::string& help) {
  state_->add(usage, target, help)->required();
}

void Parser::optional(const std::string& usage, Target target, const std::string& help) {
  state_->add(usage, target, help);
}

void Parser::flag(const std::string& name, bool* target, const std::string& help) {
  state_->app.add_flag_callback(name, [target] { *target = true; }, help);
}

void Parser::take_settings() {
  optional("--epochs N", &state_->epochs, "The same as --set epochs=N");
  optional("--config F.toml", &state_->common.config, "Read settings from a file");
  const auto store = [this](const CLI::results_t& texts) {
    state_->common.settings = texts;
    return true;
  };
  state_->app.add_option("--set", CLI::callback_t(store), "Change a setting; may be repeated, and wins over --config")
      ->option_text("KEY=VALUE")
      ->take_all();
}

CommonOptions Parser::parse() {
  CLI::App& app = state_->app;
  CommonOptions& common = state_->common;
  std::string precision = "tf32";
  Index threads = 0;
  Index seed = 0;
  bool no_cache = false;
  bool quiet = false;
  app.option_defaults()->group("Common options");
  optional("--device auto|cpu|cuda", &common.device_name, "Where networks compute; default: a GPU if there is one");
  optional("--precision tf32|float32", &precision, "Of a GPU's products; default: tf32");
  flag("--cudnn", &common.cudnn, "Use cuDNN's convolutions in place of limbic's; needs a GPU");
  optional("--threads N", &threads, "Default: one for each core");
  optional("--seed N", &seed, "Of all random numbers; default: 0");
  optional("--cache DIR", &common.cache, "Where a corpus's features are kept; default: ~/.cache/limbic");
  flag("--no-cache", &no_cache, "Neither read nor fill the cache");
  flag("--quiet", &quiet, "Show no progress");
  try {
    std::ranges::reverse(state_->arguments);  // CLI11 takes them from the back
    app.parse(state_->arguments);
  } catch (const CLI::CallForHelp&) {
    print("{}", app.help());
    throw HelpShown();
  } catch (const CLI::ParseError& error) {
    throw UsageError("{} (see {} --help)", error.what(), app.get_name());
  }

  if (common.device_name != "auto" && common.device_name != "cpu" && common.device_name != "cuda") {
    throw UsageError("--device must be auto, cpu or cuda, not \"{}\"", common.device_name);
  }
  if (common.cudnn && common.device_name == "cpu") throw UsageError("--cudnn needs a GPU, not --device cpu");
  if (precision != "tf32" && precision != "float32") {
    throw UsageError("--precision must be tf32 or float32, not \"{}\"", precision);
  }
  set_precision(precision == "tf32" ? Precision::tf32 : Precision::float32);
  if (app.count("--threads") > 0) set_thread_count(static_cast<int>(std::min<Index>(threads, INT32_MAX)));
  if (quiet) hide_progress();
  if (no_cache) common.cache.clear();
  if (const CLI::Option* epochs = app.get_option_no_throw("--epochs"); epochs != nullptr && !epochs->empty()) {
    common.settings.push_back(fmt::format("epochs={}", state_->epochs));
  }
  common.seed = seed;
  return common;
}

}  // namespace limbic::cli
