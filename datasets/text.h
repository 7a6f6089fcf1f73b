#pragma once

#include <span>
#include <string>
#include <string_view>

#include "limbic/kernels/index.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// A text file as UTF-8 with \n line ends. A byte-order mark names the encoding; without one it is UTF-8, and bytes
/// that are not become `replacement_character`.
std::string read_text(const Path& file);

inline constexpr std::string_view replacement_character = "\uFFFD";

/// Without white space, of any script, at either end.
std::string trimmed(std::string_view text);

/// Equal for texts that differ only in letter case, or in how Unicode spells a letter.
std::string case_folded(std::string_view text);

/// Equal for names that differ only in letter case or spaces, and for numbers that differ only in leading zeros.
std::string name_key(std::string_view name);

/// "a, b, c and 4 more"
std::string listed(std::span<const std::string> names, Index most = 12);

/// "1 clip", "2 clips"
std::string counted(Index count, std::string_view noun);

}  // namespace limbic
