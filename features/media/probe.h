#pragma once

#include "limbic/kernels/index.h"
#include "limbic/tensor/files.h"

namespace limbic {

enum class MediaKind { sound, video, image, other };

/// What the extension promises, in any letter case. The file is not opened.
MediaKind media_kind(const Path& file);

struct MediaInfo {
  double duration = 0;  ///< seconds; 0 for a still image
  bool has_sound = false;
  bool has_picture = false;  ///< cover art does not count
  int sample_rate = 0;
  int channels = 0;  ///< of the sound
  Index width = 0;   ///< as displayed
  Index height = 0;
  double frame_rate = 0;  ///< the mean, if it varies; 0 for a still image
};

/// Describes a sound, video or image file or a folder of frames, from the headers wherever they tell. Throws FileError
/// if it is none of these.
MediaInfo probe_media(const Path& file);

}  // namespace limbic
