#pragma once

#include "limbic/features/face/followed_face.h"
#include "limbic/features/media/video.h"

namespace limbic {

/// Decodes a video, a folder of frames or a still image, and follows its face. With a `crop_size`, each frame's face
/// comes with a crop. The warnings include the decoder's.
FollowedFace follow_face(const Path& file, const FaceDetector& detector, const VideoOptions& video = {},
                         Index crop_size = 0);

/// The faces in every stored frame of a file. In a video, they are the followed face and any second faces. In a still
/// image they are all that the detector finds, with the largest in the followed face's place.
FollowedFace find_faces(const Path& file, const FaceDetector& detector = face_detector());

/// The contact sheet of what find_faces() returned for this file, which is decoded again.
Image draw_faces(const Path& file, const FollowedFace& faces);

}  // namespace limbic
