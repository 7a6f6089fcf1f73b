#include "limbic/models/configure.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>

namespace limbic {
namespace {

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* integer = node.as_integer()) return std::to_string(integer->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  const auto* list = node.as_array();
  if (list == nullptr) return "a table, date or time";
  std::string text;
  for (const toml::node& item : *list) text += (text.empty() ? "" : ",") + text_of(item);
  return text;
}

/// Returns whether any model took it.
bool assign(std::span<ModelType> models, const Assignment& assignment) {
  const std::size_t dot = assignment.key.find('.');
  const bool is_for_one = dot != std::string::npos;
  const std::string owner = is_for_one ? assignment.key.substr(0, dot) : "";
  const std::string key = assignment.key.substr(is_for_one ? dot + 1 : 0);
  bool taken = false;
  for (ModelType& model : models) {
    if (is_for_one ? model.name != owner : !model.settings.contains(key)) continue;
    model.settings.set(key, assignment.value);
    taken = true;
  }
  if (taken) return true;

  // It must at least be right for a model that is not in this run.
  Settings others = is_for_one ? model_type(owner).settings : Settings();
  if (!is_for_one) {
    for (const ModelType& model : models) others = others + model.settings;
    for (const ModelType& model : model_types()) others = others + model.settings;
  }
  others.set(key, assignment.value);
  return is_for_one;
}

}  // namespace

Assignment parse_assignment(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw UsageError("\"{}\" is not of the form key=value", text);
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::vector<Assignment> read_config(const Path& file) {
  constexpr std::size_t limit = 1 << 20;
  const MappedFile mapped(file);
  if (mapped.bytes().size() > limit) throw FileError(file, "is over the limit of 1 MiB for a configuration");
  toml::table root;
  try {
    root = toml::parse(mapped.bytes());
  } catch (const toml::parse_error& error) {
    throw Error("{} line {}: not UTF-8 TOML: {}", file.string(), error.source().begin.line, error.description());
  }
  std::vector<Assignment> assignments;
  const auto add = [&](const std::string& key, const toml::node& node) {
    assignments.push_back({key, text_of(node), fmt::format("{} line {}", file.string(), node.source().begin.line)});
  };
  for (const auto& [key, node] : root) {
    if (!node.is_table()) add(std::string(key.str()), node);
  }
  for (const auto& [model, node] : root) {
    if (!node.is_table()) continue;
    for (const auto& [key, value] : *node.as_table()) add(fmt::format("{}.{}", model.str(), key.str()), value);
  }
  return assignments;
}

Warnings configure(std::span<ModelType> models, std::span<const Assignment> assignments) {
  Warnings warnings;
  for (const Assignment& assignment : assignments) {
    const std::string where = assignment.origin.empty() ? "" : assignment.origin + ": ";
    try {
      if (assign(models, assignment)) continue;
    } catch (const UsageError& error) {
      throw UsageError("{}{}", where, error.what());
    }
    warnings.push_back(
        fmt::format("{}setting \"{}\" has no effect: it belongs to other models", where, assignment.key));
  }
  return warnings;
}

}  // namespace limbic
