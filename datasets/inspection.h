#pragma once

#include <map>

#include "limbic/datasets/corpus.h"
#include "limbic/datasets/progress.h"

namespace limbic {

/// How much a class or a subject has.
struct Share {
  std::string name;
  Index clips = 0;
  double seconds = 0;
};

struct Inspection {
  Corpus corpus;                         ///< its usable clips; its unusable files and notes are complete
  std::vector<double> durations;         ///< [clips], seconds
  std::vector<Share> classes;            ///< in natural order
  std::vector<Share> subjects;           ///< in natural order
  std::map<std::string, Index> formats;  ///< how many clips have "sound at 16000 Hz, 1 channel" or "640x480 pictures"
  std::vector<std::vector<std::string>> duplicates;  ///< groups of clips with the same sound, or the same bytes
};

/// Opens every clip and decodes its sound. A clip is usable if its sound or its picture is; no face is looked for.
Inspection inspect(Corpus corpus, const Progress& progress = {});

}  // namespace limbic
