#pragma once

#include <deque>
#include <map>

#include "limbic/features/face/followed_face.h"

namespace limbic {

struct TrackerOptions {
  Index crop_size = 0;       ///< the side of each sighting's crop; 0 for no crops
  double longest_gap = 0.4;  ///< seconds without a detection that are still bridged
  double steadying = 0.16;   ///< a box is averaged with those less than this many seconds away
};

/// Follows faces through a stream of frames.
///
/// Each candidate is searched for near its last box, which is quick. Whole frames are searched only now and then, or
/// while no face is in view, and what turns up is traced back through the frames still held. A frame is held for
/// `longest_gap` seconds, then its boxes are steadied and cropped and its pixels are dropped.
class FaceTracker {
 public:
  /// The detector must outlive the tracker.
  explicit FaceTracker(const FaceDetector& detector, TrackerOptions options = {})
      : detector_(&detector), options_(options) {}

  /// Frames come in order of time, which is in seconds.
  void add(double time, Image image);
  FollowedFace finish() &&;

 private:
  struct RecentFrame {
    double time = 0;
    Image image;                       // empty once settled
    std::map<Index, Face> detections;  // by candidate
  };
  struct LastSeen {
    double time = 0;
    Box box;
  };

  // Finding candidates in the newest frame.
  bool look_near(RecentFrame& frame, Index candidate, const Box& box) const;
  void follow_candidates();
  void survey();
  void admit(const Face& face);
  std::optional<Index> candidate_at(const Face& face) const;
  void trace_back(Index candidate);

  // Settling the oldest held frame, recent_[first_held_].
  void settle();
  Box steadied_box(Index candidate) const;
  std::optional<Box> bridged_box(const Sighting& previous) const;

  const FaceDetector* detector_;
  TrackerOptions options_;
  std::deque<RecentFrame> recent_;  // a few settled frames, then the held ones
  Index first_held_ = 0;
  std::vector<LastSeen> last_seen_;  // by candidate
  std::vector<Index> in_view_;       // candidates seen within the longest gap
  double last_survey_ = -std::numeric_limits<double>::infinity();
  Index vain_surveys_ = 0;  // in a row, that found no sure face
  std::vector<SightedFrame> settled_;
};

}  // namespace limbic
