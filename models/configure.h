#pragma once

#include "limbic/models/model_type.h"

namespace limbic {

/// A user's change to one setting.
struct Assignment {
  std::string key;
  std::string value;
  std::string origin;  ///< for messages: "run.toml line 3"; empty for the command line
};

/// From "key=value".
Assignment parse_assignment(std::string_view text);

/// The keys and values of a TOML file. A table that is named after a model, [audio], holds settings for that one alone;
/// they come last, as "audio.key".
std::vector<Assignment> read_config(const Path& file);

/// Gives each value, in order, to every model that has its key, or with "MODEL.key" to that one. Throws UsageError for
/// a bad value, or a key that no model knows. A key that only other built-in models have gives a warning.
Warnings configure(std::span<ModelType> models, std::span<const Assignment> assignments);

}  // namespace limbic
