#include "limbic/diagnostics/generated_corpus.h"

#include <array>
#include <string>

#include "limbic/diagnostics/generator/face.h"
#include "limbic/diagnostics/generator/voice.h"
#include "limbic/features/media/sound.h"
#include "limbic/features/media/video.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

using namespace generator;

struct Emotion {
  const char* label;
  Affect affect;
};

constexpr std::array<Emotion, 4> emotions{{{"angry", {.arousal = 1, .pleasure = -1}},
                                           {"calm", {.arousal = -1, .pleasure = 1}},
                                           {"happy", {.arousal = 1, .pleasure = 1}},
                                           {"sad", {.arousal = -1, .pleasure = -1}}}};

struct Take {
  Index subject;
  Index emotion;
  Index repetition;
  std::string path;  // inside the corpus
};

/// Each of these draws from a generator of its own, so that no option changes what it does not concern.
enum Purpose { voices, faces, takes, strengths, words, speaking, filming };

void check_options(const GeneratorOptions& options) {
  const auto require = [](const char* name, double value, double low, double high) {
    if (value >= low && value <= high) return;
    throw UsageError("a generated corpus takes {:g} to {:g} {}, not {:g}", low, high, name, value);
  };
  require("subjects", static_cast<double>(options.subjects), 1, 1000);
  require("clips for each class and subject", static_cast<double>(options.clips), 1, 1000);
  require("seconds a clip", options.seconds, 0.2, 3600);
}

void write_take(const Path& folder, const Take& take, const GeneratorOptions& options) {
  const Random person = Random(options.seed).fork(take.subject);
  const Random random = person.fork(takes).fork(take.emotion).fork(take.repetition);
  Random strength = random.fork(strengths);
  const Affect meant = emotions[take.emotion].affect;
  const Affect felt{meant.arousal * strength.uniform(0.7, 1.1), meant.pleasure * strength.uniform(0.7, 1.1)};

  // The lips show the tempo, so with split cues it must not follow arousal.
  const bool split = options.cues == Cues::split;
  const Utterance utterance = make_utterance(options.seconds, split ? 0 : felt.arousal, random.fork(words));
  const Affect heard = split ? Affect{.arousal = felt.arousal} : felt;
  const Affect seen = split ? Affect{.pleasure = felt.pleasure} : felt;

  const bool woman = take.subject % 2 == 0;
  const std::vector<float> samples =
      speak(make_voice(woman, person.fork(voices)), utterance, heard, options.seconds, random.fork(speaking));
  if (options.picture) {
    const std::vector<Image> frames =
        film(make_looks(woman, person.fork(faces)), utterance, seen, options.seconds, random.fork(filming));
    write_video(folder / take.path, frames, frame_rate, samples, voice_rate);
  } else {
    write_wav(folder / take.path, samples, voice_rate);
  }
}

std::string notice(const GeneratorOptions& options) {
  return fmt::format(
      "This corpus is generated, not recorded: its voices are synthesised and its faces drawn.\n"
      "Scores on it show that a pipeline works, and say nothing about real emotion.\n\n"
      "seed {}, {} subjects, {} clips of {:g} s for each class and subject, {}, {} cues\n",
      options.seed, options.subjects, options.clips, options.seconds, options.picture ? "sound and picture" : "sound",
      options.cues == Cues::split ? "split" : "shared");
}

}  // namespace

Path generate_corpus(const Path& folder, const GeneratorOptions& options) {
  namespace fs = std::filesystem;
  check_options(options);
  const Path marker = folder / "GENERATED.txt";
  std::error_code ignored;
  const Path place = folder / ".";  // an empty path means the current folder
  if (fs::exists(place, ignored) && !fs::is_empty(place, ignored) && !fs::exists(marker, ignored)) {
    throw FileError(folder, "holds other files; a corpus is generated only into a new or empty folder");
  }
  write_file(marker, notice(options));

  std::vector<Take> all_takes;
  std::string manifest = "path,label,subject\n";
  for (Index subject = 0; subject < options.subjects; ++subject) {
    const std::string name = fmt::format("s{:02}", subject + 1);
    for (Index emotion = 0; emotion < std::ssize(emotions); ++emotion) {
      const char* label = emotions[emotion].label;
      for (Index repetition = 0; repetition < options.clips; ++repetition) {
        const std::string path =
            fmt::format("clips/{}_{}_{}.{}", name, label, repetition + 1, options.picture ? "avi" : "wav");
        manifest += fmt::format("{},{},{}\n", path, label, name);
        all_takes.push_back({subject, emotion, repetition, path});
      }
    }
  }
  parallel_jobs(std::ssize(all_takes), [&](Index job) { write_take(folder, all_takes[job], options); });
  write_file(folder / "manifest.csv", manifest);
  return folder / "manifest.csv";
}

}  // namespace limbic
