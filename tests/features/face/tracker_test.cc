#include "limbic/features/face/tracker.h"

#include <cmath>
#include <functional>

#include "limbic/features/face/contact_sheet.h"
#include "limbic/features/image_ops.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

using ::testing::IsEmpty;

constexpr Box head{60, 20, 48, 48};
constexpr double sure = 0.85;
constexpr double faint = 0.35;

/// Something that the detector reports in frames [first, end).
struct Appearance {
  Index first;
  Index end;
  Box box = head;
  double score = sure;
  double speed = 0;   // pixels a frame, to the right
  double jitter = 0;  // added in even frames and taken away in odd ones

  Box box_in(Index frame) const {
    return {box.x + speed * frame + (frame % 2 == 0 ? jitter : -jitter), box.y, box.width, box.height};
  }
};

/// Plays a script. It reads the frame's number from the first pixel, so it also knows a frame that was held.
class ScriptedDetector : public FaceDetector {
 public:
  explicit ScriptedDetector(std::vector<Appearance> script) : script_(std::move(script)) {}

  std::vector<Face> detect(const Image& image, const FaceSearch& search) const override {
    const Index frame = image.pixels[0];
    whole_frame_searches += search.region ? 0 : 1;
    newest = std::max(newest, frame);
    furthest_back = std::max(furthest_back, newest - frame);
    std::vector<Face> faces;
    for (const Appearance& appearance : script_) {
      const Box box = appearance.box_in(frame);
      const bool inside = intersection(box, search.region.value_or(bounds(image))).area() > 0.999 * box.area();
      const bool on_screen = frame >= appearance.first && frame < appearance.end;
      if (on_screen && inside && box.width >= search.min_size && box.width <= search.max_size) {
        faces.push_back({box, appearance.score});
      }
    }
    std::ranges::sort(faces, std::greater(), [](const Face& face) { return face.box.width; });
    return faces;
  }

  mutable Index whole_frame_searches = 0;
  mutable Index newest = 0;
  mutable Index furthest_back = 0;

 private:
  std::vector<Appearance> script_;
};

/// A ramp: the pixel at x has the value x.
Image scene(Index frame) {
  Image image{240, 160, 1, std::vector<std::uint8_t>(240 * 160)};
  for (Index i = 0; i < 240 * 160; ++i) image.pixels[i] = i % 240;
  image.pixels[0] = frame;
  return image;
}

FollowedFace run_with(const FaceDetector& detector, Index frames, const std::function<Image(Index)>& picture = scene) {
  FaceTracker tracker(detector, {.crop_size = 4});
  for (Index frame = 0; frame < frames; ++frame) tracker.add(frame / 25.0, picture(frame));
  return std::move(tracker).finish();
}

FollowedFace run(std::vector<Appearance> script, Index frames) {
  return run_with(ScriptedDetector(std::move(script)), frames);
}

/// Runs of frames, as "3- 10F": F has the face at `box`, b has it bridged, ? follows something else, - has none.
std::string summary(const FollowedFace& result, const Box& box = head) {
  const auto letter = [&](Index i) {
    const std::optional<Sighting>& face = result.frames[i].face;
    if (!face) return '-';
    if (overlap(face->box, box) < 0.8) return '?';
    return face->bridged ? 'b' : 'F';
  };
  std::string text;
  for (Index i = 0, start = 0; i < std::ssize(result.frames); ++i) {
    if (i + 1 < std::ssize(result.frames) && letter(i + 1) == letter(i)) continue;
    text += fmt::format("{}{}{}", start == 0 ? "" : " ", i + 1 - start, letter(i));
    start = i + 1;
  }
  return text;
}

TEST(FaceTracker, SteadiesAMovingBoxWithoutLagAndCropsIt) {
  const Appearance face{.first = 0, .end = 50, .speed = 1.5, .jitter = 2};
  const FollowedFace result = run({face}, 50);
  for (Index frame = 3; frame < 47; ++frame) {
    const Sighting& sighting = result.frames[frame].face.value();
    EXPECT_DOUBLE_EQ(result.frames[frame].time, frame / 25.0);
    EXPECT_NEAR(sighting.box.x, head.x + 1.5 * frame, 0.01);
    for (Index i = 0; i < 16; ++i) EXPECT_NEAR(sighting.crop.pixels[i], sighting.box.x + 12 * (i % 4) + 5.5, 0.501);
  }
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(FaceTracker, SearchesNearTheLastBoxAndHoldsFewFrames) {
  const ScriptedDetector detector({{0, 250}, {133, 250, {150, 30, 30, 30}}});
  EXPECT_EQ(summary(run_with(detector, 250)), "250F");
  EXPECT_LE(detector.whole_frame_searches, 26);
  EXPECT_THAT(detector.furthest_back, AllOf(testing::Ge(5), testing::Le(12)));
}

TEST(FaceTracker, BridgesShortGapsOnly) {
  EXPECT_EQ(summary(run({{2, 20}, {30, 50}, {61, 80}}, 83)), "2- 18F 10b 20F 11- 19F 3-");
  const FollowedFace moving = run({{.first = 0, .end = 20, .speed = 2}, {.first = 25, .end = 40, .speed = 2}}, 40);
  EXPECT_NEAR(moving.frames[22].face.value().box.x, head.x + 2 * 22, 1.5);
}

TEST(FaceTracker, NeverBridgesIntoBlankFadedOrOtherPictures) {
  const std::function<int(int)> changes[] = {[](int) { return 0; }, [](int) { return 255; },
                                             [](int value) { return value / 8; },
                                             [](int value) { return 255 - value; }};
  for (const auto& change : changes) {
    const auto picture = [&](Index frame) {
      Image image = scene(frame);
      if (frame >= 20 && frame < 23)
        std::transform(&image.pixels[1], &image.pixels.back() + 1, &image.pixels[1], change);
      return image;
    };
    EXPECT_EQ(summary(run_with(ScriptedDetector({{0, 20}, {23, 40}}), 40, picture)), "20F 3- 17F");
  }
}

TEST(FaceTracker, WarnsOfLongGaps) {
  EXPECT_THAT(run({{30, 60}, {110, 150}}, 150).warnings,
              ElementsAre("no face from 2.4 s to 4.4 s, the longest of 2 such gaps"));
  EXPECT_THAT(run({{20, 60}}, 60).warnings, IsEmpty());
}

TEST(FaceTracker, StraysNeverTakeOver) {
  constexpr Box chin{64, 48, 42, 42};
  constexpr Box shirt{45, 75, 80, 80};
  const std::vector<Appearance> strays[] = {{{0, 150, shirt, faint}},  // larger, first and always there
                                            {{0, 60, shirt, faint}},   // gone before the face comes
                                            {{0, 4, shirt, sure}},    {{45, 60, chin, sure}},
                                            {{88, 102, chin, sure}},  {{55, 150, chin, 0.6}}};
  for (std::vector<Appearance> script : strays) {
    script.insert(script.end(), {{60, 90}, {102, 150}});
    const FollowedFace result = run(script, 150);
    EXPECT_EQ(summary(result), "60- 30F 12- 48F") << "stray from frame " << script[0].first;
    EXPECT_THAT(result.warnings, ElementsAre("no face from 0.0 s to 2.4 s"));
  }
}

TEST(FaceTracker, ANeckIsNoFaceHoweverSteady) {
  constexpr Box neck{69, 64, 30, 30};
  for (const double score : {sure, 0.47}) {
    const FollowedFace result = run({{0, 100, neck, 0.6}, {20, 100, head, score}}, 100);
    EXPECT_EQ(summary(result), "20- 80F");
    EXPECT_THAT(result.warnings, IsEmpty());
  }
  EXPECT_EQ(summary(run({{0, 60, neck, 0.6}, {60, 100}}, 100)), "60- 40F");
}

TEST(FaceTracker, AFaceAboveDoesNotHideALargerOne) {
  constexpr Box in_front{50, 75, 70, 70};
  const FollowedFace result = run({{0, 50}, {0, 50, in_front, 0.75}}, 50);
  EXPECT_EQ(summary(result, in_front), "50F");
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("a second face")));
}

TEST(FaceTracker, FollowsTheLargerOfTwoFacesAndWarns) {
  constexpr Box other{150, 30, 40, 40};
  const FollowedFace result = run({{0, 100, other}, {5, 40}, {55, 100}}, 100);
  EXPECT_EQ(summary(result), "5- 35F 15- 45F");
  EXPECT_THAT(result.frames[70].other_faces, ElementsAre(other));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("a second face")));
}

TEST(FaceTracker, KeepsUpWithAJumpOrACut) {
  EXPECT_EQ(summary(run({{0, 60}, {60, 63, {100, 20, 48, 48}}}, 63)), "60F 3?");
  constexpr Box next_shot{140, 60, 80, 80};
  const FollowedFace result = run({{0, 30}, {30, 70, next_shot}, {70, 90}}, 90);
  EXPECT_EQ(summary(result), "30F 40? 20F");
  EXPECT_EQ(summary(result, next_shot), "30? 40F 20?");
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(FaceTracker, FindsSmallAndFaintFacesWhenThereAreNoOthers) {
  for (const Box& box : {Box{90, 90, 20, 20}, Box{90, 90, 8, 8}}) {
    EXPECT_EQ(summary(run({{0, 40, box}}, 40), box), "40F");
  }
  constexpr Box small{90, 90, 20, 20};
  EXPECT_EQ(summary(run({{13, 40, small}}, 40), small), "13- 27F");
  EXPECT_EQ(summary(run({{0, 40, head, faint}}, 40)), "40F");
}

TEST(FaceTracker, FindsNoFaceInFlickersOrNothing) {
  EXPECT_FALSE(run({{10, 12}, {40, 50, {150, 60, 60, 60}, faint}}, 100).found());
  EXPECT_FALSE(run({}, 30).found());
  EXPECT_FALSE(run({}, 0).found());
  EXPECT_EQ(summary(run({{0, 1}}, 1)), "1F");
}

TEST(ContactSheet, ShowsTheFirstAndLastFramesWithTheirBoxes) {
  const FollowedFace result = run({{10, 100}}, 100);
  ContactSheet sheet(100);
  for (Index frame = 0; frame < 100; ++frame) sheet.draw(frame, scene(frame), result.frames[frame]);
  const Image& image = sheet.image();
  ASSERT_EQ(image.width, 4 + 6 * 244);
  ASSERT_EQ(image.height, 4 + 4 * 164);
  const auto colour_at = [&](double x, double y) { return resample(image, {x, y, 1, 1}, 1, 1).pixels; };
  EXPECT_THAT(colour_at(4, 4), ElementsAre(230, 40, 40));
  EXPECT_THAT(colour_at(4 + 5 * 244 + head.x, 4 + 3 * 164 + head.y), ElementsAre(40, 220, 70));
  EXPECT_THAT(colour_at(4 + 5 * 244 + 200, 4 + 3 * 164 + 100), ElementsAre(200, 200, 200));
}

}  // namespace
}  // namespace limbic
