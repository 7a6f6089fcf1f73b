#include "limbic/features/face/tracker.h"

#include <cmath>
#include <ranges>

#include "limbic/features/image_ops.h"

namespace limbic {
namespace {

constexpr double same_face_overlap = 0.4;
constexpr double size_change = 1.25;     // the range of sizes searched round the last one, as a factor
constexpr double search_area = 1.5;      // times the last box
constexpr double survey_interval = 0.4;  // seconds between searches for other faces while one is in view
constexpr Index most_faces = 6;          // followed at once, in a crowd
constexpr Index most_held_frames = 60;   // at very high frame rates
constexpr double time_tolerance = 1e-6;

Image thumbnail(const Image& image, const Box& box) { return resample(image, box, 24, 24); }

/// Whether the pictures correlate, and the first is no faded copy of the second. A blank picture resembles nothing.
bool resembles(const Image& picture, const Image& face) {
  const double variance = covariance(picture, picture);
  const double face_variance = covariance(face, face);
  return variance > face_variance / 4 && covariance(picture, face) > 0.5 * std::sqrt(variance * face_variance);
}

bool is_flat(const Image& image) {
  const auto [darkest, brightest] = std::ranges::minmax(image.pixels);
  return brightest - darkest < 16;
}

}  // namespace

void FaceTracker::add(double time, Image image) {
  recent_.push_back({time, std::move(image)});
  follow_candidates();
  survey();
  for (const auto& [candidate, face] : recent_.back().detections) last_seen_[candidate] = {time, face.box};

  const double hold = std::max(options_.longest_gap, options_.steadying);
  while (time - recent_[first_held_].time > hold || std::ssize(recent_) - first_held_ > most_held_frames) settle();
}

FollowedFace FaceTracker::finish() && {
  while (first_held_ < std::ssize(recent_)) settle();
  return choose_face(std::move(settled_));
}

/// Records the best face near `box` as the candidate's, unless it is another candidate's already.
bool FaceTracker::look_near(RecentFrame& frame, Index candidate, const Box& box) const {
  const std::vector<Face> faces = detector_->detect(
      frame.image,
      {.min_size = box.width / size_change, .max_size = box.width * size_change, .region = box.scaled(search_area)});
  if (faces.empty()) return false;
  const Face face = std::ranges::max(faces, {}, &Face::score);
  const auto is_same = [&](const Face& other) { return overlap(face.box, other.box) > same_face_overlap; };
  if (std::ranges::any_of(frame.detections | std::views::values, is_same)) return false;
  frame.detections[candidate] = face;
  return true;
}

void FaceTracker::follow_candidates() {
  RecentFrame& frame = recent_.back();
  const double previous_time = recent_[std::max<Index>(std::ssize(recent_) - 2, 0)].time;
  std::erase_if(in_view_, [&](Index candidate) {
    return previous_time - last_seen_[candidate].time > options_.longest_gap + time_tolerance;
  });
  for (const Index candidate : in_view_) look_near(frame, candidate, last_seen_[candidate].box);
}

/// Searches the whole frame, if that is due.
void FaceTracker::survey() {
  const RecentFrame& frame = recent_.back();
  const auto largest_sure_face = [&] {
    double size = 0;
    for (const Face& face : frame.detections | std::views::values) {
      if (face.score >= sure_face_score) size = std::max(size, face.box.width);
    }
    return size;
  };
  const auto search_from = [&](double min_size) {
    for (const Face& face : detector_->detect(frame.image, {.min_size = min_size})) admit(face);
  };

  if (largest_sure_face() == 0) {
    if (is_flat(frame.image)) return;
    // Halving the size quadruples the work, so small faces are tried last and less often.
    const double side = std::min(frame.image.width, frame.image.height);
    search_from(side / 4);
    if (largest_sure_face() == 0 && vain_surveys_ % 8 == 0) search_from(side / 16);
    if (largest_sure_face() == 0 && vain_surveys_ % 64 == 0) search_from(smallest_face(frame.image));
    ++vain_surveys_;
  }
  if (largest_sure_face() > 0) {
    vain_surveys_ = 0;
    if (frame.time - last_survey_ < survey_interval - time_tolerance) return;
    last_survey_ = frame.time;
    search_from(largest_sure_face() / 2);
  }
}

/// Gives a face from a survey to the candidate that it belongs to, or to a new one.
void FaceTracker::admit(const Face& face) {
  RecentFrame& frame = recent_.back();
  for (Face& known : frame.detections | std::views::values) {
    if (overlap(face.box, known.box) <= same_face_overlap) continue;
    if (face.score > known.score) known = face;
    return;
  }
  const auto is_no_less = [&](const Face& known) {
    return known.box.area() * known.score >= face.box.area() * face.score;
  };
  if (std::ranges::count_if(frame.detections | std::views::values, is_no_less) >= most_faces) return;

  const Index candidate = candidate_at(face).value_or(std::ssize(last_seen_));
  if (candidate == std::ssize(last_seen_)) last_seen_.emplace_back();
  if (std::ranges::count(in_view_, candidate) == 0) in_view_.push_back(candidate);
  frame.detections[candidate] = face;
  trace_back(candidate);
}

/// Of the candidates missing from this frame, the one that was last seen where the face is. A sure face may have
/// jumped from further away.
std::optional<Index> FaceTracker::candidate_at(const Face& face) const {
  std::optional<Index> latest;
  for (Index candidate = 0; candidate < std::ssize(last_seen_); ++candidate) {
    const auto& [time, box] = last_seen_[candidate];
    if (recent_.back().detections.contains(candidate) || (latest && time <= last_seen_[*latest].time)) continue;
    const bool jumped = face.score >= sure_face_score && std::abs(std::log(face.box.width / box.width)) < 0.2 &&
                        std::abs(face.box.x - box.x) < box.width && std::abs(face.box.y - box.y) < box.height / 2;
    if (jumped || overlap(face.box, box) > same_face_overlap) latest = candidate;
  }
  return latest;
}

void FaceTracker::trace_back(Index candidate) {
  Box box = recent_.back().detections.at(candidate).box;
  for (Index i = std::ssize(recent_) - 2; i >= first_held_ && !recent_[i].detections.contains(candidate); --i) {
    if (look_near(recent_[i], candidate, box)) box = recent_[i].detections.at(candidate).box;
  }
}

void FaceTracker::settle() {
  RecentFrame& frame = recent_[first_held_];
  std::vector<Sighting> sightings;
  sightings.reserve(frame.detections.size());
  for (const auto& [candidate, face] : frame.detections) {
    sightings.push_back({.candidate = candidate, .box = steadied_box(candidate), .score = face.score});
  }
  if (!settled_.empty()) {
    for (const Sighting& previous : settled_.back().sightings) {
      if (frame.detections.contains(previous.candidate)) continue;
      if (const std::optional<Box> box = bridged_box(previous)) {
        sightings.push_back({.candidate = previous.candidate, .box = *box, .bridged = true});
      }
    }
  }
  if (const Index size = options_.crop_size; size > 0) {
    for (Sighting& sighting : sightings) sighting.crop = resample(frame.image, sighting.box, size, size);
  }
  settled_.push_back({frame.time, std::move(sightings)});

  frame.image = {};
  for (++first_held_; first_held_ > most_held_frames; --first_held_) recent_.pop_front();
}

/// The mean of the detections round about, with weights that fall linearly with time. A jump is not smoothed over.
Box FaceTracker::steadied_box(Index candidate) const {
  const RecentFrame& frame = recent_[first_held_];
  const Box& detected = frame.detections.at(candidate).box;
  Box mean = detected;
  double total = 1;
  for (const RecentFrame& other : recent_) {
    const double distance = std::abs(other.time - frame.time);
    if (&other == &frame || distance >= options_.steadying || !other.detections.contains(candidate)) continue;
    const Box& box = other.detections.at(candidate).box;
    if (overlap(box, detected) < 0.6) continue;
    const double weight = 1 - distance / options_.steadying;
    total += weight;
    mean = blend(mean, box, weight / total);
  }
  return mean;
}

/// A step from the previous frame's box towards the next detection, if that comes soon enough and the picture still
/// looks like the face. Only a gap's first frame can be too far from its end, and a gap is bridged from there or not.
std::optional<Box> FaceTracker::bridged_box(const Sighting& previous) const {
  const RecentFrame& frame = recent_[first_held_];
  for (Index i = first_held_ + 1; i < std::ssize(recent_); ++i) {
    const RecentFrame& next = recent_[i];
    if (next.time - frame.time > options_.longest_gap + time_tolerance) break;
    if (!next.detections.contains(previous.candidate)) continue;
    const Box& target = next.detections.at(previous.candidate).box;
    const Box box = blend(previous.box, target, 1.0 / (i - first_held_ + 1));
    if (!resembles(thumbnail(frame.image, box), thumbnail(next.image, target))) break;
    return box;
  }
  return std::nullopt;
}

}  // namespace limbic
