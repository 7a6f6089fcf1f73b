#include "limbic/train/evaluation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "limbic/datasets/emotion_names.h"
#include "limbic/datasets/file_jobs.h"
#include "limbic/datasets/folds.h"
#include "limbic/datasets/text.h"

namespace limbic {
namespace {

/// The number of the known class that a name stands for.
std::optional<int> match_class(const std::string& name, std::span<const std::string> known) {
  auto found = std::ranges::find(known, name_key(name), name_key);
  if (found == known.end() && emotion_noun(name)) found = std::ranges::find(known, emotion_noun(name), emotion_noun);
  return found == known.end() ? std::nullopt : std::optional<int>(found - known.begin());
}

/// Labels the clips with the model's classes, and drops the others. The corpus keeps only the classes that it uses.
void keep_known_classes(Corpus& corpus, std::span<const std::string> known) {
  std::vector<std::string> kept;
  std::vector<std::string> unknown;
  std::vector<int> new_label;
  for (const std::string& name : corpus.classes) {
    const std::optional<int> match = match_class(name, known);
    new_label.push_back(match ? static_cast<int>(kept.size()) : -1);
    (match ? kept : unknown).push_back(name);
    if (match && name_key(name) != name_key(known[*match])) {
      corpus.notes.push_back(fmt::format("the class {} is taken for the model's {}", name, known[*match]));
    }
  }
  if (kept.empty() && !unknown.empty()) {
    throw FileError(corpus.location, "none of its classes ({}) is one of the model's ({})", listed(unknown),
                    listed(known));
  }
  for (Clip& clip : corpus.clips) clip.label = new_label.at(clip.label);
  const Index dropped = std::erase_if(corpus.clips, [](const Clip& clip) { return clip.label < 0; });
  if (!unknown.empty()) {
    corpus.notes.push_back(fmt::format("left out {} of classes that the model does not know: {}",
                                       counted(dropped, "clip"), listed(unknown)));
  }
  corpus.classes = kept;
}

/// The same clips and tracks, numbered by all of the model's classes.
Dataset in_model_classes(const Dataset& data, const Model& model) {
  std::vector<int> new_label;
  new_label.reserve(data.classes().size());
  for (const std::string& name : data.classes()) new_label.push_back(match_class(name, model.classes).value());
  const Extractors inputs = model.classifier->inputs();
  std::vector<Dataset::Entry> entries(data.clip_count());
  for (Index i = 0; i < data.clip_count(); ++i) {
    entries[i].clip = data.clip(i);
    entries[i].clip.label = new_label[data.clip(i).label];
    for (const auto& input : inputs) entries[i].tracks[input->name()] = data.track(i, input->name());
  }
  return {model.classes, std::move(entries)};
}

/// Says how far the test subjects are new to the model, in the split's name and in a note.
void compare_subjects(const Model& model, Results& results) {
  std::set<std::string> trained;
  for (const std::string& subject : model.subjects) trained.insert(name_key(subject));
  const std::vector<std::string> tested = subjects_of(results.corpus.clips);
  std::vector<std::string> seen = tested;
  std::erase_if(seen, [&](const std::string& subject) { return !trained.contains(name_key(subject)); });
  if (trained.empty() || tested.empty()) {
    results.split = "subjects that may have been in training";
    results.corpus.notes.emplace_back(
        "without subject ids, it is unknown whether the model was trained on these people");
  } else if (seen.empty()) {
    results.split = counted(std::ssize(tested), "new subject");
  } else {
    results.split = fmt::format("{}, {} seen in training", counted(std::ssize(tested), "subject"), seen.size());
    results.corpus.notes.push_back(fmt::format(
        "the model was trained on subjects of these names, so the score may be too good: {}", listed(seen)));
  }
}

}  // namespace

FoldResult test_classifier(const Classifier& classifier, const Dataset& data, std::span<const Index> clips) {
  const Dataset test = data.subset(clips);
  const Index classes = std::ssize(data.classes());
  const Tensor output = classifier.probabilities(test);
  if (output.shape() != Shape{test.clip_count(), classes}) {
    throw Error("the classifier's probabilities are {}, not [{}, {}] (clips, classes)", output.shape(),
                test.clip_count(), classes);
  }
  const std::vector<float> values = output.to_vector();
  FoldResult result{.test_subjects = subjects_of(test.clips())};
  Confusion confusion(classes, std::vector<Index>(classes));
  for (Index i = 0; i < test.clip_count(); ++i) {
    const std::span row(values.begin() + i * classes, classes);
    if (!std::ranges::all_of(row, [](float p) { return std::isfinite(p); })) {
      throw FileError(test.clip(i).name, "the model gives no finite probabilities for it");
    }
    const int predicted = static_cast<int>(std::ranges::max_element(row) - row.begin());
    ++confusion[test.clip(i).label][predicted];
    result.tested.push_back({clips[i], predicted, {row.begin(), row.end()}});
  }
  result.scores = scores_of(std::move(confusion));
  return result;
}

Results evaluate(const Model& model, Corpus corpus, const Path& cache, const Progress& progress) {
  keep_known_classes(corpus, model.classes);
  const LoadedCorpus loaded =
      load_corpus(std::move(corpus), model.classifier->inputs(), {.cache = cache, .allow_one_class = true}, progress);
  const Dataset data = in_model_classes(loaded.dataset, model);
  std::vector<Index> all(data.clip_count());
  std::iota(all.begin(), all.end(), 0);
  Results results{.corpus = loaded.corpus,
                  .models = {{model.type.name, model.type.settings, {test_classifier(*model.classifier, data, all)}}}};
  results.corpus.classes = model.classes;
  results.corpus.clips = data.clips();

  std::vector<std::string>& notes = results.corpus.notes;
  std::vector<std::string> untested;
  for (std::size_t c = 0; c < model.classes.size(); ++c) {
    if (results.models[0].folds[0].scores.classes[c].clips == 0) untested.push_back(model.classes[c]);
  }
  if (!untested.empty()) notes.push_back("classes of the model that the data lacks: " + listed(untested));
  if (model.generated && !loaded.corpus.generated) notes.emplace_back("the model was trained on generated data");
  compare_subjects(model, results);
  for (const std::string& note : std::span(notes).subspan(loaded.corpus.notes.size())) progress.warn(note);
  return results;
}

PredictedFiles predict_files(const Model& model, std::span<const Path> files, const Progress& progress) {
  std::vector<Prediction> predictions(files.size());
  const auto faults = run_file_jobs(std::ssize(files), "predicting", progress,
                                    [&](Index i) { predictions[i] = model.predict(files[i]); });
  PredictedFiles result;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string name = files[i].string();
    for (const std::string& warning : predictions[i].warnings) progress.warn(fmt::format("{}: {}", name, warning));
    if (faults[i]) {
      result.unusable.push_back({name, *faults[i]});
    } else {
      result.predictions.emplace_back(files[i], std::move(predictions[i]));
    }
  }
  return result;
}

}  // namespace limbic
