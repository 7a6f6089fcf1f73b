#include "limbic/features/face/followed_face.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace limbic {
namespace {

constexpr double shortest_face = 0.2;  // seconds
constexpr double shortest_shot = 1;
constexpr double long_gap = 1;

enum class Role { stray, followed, second };

struct Candidate {
  std::vector<Index> frames;  // where the detector found it
  Box mean_box;
  double mean_score = 0;
  double prominence = 0;  // the sum of area * score
  Role role = Role::stray;
};

std::vector<Candidate> tally_candidates(const std::vector<SightedFrame>& frames) {
  std::vector<Candidate> candidates;
  for (Index i = 0; i < std::ssize(frames); ++i) {
    for (const Sighting& sighting : frames[i].sightings) {
      if (sighting.bridged) continue;
      if (sighting.candidate >= std::ssize(candidates)) candidates.resize(sighting.candidate + 1);
      Candidate& candidate = candidates[sighting.candidate];
      candidate.frames.push_back(i);
      candidate.mean_box = blend(candidate.mean_box, sighting.box, 1.0 / candidate.frames.size());
      candidate.mean_score += (sighting.score - candidate.mean_score) / candidate.frames.size();
      candidate.prominence += sighting.box.area() * sighting.score;
    }
  }
  return candidates;
}

/// A neck between the wings of a collar can pass for a face in every frame, so its place has to give it away: under a
/// face that is larger and about as sure, or much surer.
bool lies_on_body(const Candidate& lower, const Candidate& upper) {
  const Box& head = upper.mean_box;
  const Box& box = lower.mean_box;
  const bool under = box.centre_x() > head.x && box.centre_x() < head.right() && box.y > head.centre_y() &&
                     box.y < head.bottom() + head.height;
  return under && upper.mean_score > lower.mean_score * (box.width < head.width ? 0.7 : 1.3);
}

/// The candidates that are not strays, the most prominent first.
std::vector<Candidate*> credible_candidates(std::vector<Candidate>& candidates, Index frame_count, double period) {
  // A quarter of the recording is always long enough, and a faint candidate needs that much.
  const auto lasts = [&](const Candidate& candidate, double seconds) {
    return std::ssize(candidate.frames) >= std::max(std::min(std::round(seconds / period), frame_count / 4.0), 1.0);
  };
  std::vector<Candidate*> credible;
  std::vector<const Candidate*> staying;
  for (Candidate& candidate : candidates) {
    if (!lasts(candidate, candidate.mean_score >= sure_face_score ? shortest_face : frame_count * period)) continue;
    credible.push_back(&candidate);
    if (lasts(candidate, shortest_shot / 2)) staying.push_back(&candidate);
  }
  double best_score = 0;
  for (const Candidate* candidate : staying) best_score = std::max(best_score, candidate->mean_score);
  std::erase_if(credible, [&](const Candidate* candidate) {
    return candidate->mean_score < std::min(sure_face_score, 0.75 * best_score) ||
           std::ranges::any_of(staying, [&](const Candidate* other) { return lies_on_body(*candidate, *other); });
  });
  std::ranges::sort(credible, std::greater(), &Candidate::prominence);
  return credible;
}

void assign_roles(std::vector<Candidate>& candidates, Index frame_count, double period) {
  const std::vector<Candidate*> credible = credible_candidates(candidates, frame_count, period);
  std::vector<bool> has_face(frame_count);
  for (Candidate* candidate : credible) {
    const Index count = std::ssize(candidate->frames);
    const Index shared = std::ranges::count_if(candidate->frames, [&](Index frame) { return has_face[frame]; });
    if (shared > count / 10) {
      candidate->role = Role::second;
    } else if (count * period >= shortest_shot || count >= std::ssize(credible.front()->frames) / 2) {
      candidate->role = Role::followed;
      for (const Index frame : candidate->frames) has_face[frame] = true;
    }
  }
}

FollowedFrame sort_out(SightedFrame frame, const std::vector<Candidate>& candidates) {
  const auto has_role = [&](const Sighting& sighting, Role role) {
    return candidates[sighting.candidate].role == role;
  };
  std::ranges::sort(frame.sightings, std::greater(),
                    [&](const Sighting& sighting) { return candidates[sighting.candidate].prominence; });
  FollowedFrame result{.time = frame.time};
  const auto face = std::ranges::find_if(frame.sightings, [&](const auto& s) { return has_role(s, Role::followed); });
  if (face == frame.sightings.end()) return result;
  for (const Sighting& other : frame.sightings) {
    // A box that reaches well into the face is a part of it.
    if (has_role(other, Role::second) && containment(other.box, face->box) < 0.25) {
      result.other_faces.push_back(other.box);
    }
  }
  result.face = std::move(*face);
  return result;
}

void warn_of_second_face(FollowedFace& result) {
  const auto has_others = [](const FollowedFrame& frame) { return !frame.other_faces.empty(); };
  const Index count = std::ranges::count_if(result.frames, has_others);
  if (count == 0) return;
  result.warnings.push_back(
      result.frames.size() == 1
          ? "there is a second face; the largest is used"
          : fmt::format("there is a second face in {} of {} frames, first at {:.1f} s; the largest "
                        "is followed",
                        count, result.frames.size(), std::ranges::find_if(result.frames, has_others)->time));
}

void warn_of_long_gaps(FollowedFace& result, double period) {
  std::vector<TimeSpan> gaps;
  bool in_gap = false;
  for (const FollowedFrame& frame : result.frames) {
    if (!frame.face && !in_gap) gaps.push_back({.start = frame.time});
    in_gap = !frame.face;
    if (in_gap) gaps.back().end = frame.time + period;
  }
  const auto length = [](const TimeSpan& gap) { return gap.end - gap.start; };
  std::erase_if(gaps, [&](const TimeSpan& gap) { return length(gap) < long_gap; });
  if (gaps.empty()) return;
  const TimeSpan longest = std::ranges::max(gaps, {}, length);
  const std::string others = gaps.size() == 1 ? "" : fmt::format(", the longest of {} such gaps", gaps.size());
  result.warnings.push_back(fmt::format("no face from {:.1f} s to {:.1f} s{}", longest.start, longest.end, others));
}

}  // namespace

bool FollowedFace::found() const {
  return std::ranges::any_of(frames, [](const FollowedFrame& frame) { return frame.face.has_value(); });
}

FollowedFace choose_face(std::vector<SightedFrame> frames) {
  const Index count = std::ssize(frames);
  const double period = count < 2 ? 1 : (frames.back().time - frames.front().time) / (count - 1);
  std::vector<Candidate> candidates = tally_candidates(frames);
  assign_roles(candidates, count, period);

  FollowedFace result;
  result.frames.reserve(count);
  for (SightedFrame& frame : frames) result.frames.push_back(sort_out(std::move(frame), candidates));
  if (result.found()) {
    warn_of_second_face(result);
    warn_of_long_gaps(result, period);
  }
  return result;
}

}  // namespace limbic
