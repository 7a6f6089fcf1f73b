#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "limbic/datasets/corpus.h"

namespace limbic {

/// One fold, as indices of clips. A clip that repeats a test clip's content is on neither side.
struct Split {
  std::vector<Index> train;
  std::vector<Index> test;
  std::vector<std::string> test_subjects;  ///< in natural order
};

enum class SplitBy {
  subject,  ///< a subject's fold is its place in natural order (2 before 10), modulo the number of folds
  clip      ///< each class is shuffled and dealt out. One person may be on both sides, which flatters the score
};

/// As a number of folds: as many as there are subjects.
inline constexpr Index leave_one_subject_out = -1;

struct FoldOptions {
  Index folds = 5;
  SplitBy by = SplitBy::subject;
  std::uint64_t seed = 0;  ///< for a split by clip
  /// For choosing settings: each fold sets its test clips aside, and scores the next fold's in their place.
  bool validation = false;
};

/// Every clip is tested in exactly one fold. Throws if a split by subject meets clips without one, or if there are
/// fewer subjects (or clips) than folds.
std::vector<Split> make_folds(std::span<const Clip> clips, const FoldOptions& options = {});

/// What stands beside a score: "5 folds by subject", "leave one subject out", "5 folds by clip".
std::string to_string(const FoldOptions& options);

/// The subjects that the clips name, in natural order.
std::vector<std::string> subjects_of(std::span<const Clip> clips);

}  // namespace limbic
