#include "limbic/train/gradient_trainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "limbic/datasets/batch_source.h"
#include "limbic/datasets/folds.h"
#include "limbic/layers/losses.h"
#include "limbic/optim/schedule.h"
#include "limbic/tensor/device.h"
#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/map.h"
#include "limbic/tensor/ops/reduce.h"
#include "limbic/train/training_step.h"

namespace limbic {
namespace {

/// What each fork of the run's random numbers is for.
enum Purpose : std::uint64_t { dropout_noise, window_order, held_out_fold };

std::vector<double> class_shares(const Dataset& data) {
  std::vector<double> shares(data.classes().size());
  for (const Window& window : data.windows()) shares[data.clip(window.clip).label] += 1.0 / data.windows().size();
  return shares;
}

Tensor balancing_weights(const Dataset& data) {
  std::vector<float> weights;
  for (const double share : class_shares(data)) weights.push_back(share > 0 ? 1 / share : 0);
  return Tensor::from({std::ssize(weights)}, weights);
}

/// The loss of the best guess that ignores the input: the entropy of the classes.
double guessing_loss(const Dataset& data) {
  double entropy = 0;
  for (const double share : class_shares(data)) entropy -= share > 0 ? share * std::log(share) : 0;
  return entropy;
}

Schedule schedule_of(const Settings& settings, Index steps_per_epoch) {
  const double rate = settings.number("learning_rate");
  const Index steps = settings.integer("epochs") * steps_per_epoch;
  const Index warmup = std::min<Index>(std::llround(settings.number("warmup") * steps_per_epoch), steps - 1);
  const bool is_cosine = settings.text("schedule") == "cosine";
  return with_warmup(is_cosine ? cosine_schedule(rate, steps - warmup) : constant_schedule(rate), warmup);
}

/// How many rows of logits have their maximum at the label. It stays on the device.
Tensor count_correct(const Tensor& logits, const Tensor& labels) {
  return sum(equal(cast(argmax(logits), DType::float32), cast(labels, DType::float32)));
}

/// Holds out about `share` of the subjects, or of the clips if they name none.
Split hold_out(const Dataset& data, double share, Random random) {
  std::vector<Clip> clips;
  clips.reserve(data.clip_count());
  for (Index i = 0; i < data.clip_count(); ++i) clips.push_back(data.clip(i));
  const Index subjects = std::ssize(subjects_of(clips));
  if (subjects == 1) throw Error("setting \"validation\" needs at least two training subjects, and there is one");
  const double units = subjects > 0 ? subjects : data.clip_count();
  const Index folds = std::llround(std::min(1 / share, units));
  return make_folds(clips,
                    {folds, subjects > 0 ? SplitBy::subject : SplitBy::clip, random.bits()})[random.below(folds)];
}

/// Scores each epoch on held-out clips, and remembers the weights of the one with the lowest loss.
class BestEpoch {
 public:
  explicit BestEpoch(Dataset data) : data_(std::move(data)) {
    std::vector<std::int32_t> labels;
    for (const Window& window : data_.windows()) labels.push_back(data_.clip(window.clip).label);
    labels_ = Tensor::from({std::ssize(labels)}, labels);
  }

  void consider(const Network& network, Epoch& epoch) {
    const Tensor logits = network.predict(data_);
    epoch.validation_loss = cross_entropy(logits, labels_).item();
    epoch.validation_accuracy = count_correct(logits, labels_).item() / labels_.count();
    ++epochs_since_;
    if (!state_.empty() && !(*epoch.validation_loss < loss_)) return;
    loss_ = *epoch.validation_loss;
    state_ = network.state();
    epochs_since_ = 0;
  }

  Index epochs_since() const { return epochs_since_; }
  const NamedTensors& state() const { return state_; }

 private:
  Dataset data_;
  Tensor labels_;
  double loss_ = 0;
  NamedTensors state_;
  Index epochs_since_ = 0;
};

class Loop {
 public:
  Loop(Network& network, const Settings& settings, const Dataset& data, const FitContext& context)
      : windows_(std::ssize(data.windows())),
        device_(network.device()),
        batches_(data, device_),
        context_(context),
        step_(network, settings, context.random.fork(dropout_noise),
              settings.flag("balance") ? balancing_weights(data) : Tensor()),
        batch_size_(settings.integer("batch")),
        steps_per_epoch_(ceil_div(windows_, batch_size_)),
        total_steps_(settings.integer("epochs") * steps_per_epoch_),
        schedule_(schedule_of(settings, steps_per_epoch_)) {
    report(0);
  }

  /// An epoch's order depends on its number alone, and not on those before it.
  Epoch run_epoch(Index number) {
    std::vector<std::int32_t> order(windows_);
    std::iota(order.begin(), order.end(), 0);
    context_.random.fork(window_order).fork(number).shuffle(order);
    batches_.set_order(std::move(order));
    for (const Tensor& total : {losses_, correct_}) total.assign(scalar_beside(total, 0));
    for (Index i = 0; i < steps_per_epoch_; ++i) {
      const Index step = number * steps_per_epoch_ + i;
      const double rate = schedule_(step);
      if (rate != step_.optimizer().learning_rate()) step_.optimizer().set_learning_rate(rate);
      take_step(i * batch_size_, std::min(batch_size_, windows_ - i * batch_size_));
      if (step + 1 < total_steps_) report(step + 1);
    }
    const Epoch epoch{losses_.item() / windows_, correct_.item() / windows_};
    if (!std::isfinite(epoch.loss)) {
      throw Error("training diverged in epoch {}: the loss is {}; try a lower learning_rate", number + 1, epoch.loss);
    }
    detail_ = fmt::format("epoch {}, loss {:.3f}", number + 1, epoch.loss);
    return epoch;
  }

  void finish() { report(total_steps_); }

 private:
  /// On a GPU all of this is one replay: gathering the batch, the step, and adding up its scores.
  void take_step(Index first, Index size) {
    replayer_(batches_.fetch(first, size), [&](const std::vector<Tensor>& fetched) {
      const Batch batch = batches_.assemble(fetched);
      const auto [loss, logits] = step_(batch);
      map_into(losses_, Function::add, losses_, loss * size);
      map_into(correct_, Function::add, correct_, count_correct(logits, batch.labels));
      return std::vector<Tensor>();
    });
  }

  void report(Index done) const { context_.progress.step({"training", done, total_steps_, detail_}); }

  Index windows_;
  Device device_;
  BatchSource batches_;
  const FitContext& context_;
  TrainingStep step_;
  Index batch_size_, steps_per_epoch_, total_steps_;
  Schedule schedule_;
  std::string detail_;
  // The epoch's sums.
  Tensor losses_ = Tensor::zeros({}, DType::float32, device_);
  Tensor correct_ = Tensor::zeros({}, DType::float32, device_);
  Replayer replayer_{device_};
};

}  // namespace

FitReport GradientTrainer::train(Network& network, const Settings& settings, const Dataset& data,
                                 const FitContext& context) const {
  if (data.clip_count() == 0) throw Error("there are no clips to train on");
  const RunScope run(network.device());
  Dataset training = data;
  std::optional<BestEpoch> best;
  if (settings.number("validation") > 0) {
    const Split split = hold_out(data, settings.number("validation"), context.random.fork(held_out_fold));
    training = data.subset(split.train);
    best.emplace(data.subset(split.test));
  }
  network.prepare(training);

  FitReport report;
  Loop loop(network, settings, training, context);
  const Index patience = settings.integer("patience");
  for (Index number = 0; number < settings.integer("epochs"); ++number) {
    report.epochs.push_back(loop.run_epoch(number));
    if (best) best->consider(network, report.epochs.back());
    if (best && patience > 0 && best->epochs_since() >= patience) break;
  }
  loop.finish();
  if (best) network.load_state(best->state());

  const double last_loss = report.epochs.back().loss;
  if (last_loss > 0.95 * guessing_loss(training)) {
    report.warnings.push_back(fmt::format(
        "the loss did not fall: it is {:.3f} after {} epoch(s), and guessing gives {:.3f}, so the network has learnt "
        "little; try more epochs or another learning_rate",
        last_loss, report.epochs.size(), guessing_loss(training)));
  }
  return report;
}

}  // namespace limbic
