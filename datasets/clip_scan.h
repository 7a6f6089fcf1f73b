#pragma once

#include <string>
#include <vector>

#include "limbic/datasets/corpus.h"
#include "limbic/datasets/progress.h"
#include "limbic/kernels/function_ref.h"

namespace limbic {

/// Opens every clip of a corpus, on all threads, for loading or inspection. `open` is given the clip's number and the
/// clip, whose file has been hashed (once, however many clips it holds), and returns what was odd about it.
///
/// A clip for which `open` throws FileError moves to the corpus's unusable files, and a class with no clip left is
/// dropped. The warnings become notes, one for each kind. Returns the former numbers of the clips that are left.
std::vector<Index> scan_clips(Corpus& corpus, const std::string& task, const Progress& progress,
                              FunctionRef<Warnings(Index number, Clip& clip)> open);

}  // namespace limbic
