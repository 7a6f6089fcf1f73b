#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "limbic/datasets/extractor.h"

namespace limbic {

/// What a network sees in one step.
struct Batch {
  std::map<std::string, Tensor> inputs;  ///< by extractor name: [batch, window_shape...]
  Tensor labels;                         ///< [batch], int32

  /// Throws, naming the inputs that there are, if there is none of this name.
  const Tensor& operator[](const std::string& name) const;
};

/// One window of one clip: a training sample.
struct Window {
  Index clip = 0;
  Index position = 0;  ///< w, where the window starts at w * hop
};

/// The shape of one of a track's windows. Throws if the track is not as Track describes it.
Shape window_shape_of(const Track& track);

/// The positions of the windows that all of a clip's tracks have. A clip without any cannot be used.
std::vector<Index> shared_windows(const std::map<std::string, Track>& tracks);
inline constexpr const char* no_shared_window = "there is no window in which it has all of the model's inputs";

/// Clips with their tracks. Copies and subsets share the tracks' memory.
class Dataset {
 public:
  struct Entry {
    Clip clip;
    std::map<std::string, Track> tracks;  ///< by extractor name
  };

  /// Every clip must have the same inputs, in the same shapes. With no classes, labels are not checked.
  Dataset(std::vector<std::string> classes, std::vector<Entry> entries);

  const std::vector<std::string>& classes() const { return classes_; }
  Index clip_count() const { return std::ssize(clips_); }
  const std::vector<Clip>& clips() const { return clips_; }
  const Clip& clip(Index index) const { return clips_[index]; }
  const Track& track(Index clip, const std::string& name) const;

  /// The windows that all of a clip's tracks have, clip after clip and in order of time. Every clip has at least one.
  const std::vector<Window>& windows() const { return windows_; }
  /// The range of windows() that belongs to a clip.
  std::span<const Window> windows_of(Index clip) const;

  /// Copies the windows' rows into one tensor for each track, on the CPU.
  Batch batch(std::span<const Window> windows) const;

  /// These clips only, in this order.
  Dataset subset(std::span<const Index> clips) const;
  /// These extractors' tracks only.
  Dataset with_inputs(const Extractors& extractors) const;

 private:
  std::vector<std::string> classes_;
  std::vector<Clip> clips_;
  std::vector<std::map<std::string, Track>> tracks_;  // [clips]
  std::vector<Window> windows_;
  std::vector<Index> first_window_;  // [clips + 1]
};

}  // namespace limbic
