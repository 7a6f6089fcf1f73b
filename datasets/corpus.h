#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "limbic/features/recording.h"
#include "limbic/tensor/files.h"

namespace limbic {

/// Where one take is stored.
struct Source {
  Path path;      ///< the file with the most in it: the video, if there is one
  TimeSpan span;  ///< the part of the file that is the clip
  Path sound;     ///< the same take's sound as a file of its own, on a clock of its own; often empty
};

/// Hashes that tell whether two clips hold the same recording. They are unset until the clip is loaded.
struct Fingerprint {
  std::uint64_t file = 0;  ///< of the bytes of the file
  /// Of each input that was extracted, which another container or other tags do not change.
  std::vector<std::uint64_t> features;
};

/// One labelled take.
struct Clip {
  std::string name;  ///< for reports: the path inside the corpus, with the span if there is one
  Source source;
  int label = 0;        ///< index into Corpus::classes
  std::string subject;  ///< empty if the corpus names none
  Fingerprint fingerprint;
};

/// A file that was left out, and why.
struct UnusableFile {
  std::string name;
  std::string cause;
};

/// "NAME: CAUSE", or only the cause if that quotes the name.
std::string to_string(const UnusableFile& file);

/// The list of a corpus's clips. No media file has been opened yet.
struct Corpus {
  Path location;
  std::string layout;                ///< "EmoDB", "manifest", ...
  std::vector<std::string> classes;  ///< in natural order
  std::vector<Clip> clips;
  std::vector<UnusableFile> unusable;
  std::vector<std::string> notes;  ///< what a reader of the results should know
  bool generated = false;          ///< made by the corpus generator, not recorded
};

/// Reads a known corpus's folder as downloaded, a folder per class, or a CSV manifest (docs/data.md).
Corpus read_corpus(const Path& location);

/// "data/emodb (EmoDB): 535 clips, 7 classes, 10 subjects". It also says if the corpus is generated.
std::string describe(const Corpus& corpus);

}  // namespace limbic
