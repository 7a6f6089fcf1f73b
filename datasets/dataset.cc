#include "limbic/datasets/dataset.h"

#include <algorithm>
#include <cstring>

#include "limbic/datasets/text.h"
#include "limbic/kernels/parallel.h"

namespace limbic {
namespace {

/// What `inputs` holds under a name.
template <class Value>
const Value& input_named(const std::map<std::string, Value>& inputs, const std::string& name) {
  if (const auto found = inputs.find(name); found != inputs.end()) return found->second;
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const auto& input : inputs) names.push_back(input.first);
  throw Error("there is no input \"{}\", only: {}", name, listed(names));
}

/// Copies the rows of one window to `to`.
void copy_window(const Track& track, Index position, Index steps, Index row_bytes, std::byte* to) {
  const auto* rows = static_cast<const std::byte*>(track.rows.raw_data());
  const std::int32_t* numbers = track.windows.data<std::int32_t>() + position * steps;
  for (Index step = 0; step < steps;) {
    Index run = 1;  // of rows that lie one after another
    while (step + run < steps && numbers[step + run] == numbers[step] + run) ++run;
    std::memcpy(to + step * row_bytes, rows + numbers[step] * row_bytes, run * row_bytes);
    step += run;
  }
}

}  // namespace

const Tensor& Batch::operator[](const std::string& name) const { return input_named(inputs, name); }

Shape window_shape_of(const Track& track) {
  const Tensor& rows = track.rows;
  const Tensor& windows = track.windows;
  const auto is_plain = [](const Tensor& tensor) {
    return tensor.defined() && tensor.rank() >= 1 && tensor.is_contiguous() && tensor.device() == Device::cpu;
  };
  if (!is_plain(rows) || !is_plain(windows) || windows.dtype() != DType::int32) {
    throw Error("Track: the rows and the int32 windows must be contiguous tensors on the CPU");
  }
  const std::span numbers(windows.data<std::int32_t>(), windows.count());
  if (!numbers.empty() && std::ranges::max(numbers) >= rows.size(0)) {
    throw Error("Track: a window refers to row {} of {}", std::ranges::max(numbers), rows.size(0));
  }
  return windows.shape().from(1) + rows.shape().from(1);
}

std::vector<Index> shared_windows(const std::map<std::string, Track>& tracks) {
  const auto all_have = [&](Index position, bool whole) {
    return std::ranges::all_of(tracks, [&](const auto& named) {
      const Tensor& windows = named.second.windows;
      if (position >= windows.size(0)) return false;
      const Index steps = windows.count() / windows.size(0);
      const std::span numbers(windows.data<std::int32_t>() + position * steps, steps);
      return !whole || std::ranges::none_of(numbers, [](std::int32_t row) { return row < 0; });
    });
  };
  std::vector<Index> positions;
  for (Index position = 0; !tracks.empty() && all_have(position, false); ++position) {
    if (all_have(position, true)) positions.push_back(position);
  }
  return positions;
}

Dataset::Dataset(std::vector<std::string> classes, std::vector<Entry> entries) : classes_(std::move(classes)) {
  first_window_.push_back(0);
  for (Entry& entry : entries) {
    const Clip& clip = clips_.emplace_back(std::move(entry.clip));
    const auto& tracks = tracks_.emplace_back(std::move(entry.tracks));
    if (clip.label < 0 || (clip.label >= std::ssize(classes_) && !classes_.empty())) {
      throw Error("{}: its label is {}, but there are {} classes", clip.name, clip.label, classes_.size());
    }
    if (tracks.size() != tracks_[0].size()) throw Error("{}: its inputs are not those of the first clip", clip.name);
    for (const auto& [name, own] : tracks) {
      const Track& first = track(0, name);
      const Shape shape = window_shape_of(own);
      if (shape != window_shape_of(first) || own.windows.rank() != first.windows.rank() ||
          own.rows.dtype() != first.rows.dtype()) {
        throw Error("{}: its windows of \"{}\" are {} {}, but the first clip's are {} {}", clip.name, name, shape,
                    name_of(own.rows.dtype()), window_shape_of(first), name_of(first.rows.dtype()));
      }
    }
    for (const Index position : shared_windows(tracks)) windows_.push_back({clip_count() - 1, position});
    if (std::ssize(windows_) == first_window_.back()) throw FileError(clip.name, "{}", no_shared_window);
    first_window_.push_back(std::ssize(windows_));
  }
}

const Track& Dataset::track(Index clip, const std::string& name) const { return input_named(tracks_.at(clip), name); }

std::span<const Window> Dataset::windows_of(Index clip) const {
  return {windows_.begin() + first_window_.at(clip), windows_.begin() + first_window_.at(clip + 1)};
}

Batch Dataset::batch(std::span<const Window> windows) const {
  constexpr Index bytes_per_thread = 1 << 18;
  const Index size = std::ssize(windows);
  Batch batch{.labels = Tensor::empty({size}, DType::int32)};
  auto* labels = batch.labels.data<std::int32_t>();
  for (Index i = 0; i < size; ++i) {
    const Window& window = windows[i];
    if (window.clip < 0 || window.clip >= clip_count() ||
        !std::ranges::binary_search(windows_of(window.clip), window.position, {}, &Window::position)) {
      throw Error("Dataset::batch: clip {} has no window {}", window.clip, window.position);
    }
    labels[i] = clips_[window.clip].label;
  }
  if (tracks_.empty()) return batch;

  for (const auto& input : tracks_[0]) {
    const Shape steps = input.second.windows.shape().from(1);
    const Shape row = input.second.rows.shape().from(1);
    const Tensor values = Tensor::empty(Shape{size} + steps + row, input.second.rows.dtype());
    const Index row_bytes = row.count() * size_of(values.dtype());
    const Index window_bytes = std::max<Index>(steps.count() * row_bytes, 1);
    auto* to = static_cast<std::byte*>(values.raw_data());
    parallel_for(size, bytes_per_thread / window_bytes, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Track& from = track(windows[i].clip, input.first);
        copy_window(from, windows[i].position, steps.count(), row_bytes, to + i * window_bytes);
      }
    });
    batch.inputs.emplace(input.first, values);
  }
  return batch;
}

Dataset Dataset::subset(std::span<const Index> clips) const {
  std::vector<Entry> entries;
  entries.reserve(clips.size());
  for (const Index clip : clips) {
    if (clip < 0 || clip >= clip_count()) throw Error("Dataset::subset: no clip {} among {}", clip, clip_count());
    entries.push_back({clips_[clip], tracks_[clip]});
  }
  return {classes_, std::move(entries)};
}

Dataset Dataset::with_inputs(const Extractors& extractors) const {
  std::vector<Entry> entries(clips_.size());
  for (Index clip = 0; clip < clip_count(); ++clip) {
    entries[clip].clip = clips_[clip];
    for (const auto& extractor : extractors) entries[clip].tracks[extractor->name()] = track(clip, extractor->name());
  }
  return {classes_, std::move(entries)};
}

}  // namespace limbic
