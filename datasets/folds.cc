#include "limbic/datasets/folds.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "limbic/datasets/repeats.h"
#include "limbic/datasets/text.h"
#include "limbic/features/natural_order.h"
#include "limbic/tensor/random.h"

namespace limbic {
namespace {

// Both return the fold of each clip.

std::vector<Index> deal_subjects(std::span<const Clip> clips, Index folds) {
  const std::vector<std::string> subjects = subjects_of(clips);
  if (subjects.empty()) {
    throw Error(
        "the data has no subject ids, so folds cannot keep people apart. List the clips in a manifest with a subject "
        "column, or ask for a split by clip (--split clip), whose score may be too good");
  }
  const Index needed = folds == leave_one_subject_out ? 2 : folds;
  if (std::ssize(subjects) < needed) {
    throw Error("{} folds need at least {} subjects, but there {} only {} ({}){}", needed, needed,
                subjects.size() == 1 ? "is" : "are", subjects.size(), listed(subjects),
                subjects.size() > 1 ? ": ask for fewer folds" : "");
  }
  std::map<std::string, Index> place;
  for (Index i = 0; i < std::ssize(subjects); ++i) place[subjects[i]] = i;
  std::vector<Index> fold_of;
  for (const Clip& clip : clips) {
    if (clip.subject.empty()) throw Error("{}: has no subject, which folds by subject need of every clip", clip.name);
    fold_of.push_back(folds == leave_one_subject_out ? place[clip.subject] : place[clip.subject] % folds);
  }
  return fold_of;
}

std::vector<Index> deal_clips(std::span<const Clip> clips, Index folds, std::uint64_t seed) {
  if (folds == leave_one_subject_out) throw UsageError("a split by clip cannot leave one subject out");
  if (std::ssize(clips) < folds) throw Error("{} folds need at least {} clips, not {}", folds, folds, clips.size());
  std::vector<Index> order(clips.size());
  std::iota(order.begin(), order.end(), 0);
  Random(seed).shuffle(order);
  std::map<int, std::vector<Index>> of_class;
  for (const Index clip : order) of_class[clips[clip].label].push_back(clip);
  std::vector<Index> fold_of(clips.size());
  Index dealt = 0;
  for (const auto& [label, members] : of_class) {
    for (const Index clip : members) fold_of[clip] = dealt++ % folds;
  }
  return fold_of;
}

std::vector<std::string> in_natural_order(const std::set<std::string>& names) {
  std::vector<std::string> sorted(names.begin(), names.end());
  std::erase(sorted, "");
  std::ranges::sort(sorted, natural_less);
  return sorted;
}

}  // namespace

std::vector<Split> make_folds(std::span<const Clip> clips, const FoldOptions& options) {
  if (options.folds < 2 && options.folds != leave_one_subject_out) {
    throw UsageError("there must be at least 2 folds, not {}", options.folds);
  }
  const std::vector<Index> fold_of = options.by == SplitBy::subject ? deal_subjects(clips, options.folds)
                                                                    : deal_clips(clips, options.folds, options.seed);
  std::vector<Split> splits(std::ranges::max(fold_of) + 1);
  if (options.validation && splits.size() < 3) throw UsageError("validation inside the folds needs at least 3 of them");
  for (Index fold = 0; fold < std::ssize(splits); ++fold) {
    Split& split = splits[fold];
    const Index scored = options.validation ? (fold + 1) % std::ssize(splits) : fold;
    ContentSet tested;
    std::set<std::string> subjects;
    for (Index i = 0; i < std::ssize(clips); ++i) {
      if (fold_of[i] == fold || fold_of[i] == scored) tested.add(clips[i]);
      if (fold_of[i] != scored) continue;
      split.test.push_back(i);
      subjects.insert(clips[i].subject);
    }
    split.test_subjects = in_natural_order(subjects);
    for (Index i = 0; i < std::ssize(clips); ++i) {
      if (fold_of[i] != fold && fold_of[i] != scored && !tested.is_repeated_by(clips[i])) split.train.push_back(i);
    }
    if (split.train.empty()) {
      throw Error("fold {} has nothing to train on: every other clip repeats the content of a test clip", fold + 1);
    }
  }
  return splits;
}

std::string to_string(const FoldOptions& options) {
  const std::string prefix = options.validation ? "validation inside " : "";
  if (options.folds == leave_one_subject_out) return prefix + "leave one subject out";
  return fmt::format("{}{} folds by {}", prefix, options.folds, options.by == SplitBy::subject ? "subject" : "clip");
}

std::vector<std::string> subjects_of(std::span<const Clip> clips) {
  std::set<std::string> subjects;
  for (const Clip& clip : clips) subjects.insert(clip.subject);
  return in_natural_order(subjects);
}

}  // namespace limbic
