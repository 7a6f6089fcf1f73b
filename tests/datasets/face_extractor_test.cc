#include "limbic/datasets/face_extractor.h"

#include <numeric>

#include "limbic/datasets/face_scan.h"
#include "limbic/features/image_ops.h"
#include "limbic/features/media/image_file.h"
#include "tests/features/face/drawn_face.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;
using Rows = std::vector<std::int32_t>;

constexpr Box head{40, 15, 70, 70};

Image picture(const std::vector<Box>& faces, std::uint8_t background = 60) {
  Image image{200, 100, 1, std::vector<std::uint8_t>(200 * 100, background)};
  for (const Box& face : faces) draw_face(image, face);
  return image;
}

Rows window(const Track& track, Index position) {
  const Rows all = track.windows.to_vector<std::int32_t>();
  const Index steps = track.windows.size(1);
  return {all.begin() + position * steps, all.begin() + (position + 1) * steps};
}

class FaceExtractorTest : public testing::Test {
 protected:
  /// A folder of frames at 25 a second, one for each letter: F is a face, and anything else is black.
  Source clip(std::string_view script) {
    const Path frames = folder / script;
    write_png(folder / "F.png", picture({head}));
    write_png(folder / "black.png", picture({}, 0));
    std::filesystem::create_directory(frames);
    for (std::size_t i = 0; i < script.size(); ++i) {
      std::filesystem::copy_file(folder / (script[i] == 'F' ? "F.png" : "black.png"),
                                 frames / fmt::format("{}.png", i));
    }
    return {frames};
  }

  const TemporaryFolder folder;
  const FaceExtractor extractor{{.windowing = {.length = 0.24, .hop = 0.08}, .size = 32}};  // 6 frames, every 2
};

TEST_F(FaceExtractorTest, StoresEachCropOnceAndCutsWholeWindows) {
  const Track track = extractor.extract(clip("FFFFFFFFFFF"));
  EXPECT_EQ(extractor.window_shape(), (Shape{6, 32, 32, 1}));
  EXPECT_EQ(track.rows.shape(), (Shape{11, 32, 32, 1}));
  ASSERT_EQ(track.windows.shape(), (Shape{3, 6}));
  EXPECT_THAT(window(track, 2), ElementsAre(4, 5, 6, 7, 8, 9));
  EXPECT_DOUBLE_EQ(track.duration, 0.44);
  EXPECT_THAT(track.warnings, IsEmpty());

  const std::vector<std::uint8_t> rows = track.rows.to_vector<std::uint8_t>();
  const Image crop{32, 32, 1, {rows.end() - 32 * 32, rows.end()}};
  const Image drawn = resample(picture({head}), head, 32, 32);
  EXPECT_GT(covariance(crop, drawn), 0.8 * std::sqrt(covariance(crop, crop) * covariance(drawn, drawn)));
}

TEST_F(FaceExtractorTest, BlackFramesNeverReachAWindow) {
  const Track track = extractor.extract(clip("-----FFFFF--FFFF"));
  EXPECT_EQ(track.rows.size(0), 9);
  ASSERT_EQ(track.windows.size(0), 6);
  EXPECT_EQ(window(track, 0), Rows(6, -1));
  EXPECT_THAT(window(track, 1), ElementsAre(0, 0, 0, 0, 1, 2));
  EXPECT_THAT(window(track, 4), ElementsAre(3, 4, 4, 5, 5, 6));
}

TEST_F(FaceExtractorTest, KeepsTheBestWindowWhenAllAreMostlyFaceless) {
  const Track track = FaceExtractor({.windowing = {.length = 0.6, .hop = 0.2}}).extract(clip("--------------FFFFFF"));
  ASSERT_EQ(track.windows.size(0), 2);
  EXPECT_EQ(window(track, 0), Rows(15, -1));
  EXPECT_THAT(window(track, 1), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5));
}

TEST_F(FaceExtractorTest, RepeatsTheLastFrameOfAShortClipOrStillImage) {
  EXPECT_THAT(extractor.extract(clip("FFF")).windows.to_vector<std::int32_t>(), ElementsAre(0, 1, 2, 2, 2, 2));
  EXPECT_EQ(extractor.extract({folder / "F.png"}).windows.to_vector<std::int32_t>(), Rows(6, 0));
}

TEST_F(FaceExtractorTest, RefusesAStillPictureWhereMotionIsNeeded) {
  const FaceExtractor of_motion({.needs_motion = true});
  EXPECT_THAT(error_of([&] { of_motion.extract(clip("FFF")); }), HasSubstr("its face is a still picture"));
  EXPECT_THAT(error_of([&] { of_motion.extract({folder / "F.png"}); }),
              HasSubstr("F.png: its face is a still picture"));
}

TEST_F(FaceExtractorTest, TakesOnlyTheSpanAndRefusesOneWithoutAFace) {
  const Path frames = clip("FFFFFFFF--------").path;
  EXPECT_EQ(extractor.extract({frames, {0.2, 0.48}}).rows.size(0), 3);
  EXPECT_THROW(extractor.extract({frames, {0.4, 0.6}}), FileError);
  EXPECT_THAT(error_of([&] { extractor.extract({folder / "black.png"}); }), HasSubstr("black.png: no face"));
}

TEST_F(FaceExtractorTest, ListsAndDrawsAllFacesOfAStillImage) {
  const Box second{130, 25, 52, 52};
  write_png(folder / "two.png", picture({head, second}));
  EXPECT_THAT(extractor.extract({folder / "two.png"}).warnings, ElementsAre(HasSubstr("second face")));

  const FollowedFace faces = find_faces(folder / "two.png");
  ASSERT_THAT(faces.frames, SizeIs(1));
  EXPECT_GT(overlap(faces.frames[0].face.value().box, head), 0.6);
  ASSERT_THAT(faces.frames[0].other_faces, SizeIs(1));
  EXPECT_GT(overlap(faces.frames[0].other_faces[0], second), 0.6);
  EXPECT_EQ(draw_faces(folder / "two.png", faces).width, 208);
}

TEST(FaceOptions, AreCheckedAndPartOfTheIdentity) {
  const double infinity = std::numeric_limits<double>::infinity();
  for (const FaceOptions& options : std::vector<FaceOptions>{{.windowing = {.length = 0.01}},
                                                             {.windowing = {.length = infinity}},
                                                             {.windowing = {.hop = 0}},
                                                             {.frame_rate = 0},
                                                             {.size = 0},
                                                             {.detector = "other"}}) {
    EXPECT_THROW(FaceExtractor{options}, UsageError);
  }
  for (const FaceOptions& options : std::vector<FaceOptions>{
           {.windowing = {.length = 1}}, {.windowing = {.hop = 1}}, {.frame_rate = 30}, {.size = 64}}) {
    EXPECT_NE(FaceExtractor(options).identity(), FaceExtractor().identity());
  }
}

TEST(FaceExtractorOnRealClips, FindsTheFaceInEveryFrameAfterABlackOpening) {
  SKIP_WITHOUT_REAL_DATA();
  const Track track = FaceExtractor().extract({real_data() / "javanese-av/08-04-04_01.mp4"});
  EXPECT_NEAR(track.rows.size(0), track.duration * 25 * 62 / 84, 1);  // 22 of its 84 frames are black
  const std::vector<std::uint8_t> rows = track.rows.to_vector<std::uint8_t>();
  EXPECT_GT(std::accumulate(rows.begin(), rows.begin() + 48 * 48, 0), 48 * 48 * 40);
}

TEST(FaceExtractorOnRealClips, TakesNoNeckForASecondFace) {
  SKIP_WITHOUT_REAL_DATA();
  EXPECT_THAT(FaceExtractor().extract({real_data() / "javanese-av/10-04-03_01.mp4"}).warnings, IsEmpty());
}

}  // namespace
}  // namespace limbic
