#include "limbic/datasets/emotion_names.h"

#include <algorithm>
#include <array>

#include "limbic/datasets/text.h"

namespace limbic {

std::optional<std::string_view> emotion_noun(std::string_view name) {
  static constexpr std::array<std::string_view, 4> emotions[] = {{"anger", "angry", "ang"},
                                                                 {"boredom", "bored"},
                                                                 {"calmness", "calm"},
                                                                 {"contempt", "contemptuous"},
                                                                 {"disgust", "disgusted", "dis"},
                                                                 {"fear", "fearful", "afraid", "fea"},
                                                                 {"happiness", "happy", "joy", "hap"},
                                                                 {"neutral", "neutrality", "neu"},
                                                                 {"sadness", "sad"},
                                                                 {"surprise", "surprised", "sur"}};
  const std::string key = name_key(name);
  for (const auto& names : emotions) {
    if (!key.empty() && std::ranges::find(names, key) != names.end()) return names[0];
  }
  return std::nullopt;
}

}  // namespace limbic
