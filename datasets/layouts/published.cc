// Corpora that are read as they are downloaded. Each is a function from a file's path to the take that it holds.

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "limbic/datasets/emotion_names.h"
#include "limbic/datasets/layouts/layouts.h"
#include "limbic/datasets/text.h"
#include "limbic/features/media/probe.h"

namespace limbic {
namespace {

struct Take {
  std::string id;  ///< the same in every file of the take
  std::string label;
  std::string subject;
  std::string fault;      ///< why it is left out, if it is
  bool has_sound = true;  ///< false for a video that was published mute
};

/// In the pattern, # stands for a digit and ? for a letter.
bool matches(std::string_view text, std::string_view pattern) {
  return std::ranges::equal(text, pattern, [](unsigned char letter, unsigned char wanted) {
    return wanted == '#' ? std::isdigit(letter) != 0 : wanted == '?' ? std::isalpha(letter) != 0 : letter == wanted;
  });
}

/// The N of a folder named "WORD N".
std::optional<std::string> number_after(std::string_view word, const Path& folder) {
  std::string name = name_key(folder.filename().string());
  std::erase(name, '_');
  if (!name.starts_with(word) || name == word || name.find_first_not_of("0123456789", word.size()) != name.npos) {
    return std::nullopt;
  }
  return name_key(name.substr(word.size()));
}

/// subject N/EMOTION/sentence K/FILE. Only the folders count: subject 11's files, for one, are named s12_*.
std::optional<Take> enterface(const Path& file) {
  const std::optional<std::string> sentence = number_after("sentence", file.parent_path());
  const Path emotion_folder = sentence ? file.parent_path().parent_path() : file.parent_path();
  const std::optional<std::string> subject = number_after("subject", emotion_folder.parent_path());
  const std::optional<std::string_view> emotion = emotion_noun(emotion_folder.filename().string());
  if (!subject || !emotion || (!sentence && *subject != "6")) return std::nullopt;
  return Take{.id = fmt::format("{}/{}/{}/{}", *subject, *emotion, sentence.value_or(""), file.stem().string()),
              .label = std::string(*emotion),
              .subject = *subject,
              .fault = sentence ? "" : "subject 6's recordings were never cut into sentences"};
}

/// ACTOR_SENTENCE_EMOTION_LEVEL, as in 1001_DFA_ANG_XX.
std::optional<Take> crema_d(const Path& file) {
  std::string id = case_folded(file.stem().string());
  if (id.ends_with("_x")) id += 'x';  // 1040_ITH_SAD_X.wav
  if (!matches(id, "####_???_???_??")) return std::nullopt;
  const std::optional<std::string_view> emotion = emotion_noun(id.substr(9, 3));
  if (!emotion) return std::nullopt;
  static const std::set<std::string> faulty = {"1076_mti_neu_xx", "1076_mti_sad_xx", "1064_tie_sad_xx",
                                               "1064_ieo_dis_md"};
  return Take{.id = id,
              .label = std::string(*emotion),
              .subject = id.substr(0, 4),
              .fault = faulty.contains(id) ? "this take is known to be faulty in the published corpus" : ""};
}

/// modality-channel-emotion-intensity-statement-repetition-actor. Modality 01 is both, 02 picture and 03 sound.
std::optional<Take> ravdess(const Path& file) {
  constexpr const char* emotions[] = {"neutral", "calm", "happy", "sad", "angry", "fearful", "disgust", "surprised"};
  const std::string name = file.stem().string();
  if (!matches(name, "0#-0#-0#-0#-0#-0#-##") || name[7] < '1' || name[7] > '8') return std::nullopt;
  return Take{
      .id = name.substr(3), .label = emotions[name[7] - '1'], .subject = name.substr(18), .has_sound = name[1] != '2'};
}

/// Speaker, sentence, emotion and version, as in 03a01Fa. The emotion is the initial of its German name.
std::optional<Take> emodb(const Path& file) {
  static const std::map<char, std::string> emotions = {{'w', "anger"},  {'l', "boredom"},   {'e', "disgust"},
                                                       {'a', "fear"},   {'f', "happiness"}, {'t', "sadness"},
                                                       {'n', "neutral"}};
  const std::string id = case_folded(file.stem().string());
  if (!matches(id, "##?##??") || !emotions.contains(id[5])) return std::nullopt;
  return Take{.id = id, .label = emotions.at(id[5]), .subject = id.substr(0, 2)};
}

struct Layout {
  const char* name;
  std::optional<Take> (*take_of)(const Path& absolute_file);
  const char* note = nullptr;
};

constexpr Layout layouts[] = {
    {"eNTERFACE'05", enterface, "each emotion has sentences of its own, so the words give the label away"},
    {"CREMA-D", crema_d},
    {"RAVDESS", ravdess},
    {"EmoDB", emodb}};

struct TakeFile {
  Path file;  ///< relative
  Take take;
};

/// Whether the file is too small to be a recording, as are the text pointers of a clone made without Git LFS.
bool is_placeholder(const Path& file) {
  std::error_code missing;
  return std::filesystem::file_size(file, missing) < 512 || missing;
}

/// The best file of a take among those of a kind, or null: a real one, with sound, that is not compressed.
const TakeFile* best_file(const Path& folder, std::span<const TakeFile> files, MediaKind kind) {
  const TakeFile* best = nullptr;
  std::tuple<bool, bool, bool, Index> best_merit;
  for (const TakeFile& candidate : files) {
    if (media_kind(candidate.file) != kind) continue;
    const std::tuple merit(!is_placeholder(folder / candidate.file), candidate.take.has_sound,
                           case_folded(candidate.file.extension().string()) == ".wav",
                           -std::ssize(candidate.file.native()));
    if (best == nullptr || merit > best_merit) std::tie(best, best_merit) = std::tuple(&candidate, merit);
  }
  return best;
}

/// Whether someone has sorted the files into classes of their own, such as "positive" and "negative": each emotion
/// keeps to one folder, and the folders are not simply the subjects'.
bool is_sorted_into_classes(std::span<const TakeFile> files) {
  std::map<std::string, std::set<Path>> of_label;
  std::map<std::string, std::set<Path>> of_subject;
  for (const auto& [file, take] : files) {
    if (number_after("sentence", file.parent_path()) || !file.has_parent_path()) return false;
    of_label[take.label].insert(file.parent_path().filename());
    of_subject[take.subject].insert(file.parent_path().filename());
  }
  const auto is_spread = [](const auto& entry) { return entry.second.size() > 1; };
  return std::ranges::none_of(of_label, is_spread) && std::ranges::any_of(of_subject, is_spread);
}

/// One clip for each take, however many files hold it.
void add_takes(const Path& folder, std::span<const TakeFile> files, CorpusDraft& draft) {
  const bool labels_from_folders = is_sorted_into_classes(files);
  if (labels_from_folders)
    draft.corpus.notes.emplace_back("the classes are the folders that the files were sorted into");
  std::vector<std::vector<TakeFile>> takes;
  std::map<std::string, std::size_t> take_numbers;
  for (const TakeFile& file : files) {
    const auto [number, is_new] = take_numbers.try_emplace(file.take.id, takes.size());
    if (is_new) takes.emplace_back();
    takes[number->second].push_back(file);
  }
  for (const std::vector<TakeFile>& copies : takes) {
    const TakeFile* video = best_file(folder, copies, MediaKind::video);
    const TakeFile* sound = best_file(folder, copies, MediaKind::sound);
    const auto& [file, take] = video != nullptr ? *video : *sound;
    if (!take.fault.empty()) {
      draft.corpus.unusable.push_back({file.string(), take.fault});
      continue;
    }
    Source source{.path = folder / file};
    if (video != nullptr && sound != nullptr && !is_placeholder(folder / sound->file)) {
      source.sound = folder / sound->file;
    }
    draft.add({.name = file.string(), .source = source, .subject = take.subject},
              labels_from_folders ? file.parent_path().filename().string() : take.label);
  }
  if (takes.size() < files.size()) {
    draft.corpus.notes.push_back(
        fmt::format("{} files hold {}; each take is one clip", files.size(), counted(std::ssize(takes), "take")));
  }
}

}  // namespace

std::optional<CorpusDraft> read_published_corpus(const Path& folder, std::span<const Path> files) {
  const Path absolute = std::filesystem::absolute(folder).lexically_normal();
  for (const Layout& layout : layouts) {
    CorpusDraft draft{{.layout = layout.name}};
    std::vector<TakeFile> named;
    for (const Path& file : files) {
      if (media_kind(file) == MediaKind::image) continue;
      if (std::optional<Take> take = layout.take_of(absolute / file)) {
        named.push_back({file, std::move(*take)});
      } else {
        draft.corpus.unusable.push_back({file.string(), fmt::format("not named like a file of {}", layout.name)});
      }
    }
    if (named.size() <= draft.corpus.unusable.size()) continue;
    if (layout.note != nullptr) draft.corpus.notes.emplace_back(layout.note);
    add_takes(folder, named, draft);
    return draft;
  }
  return std::nullopt;
}

}  // namespace limbic
