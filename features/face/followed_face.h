#pragma once

#include <optional>
#include <vector>

#include "limbic/features/face/detector.h"
#include "limbic/features/recording.h"

namespace limbic {

/// One candidate in one frame. A candidate is something face-like that is seen in much the same place over time.
struct Sighting {
  Index candidate = 0;
  Box box;               ///< steadied
  double score = 0;      ///< the detector's
  bool bridged = false;  ///< the detector missed it here, and the box comes from the frames before and after
  Image crop;
};

struct SightedFrame {
  double time = 0;
  std::vector<Sighting> sightings;
};

struct FollowedFrame {
  double time = 0;
  std::optional<Sighting> face;
  std::vector<Box> other_faces;
};

/// The face that a recording is about, in each of its frames.
struct FollowedFace {
  std::vector<FollowedFrame> frames;
  Warnings warnings;

  bool found() const;
};

/// Tells the followed face from second faces and stray boxes, with the whole recording in view, so that it does not
/// matter which came first. Strays are brief, have low scores or lie on a face's neck or chest. Of the rest, the face
/// with the most area over time is followed. So is any that stays for a while and is not on screen with it: the next
/// shot.
FollowedFace choose_face(std::vector<SightedFrame> frames);

}  // namespace limbic
