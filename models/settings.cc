#include "limbic/models/settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

namespace limbic {
namespace {

std::string_view trimmed(std::string_view text, std::string_view padding = " \t\"'") {
  const std::size_t first = text.find_first_not_of(padding);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

/// "Learning-Rate" and "learning_rate" are one name.
std::string folded(std::string_view name) {
  std::string result(trimmed(name));
  for (char& c : result) c = c == '-' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

/// Levenshtein's: the fewest letters to insert, drop or change.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

[[noreturn]] void refuse(const Setting& setting, std::string_view wanted, std::string_view text) {
  throw UsageError("setting \"{}\" must be {}, not \"{}\"", setting.key, wanted, text);
}

template <class Number>
void parse(const Setting& setting, std::string_view text, Number& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= setting.least && value <= setting.most)) {
    const char* kind = std::is_integral_v<Number> ? "a whole number" : "a number";
    refuse(setting, fmt::format("{} from {} to {}", kind, setting.least, setting.most), text);
  }
}

void parse(const Setting& setting, std::string_view text, bool& value) {
  const std::string word = folded(text);
  value = word == "true" || word == "yes" || word == "on" || word == "1";
  if (!value && word != "false" && word != "no" && word != "off" && word != "0") refuse(setting, "true or false", text);
}

void parse(const Setting& setting, std::string_view text, std::string& value) {
  const auto choice = std::ranges::find(setting.choices, folded(text), folded);
  if (choice == setting.choices.end() && !setting.choices.empty()) {
    refuse(setting, fmt::format("one of {}", fmt::join(setting.choices, ", ")), text);
  }
  value = setting.choices.empty() ? std::string(text) : *choice;
}

void parse(const Setting& setting, std::string_view text, std::vector<Index>& values) {
  constexpr std::size_t longest = 64;
  values.clear();
  for (std::string_view rest = trimmed(text, "[] "); !rest.empty();) {
    if (values.size() == longest) refuse(setting, fmt::format("a list of at most {} numbers", longest), text);
    const std::size_t end = std::min(rest.find_first_of(", "), rest.size());
    parse(setting, rest.substr(0, end), values.emplace_back());
    rest = trimmed(rest.substr(end), ", ");
  }
}

}  // namespace

std::string Setting::text() const {
  if (const auto* list = std::get_if<std::vector<Index>>(&value)) return fmt::format("{}", fmt::join(*list, ","));
  return std::visit([](const auto& single) { return fmt::format("{}", single); }, value);
}

Settings Settings::operator+(const Settings& more) const {
  Settings both = *this;
  for (const Setting& setting : more.settings_) {
    if (both.contains(setting.key)) {
      both.settings_[both.position_of(setting.key)] = setting;
    } else {
      both.settings_.push_back(setting);
    }
  }
  return both;
}

bool Settings::contains(std::string_view key) const {
  return std::ranges::any_of(settings_,
                             [name = folded(key)](const Setting& known) { return folded(known.key) == name; });
}

std::size_t Settings::position_of(std::string_view key) const {
  std::vector<std::string> keys;
  for (const Setting& setting : settings_) {
    if (folded(setting.key) == folded(key)) return keys.size();
    keys.push_back(setting.key);
  }
  throw UsageError("unknown setting \"{}\"{}", key, suggestion(key, keys));
}

Settings& Settings::set(std::string_view key, std::string_view text) {
  Setting& setting = settings_[position_of(key)];
  Setting::Value value = setting.value;
  std::visit([&](auto& typed) { parse(setting, trimmed(text), typed); }, value);
  setting.value = std::move(value);
  return *this;
}

Index Settings::choice(std::string_view key) const {
  const std::vector<std::string>& choices = settings_[position_of(key)].choices;
  return std::ranges::find(choices, text(key)) - choices.begin();
}

std::string Settings::to_json() const {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (const Setting& setting : settings_) {
    std::visit([&](const auto& value) { object[setting.key] = value; }, setting.value);
  }
  return object.dump();
}

void Settings::set_from_json(std::string_view json) {
  const auto within_a_list = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) { return depth <= 2; };
  const auto object = nlohmann::json::parse(json, within_a_list, false);
  if (!object.is_object()) throw Error("the settings are not a JSON object");
  for (const auto& [key, value] : object.items()) set(key, value.is_string() ? value.get<std::string>() : value.dump());
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "";
  const std::string typed = folded(name.substr(0, 64));
  const auto distance = [&](const std::string& candidate) {
    const bool is_part =
        typed.size() > 2 && (candidate.find(typed) != std::string::npos || typed.starts_with(candidate));
    return std::min(edit_distance(typed, folded(candidate)), is_part ? 2 : std::string::npos);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= 2) return fmt::format(" (did you mean \"{}\"?)", nearest);
  return fmt::format(" (there are: {})", fmt::join(known, ", "));
}

}  // namespace limbic
