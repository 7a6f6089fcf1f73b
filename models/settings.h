#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "limbic/kernels/error.h"
#include "limbic/kernels/index.h"

namespace limbic {

/// One value that users can change without recompiling. Its type is that of its default.
struct Setting {
  using Value = std::variant<bool, Index, double, std::string, std::vector<Index>>;

  std::string key;
  Value value;
  std::string help;
  double least = 0;  ///< for a number, or each of a list
  double most = 1e6;
  std::vector<std::string> choices;  ///< for text; none allows any

  /// As set() reads it: "0.2", "true", "64,32,64".
  std::string text() const;
};

/// A model's settings, in the order that they were declared.
class Settings {
 public:
  Settings() = default;
  Settings(std::initializer_list<Setting> settings) : settings_(settings) {}

  /// Both sets. Where both have a key, the right one wins.
  Settings operator+(const Settings& more) const;

  const std::vector<Setting>& all() const { return settings_; }
  bool contains(std::string_view key) const;

  /// Throws UsageError if the key is unknown, naming the nearest, or if the text is no value that it allows.
  Settings& set(std::string_view key, std::string_view text);

  bool flag(std::string_view key) const { return get<bool>(key); }
  Index integer(std::string_view key) const { return get<Index>(key); }
  double number(std::string_view key) const { return get<double>(key); }
  const std::string& text(std::string_view key) const { return get<std::string>(key); }
  const std::vector<Index>& integers(std::string_view key) const { return get<std::vector<Index>>(key); }
  /// The place of the text among its choices.
  Index choice(std::string_view key) const;

  /// One JSON object of keys and values.
  std::string to_json() const;
  /// Sets each value of such an object.
  void set_from_json(std::string_view json);

 private:
  std::size_t position_of(std::string_view key) const;

  template <class T>
  const T& get(std::string_view key) const {
    const T* value = std::get_if<T>(&settings_[position_of(key)].value);
    if (value == nullptr) throw Error("setting \"{}\" is read as another type than its default has", key);
    return *value;
  }

  std::vector<Setting> settings_;
};

/// " (did you mean \"epochs\"?)" for the known name nearest to a mistyped one, or a list of them all if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

}  // namespace limbic
