#include "limbic/features/media/video.h"

#include <algorithm>

#include "limbic/features/media/image_file.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/sound.h"
#include "limbic/tensor/random.h"
#include "tests/features/media/media_fixture.h"

namespace limbic {
namespace {

using namespace std::string_literals;
using ::testing::Each;
using ::testing::IsEmpty;

/// A smooth picture with no symmetry. Its brightness tells its number.
Image picture(Index number, Index channels = 1) {
  Image image{64, 48, channels};
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      for (Index c = 0; c < channels; ++c) image.pixels.push_back(3 * number + x / 2 + y + 12 * c);
    }
  }
  return image;
}

/// The mean absolute difference; neighbouring pictures are 3 apart.
double distance(const Image& a, const Image& b) {
  if (a.width != b.width || a.height != b.height || a.pixels.size() != b.pixels.size()) return 255;
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += std::abs(a.pixels[i] - b.pixels[i]);
  return sum / static_cast<double>(a.pixels.size());
}

struct Film {
  std::vector<Frame> frames;
  Warnings warnings;
};

Film read_all(const Path& file, const VideoOptions& options = {}) {
  Film film;
  VideoReader reader(file, options);
  while (std::optional<Frame> frame = reader.next()) film.frames.push_back(std::move(*frame));
  EXPECT_FALSE(reader.next());
  film.warnings = reader.warnings();
  return film;
}

/// 5 s at 10 pictures a second: picture n is on display from n / 10.
class VideoTest : public MediaTest {
 protected:
  VideoTest() { write("in.avi"); }

  void write(const Path& name, Index channels = 1) const {
    std::vector<Image> frames(50);
    for (Index n = 0; n < 50; ++n) frames[n] = picture(n, channels);
    write_video(folder / name, frames, 10, chirp(5, 16000));
  }

  void expect_pictures(const Path& name, TimeSpan span, Index channels = 1) const {
    SCOPED_TRACE(fmt::format("{} from {}", name.string(), span.start));
    const Film film = read_all(folder / name, {.frame_rate = 25, .span = span, .channels = channels});
    ASSERT_EQ(std::ssize(film.frames), std::llround((std::min(span.end, 5.0) - span.start) * 25));
    for (Index n = 0; n < std::ssize(film.frames); ++n) {
      const double time = span.start + static_cast<double>(n) / 25;
      ASSERT_DOUBLE_EQ(film.frames[n].time, time);
      const auto number = static_cast<Index>(time * 10 + 1e-6);
      ASSERT_LT(distance(film.frames[n].image, picture(number, channels)), channels == 1 ? 1.5 : 2.5) << time;
    }
    EXPECT_THAT(film.warnings, IsEmpty());
  }

  /// Writes a display matrix into an MP4 file's track header.
  void tag(const Path& name, std::initializer_list<int> matrix) const {
    std::string bytes = read_file(folder / name);
    std::size_t position = bytes.find("tkhd") + 44;
    for (const int value : matrix) {
      bytes.replace(position, 4, {static_cast<char>(value >> 8), static_cast<char>(value), 0, 0});
      position += 4;
    }
    write_file(folder / name, bytes);
  }

  std::string refusal(const Path& name, const VideoOptions& options = {}) const {
    return error_of([&] { read_all(folder / name, options); });
  }
};

TEST_F(VideoTest, WhatIsWrittenIsReadBackByTimestamp) {
  for (const auto& [name, channels] : {std::pair("a.avi", 1), {"a.mkv", 3}, {"a.mov", 3}}) {
    write(name, channels);
    for (const TimeSpan span : {TimeSpan{}, {3.33, 4.33}, {1.5, 1.7}, {0.25, 1.25}})
      expect_pictures(name, span, channels);
    EXPECT_THAT(read_sound(folder / name).samples, ::testing::Pointwise(::testing::FloatNear(2e-5F), chirp(5, 16000)));
    const MediaInfo info = probe_media(folder / name);
    EXPECT_TRUE(info.has_sound && info.has_picture);
    EXPECT_THAT((std::vector<double>{info.duration, info.frame_rate, 1.0 * info.width, 1.0 * info.height,
                                     1.0 * info.sample_rate, 1.0 * info.channels}),
                ElementsAre(5, 10, 64, 48, 16000, 1));
  }
}

TEST_F(VideoTest, RateZeroGivesEachStoredFrameOnce) {
  const Film film = read_all(folder / "in.avi", {.frame_rate = 0, .span = {2, 3}});
  ASSERT_EQ(film.frames.size(), 10);
  for (Index n = 0; n < 10; ++n) {
    EXPECT_NEAR(film.frames[n].time, 2 + 0.1 * n, 1e-9);
    EXPECT_LT(distance(film.frames[n].image, picture(20 + n)), 1.5);
  }
}

TEST_F(VideoTest, EveryStoredFormIsShownAlike) {
  SKIP_WITHOUT_FFMPEG();
  const std::string h264 = "-an -c:v libx264 -preset veryfast -qp 4 -g 20 ";
  const std::vector<std::pair<std::string, std::string>> forms{
      {h264 + "-vf transpose=cclock", "turned-90.mp4"},
      {h264 + "-vf hflip,vflip", "turned-180.mov"},
      {h264 + "-vf transpose=clock", "turned-270.mp4"},
      {h264 + "-vf hflip", "mirrored.mp4"},
      {h264 + "-vf \"fps=20,select='gte(t,1)+not(mod(n,2))'\" -fps_mode vfr", "variable-rate.mp4"},
      {h264 + "-vf scale=iw/2:ih,setsar=2", "anamorphic.mp4"},
      {h264 + "-pix_fmt yuv420p10le", "10-bit.mp4"},
      {h264 + "-vf scale=out_range=pc -pix_fmt yuv420p10le -color_range pc", "10-bit-full.mp4"},
      {h264 + "-vf scale=out_range=pc -pix_fmt yuvj420p", "full-range.mp4"},
      {h264 + "-output_ts_offset 10", "offset.ts"},
      {h264, "no-timestamps.h264"},
      {"-map 0:a -map 0:v -c copy", "sound-first.mkv"},
      {"-an -c:v libvpx -deadline realtime -crf 4 -qmax 4 -b:v 1M -g 20 -live 1", "browser.webm"},
      {"-an -c:v rawvideo -pix_fmt uyvy422", "packed.avi"},
      {"-an -c:v ffv1 -pix_fmt gray", "grey.mkv"}};
  std::string arguments = "-i in.avi";
  for (const auto& [options, name] : forms) arguments += fmt::format(" {} {}", options, name);
  ffmpeg(arguments);
  tag("turned-90.mp4", {0, 1, 0, -1, 0});
  tag("turned-180.mov", {-1, 0, 0, 0, -1});
  tag("turned-270.mp4", {0, -1, 0, 1, 0});
  tag("mirrored.mp4", {-1, 0, 0, 0, 1});

  for (const auto& [options, name] : forms) {
    for (const TimeSpan span : {TimeSpan{}, {3.5, 4.5}, {1.5, 2.5}}) expect_pictures(name, span);
    const MediaInfo info = probe_media(folder / name);
    EXPECT_EQ(info.width, 64) << name;
    EXPECT_NEAR(info.duration, 5, 0.11) << name;
  }
}

TEST_F(VideoTest, AnInterlacedFrameShowsOneMoment) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.avi -an -vf \"geq='if(mod(Y,2),235,16)':128:128,setfield=tff\" -flags +ildct -c:v libx264 -qp 4 a.mp4");
  const Image image = read_all(folder / "a.mp4").frames.at(0).image;
  EXPECT_EQ(image.height, 48);
  EXPECT_THAT(image.pixels, Each(::testing::Lt(4)));
}

TEST_F(VideoTest, FramesAreBlackUntilThePictureStarts) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.avi -vf trim=start=0.5 -fps_mode passthrough -q:v 2 -c:v mpeg4 -c:a copy late.mkv");
  const Film film = read_all(folder / "late.mkv", {.frame_rate = 10});
  ASSERT_EQ(film.frames.size(), 50);
  EXPECT_THAT(film.frames[4].image.pixels, Each(0));
  EXPECT_LT(distance(film.frames[5].image, picture(5)), 1.5);
  EXPECT_THAT(film.warnings, ElementsAre("its picture starts at 0.50 s"));
}

TEST_F(VideoTest, CutFilesAreReadWithAWarning) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.avi -c copy a.mkv -c:v copy -movflags faststart a.mp4");
  for (const char* name : {"in.avi", "a.mkv", "a.mp4"}) {
    const Film film = read_all(cut(name), {.frame_rate = 10});
    EXPECT_THAT(film.warnings, ElementsAre(HasSubstr("cut short"))) << name;
    EXPECT_LT(distance(film.frames.at(25).image, picture(25)), 1.5) << name;
  }
}

TEST_F(VideoTest, FilesWithoutAUsablePictureAreRefusedWithTheCause) {
  write_wav(folder / "a.wav", chirp(1, 16000), 16000);
  EXPECT_THAT(refusal("a.wav"), HasSubstr("a.wav: has no picture stream"));
  EXPECT_THAT(refusal("in.avi", {.span = {6, 7}}), HasSubstr("no picture in the span"));
  EXPECT_THAT(refusal("."), HasSubstr("no images"));
  write_png(folder / "a.png", picture(0));
  EXPECT_THAT(refusal(cut("a.png")), HasSubstr("cut short"));
  write_file(folder / "huge.png", read_file(folder / "a.png").replace(16, 8, "\0\0\x75\x30\0\0\x75\x30"s));
  EXPECT_THAT(refusal("huge.png"), HasSubstr("30000x30000; the limits are"));

  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i a.wav -i a.png -map 0 -map 1 -c:v mjpeg -disposition:v attached_pic cover.mp3");
  EXPECT_THAT(refusal("cover.mp3"), HasSubstr("only cover art"));
  EXPECT_FALSE(probe_media(folder / "cover.mp3").has_picture);
  ffmpeg("-i in.avi -an -vf 'setpts=PTS*10000' -fps_mode passthrough -c:v ffv1 long.mkv");
  EXPECT_THAT(refusal("long.mkv"), HasSubstr("the limit is 12 hours"));
}

TEST_F(VideoTest, DamagedFilesAreReadOrRefusedQuietly) {
  write("in.mov");
  write_png(folder / "in.png", picture(0, 3));
  write_wav(folder / "in.wav", chirp(0.2, 16000), 16000);
  Random random(3);
  Index refused = 0;
  ::testing::internal::CaptureStderr();
  for (const std::string name : {"in.avi", "in.mov", "in.png", "in.wav"}) {
    for (int trial = 0; trial < 25; ++trial) {
      std::string bytes = read_file(folder / name);
      const Index headers = std::min<Index>(std::ssize(bytes), name == "in.wav" ? 44 : 1500);
      for (int i = 0; i < 6; ++i) {
        const Index offset = random.below(headers);
        bytes[name == "in.mov" ? std::ssize(bytes) - 1 - offset : offset] = static_cast<char>(random.bits());
      }
      const Path file = folder / ("damaged-" + name);
      write_file(file, bytes, Durability::rebuildable);
      for (const std::string& outcome :
           {error_of([&] { read_all(file, {.span = {0, 5}}); }), error_of([&] { read_sound(file, {.span = {0, 5}}); }),
            error_of([&] { probe_media(file); })}) {
        if (outcome == "no error") continue;
        EXPECT_THAT(outcome, ::testing::StartsWith(file.string() + ": "));
        ++refused;
      }
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
  EXPECT_GT(refused, 100);
}

TEST_F(VideoTest, AFolderOfFramesIsReadInNaturalOrder) {
  for (Index n = 0; n < 12; ++n) write_png(folder / fmt::format("frames/f{}.PNG", n), picture(n));
  write_file(folder / "frames/._f0.png", "hidden");
  write_file(folder / "frames/notes.txt", "stray");
  const Film film = read_all(folder / "frames");
  ASSERT_EQ(film.frames.size(), 12);
  for (Index n = 0; n < 12; ++n) EXPECT_EQ(film.frames[n].image.pixels, picture(n).pixels);
  EXPECT_DOUBLE_EQ(probe_media(folder / "frames").duration, 12 / 25.0);
  EXPECT_EQ(read_all(folder / "frames/f3.PNG", {.frame_rate = 100}).frames.size(), 1);
}

TEST_F(VideoTest, ExifOrientationsAreUndone) {
  SKIP_WITHOUT_FFMPEG();
  write_png(folder / "a.png", picture(0, 3));
  // What a camera has done to the picture when it tags it 1, 2, ... 8.
  const std::vector<std::string> stored{"null",
                                        "hflip",
                                        "hflip,vflip",
                                        "vflip",
                                        "transpose=cclock_flip",
                                        "transpose=cclock",
                                        "transpose=clock_flip",
                                        "transpose=clock"};
  std::string arguments = "-i a.png";
  for (int i = 0; i < 8; ++i) arguments += fmt::format(" -q:v 2 -vf {} {}.jpg", stored[i], i + 1);
  ffmpeg(arguments);
  for (char value = 1; value <= 8; ++value) {
    const std::string big = "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0"s + value + "\0\0\0\0\0\0"s;
    const std::string little = "II*\0\10\0\0\0\1\0\22\1\3\0\1\0\0\0"s + value + "\0\0\0\0\0\0\0"s;
    for (const std::string& exif : {big, little}) {
      std::string bytes = read_file(folder / fmt::format("{:d}.jpg", value));
      write_file(folder / "tagged.jpg", bytes.insert(2, "\xff\xe1\0\42Exif\0\0"s + exif));
      EXPECT_LT(distance(read_image(folder / "tagged.jpg", 3), picture(0, 3)), 1.5) << int{value};
    }
  }
}

TEST_F(VideoTest, ImageFormatsGiveTheSamePicture) {
  write_png(folder / "a.png", picture(7, 3));
  EXPECT_EQ(read_image(folder / "a.png", 3).pixels, picture(7, 3).pixels);

  SKIP_WITHOUT_FFMPEG();
  ffmpeg(
      "-i a.png -pix_fmt rgba64be deep.png -c:v png png-named.jpg a.bmp a.tiff a.ppm "
      "-vf format=rgba,colorchannelmixer=aa=0 clear.png");
  for (const char* name : {"deep.png", "png-named.jpg", "a.bmp", "a.tiff", "a.ppm"}) {
    EXPECT_LT(distance(read_image(folder / name, 3), picture(7, 3)), 1) << name;
    EXPECT_LT(distance(read_image(folder / name), read_image(folder / "a.png")), 1.1) << name;
  }
  EXPECT_THAT(read_image(folder / "clear.png").pixels, Each(255));
  EXPECT_THAT(refusal(cut("a.bmp")), HasSubstr("cut short"));
}

}  // namespace
}  // namespace limbic
