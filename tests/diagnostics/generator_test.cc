#include <algorithm>
#include <cmath>

#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/features/media/probe.h"
#include "limbic/features/media/sound.h"
#include "limbic/features/media/video.h"
#include "limbic/kernels/parallel.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

/// The mean over the clips of one class of a measure of each.
double class_mean(const Path& corpus, const std::string& label, double (*measure)(const Path&)) {
  double sum = 0;
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(corpus / "clips")) {
    if (entry.path().filename().string().find(label) == std::string::npos) continue;
    sum += measure(entry.path());
    ++count;
  }
  return sum / count;
}

/// In decibels.
double level(const Path& clip) {
  const Sound sound = read_sound(clip);
  double energy = 0;
  for (const float sample : sound.samples) energy += sample * sample;
  return 10 * std::log10(energy / static_cast<double>(sound.samples.size()));
}

TEST(Generator, WritesLabelledClipsThatSayTheyAreGenerated) {
  const TemporaryFolder folder;
  const Path manifest = generate_corpus(folder / "corpus", {.subjects = 2, .clips = 2, .seconds = 0.6});
  const std::string rows = read_file(manifest);
  EXPECT_THAT(rows, ::testing::StartsWith("path,label,subject\nclips/s01_angry_1.avi,angry,s01\n"));
  EXPECT_EQ(std::ranges::count(rows, '\n'), 1 + 2 * 4 * 2);
  EXPECT_THAT(read_file(folder / "corpus/GENERATED.txt"), HasSubstr("generated, not recorded"));

  const Path clip = folder / "corpus/clips/s02_sad_2.avi";
  const Sound sound = read_sound(clip);
  EXPECT_EQ(sound.samples.size(), 9600);
  EXPECT_THAT(sound.warnings, ::testing::IsEmpty());
  VideoReader reader(clip);
  std::vector<Image> frames;
  while (const std::optional<Frame> frame = reader.next()) frames.push_back(frame->image);
  ASSERT_EQ(frames.size(), 15);
  EXPECT_NE(frames.front().pixels, frames.back().pixels);

  generate_corpus(folder / "sound", {.subjects = 2, .clips = 2, .seconds = 0.6, .picture = false});
  EXPECT_FALSE(probe_media(folder / "sound/clips/s02_sad_2.wav").has_picture);
  EXPECT_EQ(read_sound(folder / "sound/clips/s02_sad_2.wav").samples, sound.samples);
}

TEST(Generator, FilesDependOnTheSeedAndNotOnTheThreads) {
  const TemporaryFolder folder;
  const int usual_threads = thread_count();
  const auto clip = [&](std::uint64_t seed, int threads) {
    set_thread_count(threads);
    generate_corpus(folder.path(), {.seed = seed, .subjects = 1, .clips = 1, .seconds = 0.4});
    return read_file(folder / "clips/s01_happy_1.avi");
  };
  EXPECT_TRUE(clip(1, 1) == clip(1, 3));
  EXPECT_FALSE(clip(1, 1) == clip(2, 1));
  set_thread_count(usual_threads);
}

TEST(Generator, WithSplitCuesTheVoiceShowsArousalOnly) {
  const TemporaryFolder folder;
  generate_corpus(folder.path(), {.clips = 4, .seconds = 0.5, .picture = false, .cues = Cues::split});
  const auto mean = [&](const char* label) { return class_mean(folder.path(), label, level); };
  EXPECT_NEAR(mean("angry"), mean("happy"), 1);
  EXPECT_NEAR(mean("sad"), mean("calm"), 1);
  EXPECT_GT(mean("angry"), mean("sad") + 5);
}

TEST(Generator, LeavesOtherFilesAloneAndRefusesOddOptions) {
  const TemporaryFolder folder;
  write_file(folder / "manifest.csv", "mine");
  EXPECT_THAT(error_of([&] { generate_corpus(folder.path()); }), HasSubstr("holds other files"));
  EXPECT_EQ(read_file(folder / "manifest.csv"), "mine");
  EXPECT_THAT(error_of([&] { generate_corpus(folder / "new", {.subjects = 0}); }), HasSubstr("subjects, not 0"));
}

}  // namespace
}  // namespace limbic
