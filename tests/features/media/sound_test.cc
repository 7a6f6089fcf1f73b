#include "limbic/features/media/sound.h"

#include <algorithm>

#include "limbic/features/media/probe.h"
#include "limbic/features/natural_order.h"
#include "limbic/tensor/random.h"
#include "tests/features/media/media_fixture.h"

namespace limbic {
namespace {

using ::testing::Each;
using ::testing::IsEmpty;

/// The root-mean-square difference from the chirp, for a sound that starts at `start`. The ends may ring.
double distance_to_chirp(const Sound& sound, double start = 0) {
  static const std::vector<float> expected = chirp(5, 16000);
  const Index offset = std::llround(start * sound.rate);
  const Index margin = sound.rate / 20;
  double sum = 0;
  for (Index n = margin; n < std::ssize(sound.samples) - margin; ++n) {
    sum += std::pow(sound.samples[n] - expected.at(n + offset), 2);
  }
  return std::sqrt(sum / static_cast<double>(std::ssize(sound.samples) - 2 * margin));
}

class SoundTest : public MediaTest {
 protected:
  SoundTest() { write_wav(folder / "in.wav", chirp(4, 44100), 44100); }

  std::string refusal(const Path& name, const SoundOptions& options = {}) const {
    return error_of([&] { read_sound(folder / name, options); });
  }

  /// A copy of in.wav with bytes of its header replaced.
  Path patched(std::size_t offset, const std::string& bytes) const {
    write_file(folder / "patched.wav", read_file(folder / "in.wav").replace(offset, bytes.size(), bytes));
    return folder / "patched.wav";
  }
};

TEST_F(SoundTest, EverySixteenBitValueIsDividedBy32767ByEveryDecoder) {
  std::vector<float> expected;
  for (int pcm = -32768; pcm <= 32767; ++pcm) expected.push_back(static_cast<float>(pcm / 32767.0));
  write_wav(folder / "all.wav", expected, 16000);
  EXPECT_EQ(read_sound(folder / "all.wav").samples, expected);

  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i all.wav all.flac -c:a pcm_s24le 24.wav -c:a pcm_s16le all.mka -c:a alac all.m4a");
  for (const char* name : {"all.flac", "24.wav", "all.mka", "all.m4a"}) {
    EXPECT_EQ(read_sound(folder / name).samples, expected) << name;
  }
}

TEST_F(SoundTest, AnyRateGivesTheSameSoundAndSpansAreSlicesOfIt) {
  Random random(1);
  for (const int rate : {8000, 11025, 16000, 22051, 44100, 96000}) {
    SCOPED_TRACE(rate);
    write_wav(folder / "rate.wav", chirp(2, rate), rate);
    const Sound whole = read_sound(folder / "rate.wav");
    ASSERT_EQ(whole.samples.size(), 32000);
    EXPECT_LT(distance_to_chirp(whole), 1e-4);
    EXPECT_EQ(whole.warnings.size(), rate < 16000 ? 1 : 0);
    for (int trial = 0; trial < 5; ++trial) {
      const Index first = random.below(30000);
      const Index last = random.between(first + 100, 32000);
      const Sound part = read_sound(folder / "rate.wav", {.span = {first / 16000.0, last / 16000.0}});
      const std::vector<float> slice(whole.samples.begin() + first, whole.samples.begin() + last);
      EXPECT_THAT(part.samples, ::testing::Pointwise(::testing::FloatNear(1e-5F), slice));
    }
  }
}

TEST_F(SoundTest, FormatsAndChannelLayoutsGiveTheSameSound) {
  SKIP_WITHOUT_FFMPEG();
  const std::vector<std::pair<std::string, std::string>> forms{{"-c:a pcm_f32le", "float.wav"},
                                                               {"-c:a pcm_u8", "8-bit.wav"},
                                                               {"-f mp3", "mp3-named.wav"},
                                                               {"-f webm -c:a libopus -live 1", "webm-named.wav"},
                                                               {"", "a.m4a"},
                                                               {"", "a.ogg"},
                                                               {"", "a.aiff"},
                                                               {"-af 'pan=stereo|c0=c0|c1=c0'", "stereo.wav"},
                                                               {"-af 'pan=stereo|c1=c0'", "left-silent.wav"},
                                                               {"-af 'pan=stereo|c0=c0|c1=-1*c0'", "inverted.wav"},
                                                               {"-af 'pan=5.1|c2=c0|c4=-1*c0|c5=c0'", "surround.flac"}};
  std::string arguments = "-i in.wav";
  for (const auto& [options, name] : forms) arguments += fmt::format(" {} {}", options, name);
  ffmpeg(arguments);

  ::testing::internal::CaptureStderr();
  for (const auto& [options, name] : forms) {
    SCOPED_TRACE(name);
    const Sound sound = read_sound(folder / name);
    EXPECT_NEAR(sound.samples.size(), 64000, 400);
    EXPECT_LT(distance_to_chirp(sound), 0.025);  // of 0.35; the MP3 encoder lowers the level by 5%
    EXPECT_THAT(sound.warnings, IsEmpty());
    EXPECT_NEAR(probe_media(folder / name).duration, 4, 0.06);
    // Later spans reuse the open file. Matroska's timestamps are rounded to the millisecond.
    for (const double start : {3.0, 1.5, 0.5, 2.25}) {
      const Sound part = read_sound(folder / name, {.span = {start, start + 0.5}});
      EXPECT_EQ(part.samples.size(), 8000);
      const int slack = name == "webm-named.wav" ? 16 : 0;  // samples
      double nearest = 1;
      for (int shift = -slack; shift <= slack; ++shift) {
        nearest = std::min(nearest, distance_to_chirp(part, start + shift / 16000.0));
      }
      EXPECT_LT(nearest, 0.025) << start;
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(SoundTest, DifferentChannelsAreAveraged) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.wav -af 'pan=stereo|c0=1.5*c0|c1=0.5*c0' uneven.wav");
  EXPECT_LT(distance_to_chirp(read_sound(folder / "uneven.wav")), 1e-4);
}

TEST_F(SoundTest, ASpanOfAReplacedFileComesFromTheNewOne) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.wav -c:a alac a.m4a -af volume=0 -c:a alac silent.m4a");
  EXPECT_EQ(refusal("a.m4a", {.span = {2, 3}}), "no error");
  std::filesystem::rename(folder / "silent.m4a", folder / "a.m4a");
  EXPECT_THAT(refusal("a.m4a", {.span = {2, 3}}), HasSubstr("silent"));
}

TEST_F(SoundTest, StreamedFilesWithoutALengthAreReadWhole) {
  const Sound expected = read_sound(folder / "in.wav");
  for (const char filler : {'\0', '\xff'}) {
    const std::string length(4, filler);
    write_file(folder / "streamed.wav", read_file(patched(40, length)).replace(4, 4, length));
    const Sound sound = read_sound(folder / "streamed.wav");
    EXPECT_EQ(sound.samples, expected.samples);
    EXPECT_THAT(sound.warnings, IsEmpty());
  }
}

TEST_F(SoundTest, LateSoundKeepsItsPlaceOnTheClock) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.wav -f lavfi -i color=s=32x32:d=4 -af atrim=start=0.5 -c:a flac -c:v mpeg4 late.mkv");
  const Sound sound = read_sound(folder / "late.mkv");
  EXPECT_THAT(sound.warnings, ElementsAre("has no sound from 0.00 s to 0.50 s"));
  EXPECT_THAT(std::span(sound.samples).first(7000), Each(::testing::FloatNear(0, 1e-6F)));
  EXPECT_LT(distance_to_chirp(read_sound(folder / "late.mkv", {.span = {0.6, 4}}), 0.6), 1e-3);
}

TEST_F(SoundTest, CutFilesAreReadWithAWarning) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg("-i in.wav a.flac a.aiff a.au a.w64 a.mp3 a.mka a.ogg -rf64 always rf64.wav -movflags faststart a.m4a");
  for (const char* name :
       {"in.wav", "a.flac", "a.aiff", "a.au", "a.w64", "a.mp3", "a.mka", "a.ogg", "rf64.wav", "a.m4a"}) {
    SCOPED_TRACE(name);
    EXPECT_THAT(read_sound(folder / name).warnings, IsEmpty());
    const Sound sound = read_sound(cut(name));
    EXPECT_THAT(sound.warnings, ElementsAre(HasSubstr("cut short")));
    EXPECT_GT(sound.samples.size(), 16000);
    EXPECT_LT(distance_to_chirp(sound), 0.025);
  }
}

TEST_F(SoundTest, ClippingAndAnOverlongSpanAreWarnedOf) {
  std::vector<float> loud = chirp(1, 16000);
  for (float& sample : loud) sample *= 10;
  write_wav(folder / "loud.wav", loud, 16000);
  EXPECT_THAT(read_sound(folder / "loud.wav").warnings, ElementsAre(HasSubstr("clipped")));
  EXPECT_THAT(read_sound(folder / "in.wav", {.span = {3, 5}}).warnings, ElementsAre(HasSubstr("ends at 4.00 s")));
}

TEST_F(SoundTest, NamesAreOnlyNames) {
  const std::string streamed = read_file(patched(40, std::string(4, '\0')));  // read by FFmpeg
  for (const char* name : {"concat:a|b.wav", "frame%d.wav", "a, é and 100%.WAV", "no extension"}) {
    write_file(folder / name, streamed);
    EXPECT_EQ(read_sound(folder / name).samples.size(), 64000) << name;
  }
}

TEST_F(SoundTest, PlaylistsAreNotFollowed) {
  const std::string target = folder / "in.wav";
  write_file(folder / "list.wav", "ffconcat version 1.0\nfile in.wav\n");
  write_file(folder / "list.m3u8",
             "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nfile:" + target + "\n#EXT-X-ENDLIST\n");
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  EXPECT_THAT(refusal("list.wav"), HasSubstr("holds text"));
  EXPECT_THAT(refusal("list.m3u8"), HasSubstr("holds text"));
  std::filesystem::current_path(before);
}

TEST_F(SoundTest, UnusableFilesAreRefusedWithTheCause) {
  using namespace std::string_literals;
  const std::string wav = read_file(folder / "in.wav");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {"This is text, not sound.\n", "holds text"},
      {"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"},
      {"\0\5\26\7\0\2\0\0Mac OS X        "s, "AppleDouble"},
      {std::string(4096, '\0'), "starts with zeros"},
      {"\0\0\0\20ftypisom\0\0\0\0\0\0\0\0mdat0123456789"s, "no index (moov box)"},
      {wav.substr(0, 30), "cut short within its header"},
      {wav.substr(0, 44), "a header but no sound"},
      {wav.substr(0, 44) + std::string(wav.size() - 44, '\0'), "silent"},
      {wav.substr(0, 44) + std::string(wav.size() - 44, '\1'), "silent"},
      {read_file(patched(24, "\x40\x42\x0f\0"s)), "1000000 Hz"},
      {read_file(patched(22, "\x41"s)), "65 sound channels"}};
  for (const auto& [bytes, cause] : cases) {
    write_file(folder / "bad.wav", bytes);
    EXPECT_THAT(refusal("bad.wav"), AllOf(HasSubstr("bad.wav: "), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal("absent.wav"), HasSubstr("no such file"));
  EXPECT_THAT(refusal("."), HasSubstr("is a folder"));
  EXPECT_THAT(refusal("in.wav", {.span = {5, 6}}), HasSubstr("no sound from 5 s on"));
  EXPECT_THAT(refusal("in.wav", {.span = {2, 1}}), HasSubstr("not a span"));

  write_wav(folder / "silent.wav", std::vector<float>(1600), 16000);
  EXPECT_EQ(read_sound(folder / "silent.wav", {.allow_silence = true}).samples, std::vector<float>(1600));
}

TEST_F(SoundTest, BadSamplesAndMissingStreamsAreRefused) {
  SKIP_WITHOUT_FFMPEG();
  ffmpeg(
      "-i in.wav -f lavfi -i color=s=32x32:d=1 -map 1 -c:v mpeg4 mute.mp4 -map 0 -c:a pcm_f32le float.wav "
      "-map 0 -af aformat=flt,volume=32767 -c:a pcm_f32le unscaled.wav");
  EXPECT_THAT(refusal("mute.mp4"), HasSubstr("has no sound stream"));
  EXPECT_THAT(refusal("unscaled.wav"), HasSubstr("full scale is 1"));
  std::string bytes = read_file(folder / "float.wav");
  write_file(folder / "nan.wav", bytes.replace(bytes.size() - 400, 4, "\xff\xff\xff\x7f"));
  EXPECT_THAT(refusal("nan.wav"), HasSubstr("NaN"));
}

TEST(MediaKind, GoesByExtensionInAnyCase) {
  EXPECT_EQ(media_kind("a/b.WaV"), MediaKind::sound);
  EXPECT_EQ(media_kind("s16_su_3avi.avi"), MediaKind::video);
  EXPECT_EQ(media_kind("b.JPEG"), MediaKind::image);
  for (const char* name : {"wav", "a.wa", "a.", "a.wav.txt", "a.wav/b"}) EXPECT_EQ(media_kind(name), MediaKind::other);
}

TEST(NaturalOrder, IsAStrictOrderWithNumbersByValue) {
  const std::vector<std::string> sorted{
      "",    "02", "2",   "10", "99999999999999999999998", "100000000000000000000000", "A1", "a01", "a1",
      "a1b", "a2", "A10", "b"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j) {
      EXPECT_EQ(natural_less(sorted[i], sorted[j]), i < j) << sorted[i] << " " << sorted[j];
    }
  }
}

}  // namespace
}  // namespace limbic
