#include "limbic/datasets/face_scan.h"

#include "limbic/features/face/contact_sheet.h"
#include "limbic/features/face/tracker.h"

namespace limbic {
namespace {

FollowedFace follow_to_end(FaceTracker tracker, VideoReader& reader) {
  while (std::optional<Frame> frame = reader.next()) tracker.add(frame->time, std::move(frame->image));
  FollowedFace result = std::move(tracker).finish();
  result.warnings.insert(result.warnings.begin(), reader.warnings().begin(), reader.warnings().end());
  return result;
}

FollowedFrame all_faces(const Frame& still, const FaceDetector& detector) {
  FollowedFrame result{.time = still.time};
  for (const Face& face : detector.detect(still.image, {.min_size = smallest_face(still.image)})) {
    if (result.face) {
      result.other_faces.push_back(face.box);
    } else {
      result.face = Sighting{.box = face.box, .score = face.score};
    }
  }
  return result;
}

}  // namespace

FollowedFace follow_face(const Path& file, const FaceDetector& detector, const VideoOptions& video, Index crop_size) {
  VideoReader reader(file, video);
  return follow_to_end(FaceTracker(detector, {.crop_size = crop_size}), reader);
}

FollowedFace find_faces(const Path& file, const FaceDetector& detector) {
  VideoReader reader(file, {.frame_rate = 0});
  std::optional<Frame> first = reader.next();
  if (!first) throw FileError(file, "has no picture");
  std::optional<Frame> second = reader.next();
  if (!second) return {{all_faces(*first, detector)}, reader.warnings()};

  FaceTracker tracker(detector);
  tracker.add(first->time, std::move(first->image));
  tracker.add(second->time, std::move(second->image));
  return follow_to_end(std::move(tracker), reader);
}

Image draw_faces(const Path& file, const FollowedFace& faces) {
  ContactSheet sheet(std::ssize(faces.frames));
  VideoReader reader(file, {.frame_rate = 0, .channels = 3});
  for (Index i = 0; i < std::ssize(faces.frames); ++i) {
    const std::optional<Frame> frame = reader.next();
    if (!frame) throw FileError(file, "has only {} of the {} frames that were searched", i, faces.frames.size());
    sheet.draw(i, frame->image, faces.frames[i]);
  }
  return sheet.image();
}

}  // namespace limbic
