#include "limbic/datasets/inspection.h"

#include <algorithm>

#include "limbic/datasets/clip_scan.h"
#include "limbic/datasets/folds.h"
#include "limbic/datasets/repeats.h"
#include "limbic/datasets/text.h"
#include "limbic/features/audio/is10.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/sound.h"

namespace limbic {
namespace {

struct Findings {
  double duration = 0;
  std::vector<std::string> formats;
  Warnings warnings;
};

void listen(const Path& file, const MediaInfo& info, Clip& clip, Findings& findings) {
  const Sound sound = read_sound(file, {.rate = is10_sample_rate, .span = clip.source.span});
  const double duration = static_cast<double>(sound.samples.size()) / sound.rate;
  if (std::ssize(sound.samples) < is10_min_samples) {
    throw FileError(file, "too short: {:.0f} ms of sound, and {} ms are needed", 1000 * duration,
                    1000 * is10_min_samples / is10_sample_rate);
  }
  findings.duration = std::max(findings.duration, duration);
  findings.formats.push_back(fmt::format("sound at {} Hz, {}", info.sample_rate, counted(info.channels, "channel")));
  findings.warnings.insert(findings.warnings.end(), sound.warnings.begin(), sound.warnings.end());
  clip.fingerprint.features = {
      hash_of({reinterpret_cast<const char*>(sound.samples.data()), sound.samples.size() * sizeof(float)})};
}

Findings examine(Clip& clip) {
  const Source& source = clip.source;
  const TimeSpan& span = source.span;
  clip.fingerprint.features = {hash_of(fmt::format("{} {}", span.start, span.end), clip.fingerprint.file)};
  Findings findings;
  MediaInfo info;
  try {
    info = probe_media(source.path);
  } catch (const FileError& error) {
    if (source.sound.empty()) throw;
    findings.warnings.push_back("only its sound file is usable: " + error.cause());
  }
  if (info.has_picture) {
    if (span.start > 0 && span.start >= info.duration) {
      throw FileError(source.path, "it ends at {:.2f} s, before the clip starts", info.duration);
    }
    findings.duration = std::min(span.end, info.duration) - span.start;
    findings.formats.push_back(fmt::format("{}x{} pictures", info.width, info.height));
    if (!info.has_sound && source.sound.empty()) return findings;
  }
  try {
    if (source.sound.empty()) {
      listen(source.path, info, clip, findings);
    } else {
      listen(source.sound, probe_media(source.sound), clip, findings);
    }
  } catch (const FileError& error) {
    if (!info.has_picture) throw;
    findings.warnings.push_back("only its picture is usable: " + error.cause());
  }
  return findings;
}

}  // namespace

Inspection inspect(Corpus corpus, const Progress& progress) {
  std::vector<Findings> findings(corpus.clips.size());
  const std::vector<Index> kept = scan_clips(corpus, "reading", progress, [&](Index number, Clip& clip) {
    findings[number] = examine(clip);
    return findings[number].warnings;
  });

  Inspection result{.duplicates = duplicate_groups(corpus.clips)};
  for (const std::string& name : corpus.classes) result.classes.push_back({name});
  std::map<std::string, Share> subjects;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const Clip& clip = corpus.clips[i];
    const Findings& found = findings[kept[i]];
    result.durations.push_back(found.duration);
    for (const std::string& format : found.formats) ++result.formats[format];
    for (Share* share : {&result.classes[clip.label], &subjects[clip.subject]}) {
      ++share->clips;
      share->seconds += found.duration;
    }
  }
  for (const std::string& name : subjects_of(corpus.clips)) {
    result.subjects.push_back({name, subjects[name].clips, subjects[name].seconds});
  }
  result.corpus = std::move(corpus);
  return result;
}

}  // namespace limbic
