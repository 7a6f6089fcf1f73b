#pragma once

#include <optional>
#include <string_view>

namespace limbic {

/// The noun for an emotion under any of its usual names: "Angry" and "ANG" give "anger". Nothing for other words.
std::optional<std::string_view> emotion_noun(std::string_view name);

}  // namespace limbic
