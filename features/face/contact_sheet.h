#pragma once

#include <vector>

#include "limbic/features/face/followed_face.h"

namespace limbic {

/// A colour picture of up to 24 frames, evenly spread over a recording, with the faces drawn in: the followed one in
/// green, or in yellow where it is bridged, and others in blue. A frame without a face has a red border. A single
/// frame is drawn large.
class ContactSheet {
 public:
  explicit ContactSheet(Index frame_count);

  bool shows(Index frame) const;
  /// Does nothing for a frame that is not shown.
  void draw(Index frame, const Image& image, const FollowedFrame& faces);

  const Image& image() const { return sheet_; }

 private:
  std::vector<Index> shown_;
  Image sheet_;  // sized by the first frame drawn
};

}  // namespace limbic
