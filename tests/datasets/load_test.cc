#include "limbic/datasets/load.h"

#include <atomic>
#include <cmath>

#include "limbic/datasets/inspection.h"
#include "limbic/datasets/is10_extractor.h"
#include "limbic/features/audio/is10.h"
#include "limbic/features/media/sound.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;

/// Reads a file as text: a row for each letter, and a window for each pair of neighbours. "?" is a gap.
class LetterPairs : public Extractor {
 public:
  explicit LetterPairs(std::string name = "letters", std::string version = "1", bool only_sound = false)
      : name_(std::move(name)), version_(std::move(version)), only_sound_(only_sound) {}

  std::string name() const override { return name_; }
  std::string identity() const override { return name_ + version_; }
  Shape window_shape() const override { return {2, 1}; }
  DType dtype() const override { return DType::uint8; }
  bool needs_only_sound() const override { return only_sound_; }
  Track extract(const Source& source) const override {
    ++calls;
    const std::string text = read_file(source.path).substr(static_cast<std::size_t>(source.span.start));
    if (text.size() < 2) throw FileError(source.path, "too short");
    const Index count = std::ssize(text);
    std::vector<std::int32_t> windows;
    for (int i = 0; i + 1 < count; ++i) windows.insert(windows.end(), {text[i] == '?' ? -1 : i, i + 1});
    return {Tensor::from({count, 1}, std::vector<std::uint8_t>(text.begin(), text.end())),
            Tensor::from({count - 1, 2}, windows), 0.1 * count,
            text.ends_with('!') ? Warnings{fmt::format("loud after {} letters", count)} : Warnings{}};
  }

  mutable std::atomic<int> calls = 0;

 private:
  std::string name_;
  std::string version_;
  bool only_sound_;
};

class LoadTest : public ::testing::Test {
 protected:
  void add(const std::string& file, const std::string& text) { write_file(data / file, text, Durability::rebuildable); }
  LoadedCorpus load(const Extractors& extractors) {
    warnings.clear();
    return load_corpus(read_corpus(data.path()), extractors, {.cache = cache},
                       {.on_warning = [&](const std::string& warning) { warnings.push_back(warning); }});
  }
  LoadedCorpus load() { return load({letters}); }
  /// How many clips a load has to extract.
  int extractions() {
    letters->calls = 0;
    load();
    return letters->calls;
  }
  static std::string text_of(const Dataset& dataset) {
    const std::vector<std::uint8_t> bytes = dataset.batch(dataset.windows())["letters"].to_vector<std::uint8_t>();
    return {bytes.begin(), bytes.end()};
  }

  TemporaryFolder data;
  TemporaryFolder scratch;
  Path cache = scratch / "cache";
  std::shared_ptr<LetterPairs> letters = std::make_shared<LetterPairs>();
  std::vector<std::string> warnings;
};

TEST_F(LoadTest, BatchesGatherTheRowsOfWindows) {
  add("x/1.wav", "ab?de");
  add("y/1.wav", "fgh");
  const Dataset dataset = load({letters, std::make_shared<LetterPairs>("other")}).dataset;
  EXPECT_EQ(text_of(dataset), "abb?defggh");
  EXPECT_EQ(dataset.windows_of(0).back().position, 3);

  const Batch batch = dataset.batch(std::vector<Window>{{1, 1}, {0, 0}});
  EXPECT_EQ(batch["other"].shape(), (Shape{2, 2, 1}));
  EXPECT_THAT(batch["other"].to_vector<std::uint8_t>(), ElementsAre('g', 'h', 'a', 'b'));
  EXPECT_THAT(batch.labels.to_vector<std::int32_t>(), ElementsAre(1, 0));
  EXPECT_EQ(text_of(dataset.subset(std::vector<Index>{1, 0})), "fgghabb?de");
  EXPECT_THAT(error_of([&] { dataset.with_inputs({letters}).batch({})["other"]; }), HasSubstr("only: letters"));
  EXPECT_THAT(error_of([&] { dataset.batch(std::vector<Window>{{0, 2}}); }), HasSubstr("clip 0 has no window 2"));
}

TEST(Dataset, KeepsOnlyWindowsThatAllTracksHaveAndChecksThem) {
  const auto track = [](const std::vector<std::int32_t>& windows, Index width = 1) {
    return Track{Tensor::zeros({2, width}), Tensor::from({std::ssize(windows)}, windows)};
  };
  const Dataset dataset({"x"}, {{{}, {{"a", track({0, 1, 1, 0})}, {"b", track({1, -1, 0})}}}});
  ASSERT_EQ(dataset.windows().size(), 2);
  EXPECT_EQ(dataset.windows()[1].position, 2);
  EXPECT_THAT(error_of([&] { Dataset({"x"}, {{{}, {{"a", track({2})}}}}); }), HasSubstr("row 2 of 2"));
  EXPECT_THAT(error_of([&] { Dataset({"x"}, {{{}, {{"a", track({-1})}}}}); }), HasSubstr("no window"));
  EXPECT_THAT(error_of([&] { Dataset({"x"}, {{{}, {{"a", track({0})}}}, {{}, {{"a", track({0}, 3)}}}}); }),
              HasSubstr("are [3] float32, but the first clip's are [1]"));
}

TEST_F(LoadTest, UnusableFilesAreListedTogetherAndWarningsCondensed) {
  add("a/empty.wav", "");
  add("b/1.wav", "ab!");
  add("b/gaps.wav", "???");
  add("c/1.wav", "abcdefghijk!");
  add("c/2.wav", "ab!");
  const LoadedCorpus loaded = load();
  EXPECT_THAT(loaded.dataset.classes(), ElementsAre("b", "c"));
  EXPECT_EQ(loaded.dataset.clip(1).label, 1);
  EXPECT_EQ(loaded.corpus.unusable.size(), 2);
  EXPECT_THAT(warnings, ElementsAre("b/1.wav: loud after 3 letters (likewise 2 other clips)",
                                    "the class a has no usable clip, and is left out",
                                    HasSubstr("more than once, first as b/1.wav, c/2.wav"),
                                    AllOf(HasSubstr("a/empty.wav: too short"), HasSubstr("b/gaps.wav: there is no"))));
}

TEST_F(LoadTest, NothingOrOneClassIsRefused) {
  add("x/1.wav", "");
  add("y/1.wav", "");
  EXPECT_THAT(error_of([&] { load(); }), HasSubstr("no clip is usable (x/1.wav: too short)"));
  add("y/1.wav", "ab");
  EXPECT_THAT(error_of([&] { load(); }), HasSubstr("only one class (y)"));
  EXPECT_EQ(load_corpus(read_corpus(data.path()), {letters}, {"", true}).dataset.clip_count(), 1);
}

TEST_F(LoadTest, OnlyASoundModelReadsTheSoundFileOfATake) {
  for (const std::string take : {"1001_DFA_ANG_XX", "1001_DFA_SAD_XX"}) {
    add("VideoFlash/" + take + ".flv", std::string(600, 'v'));
    add("AudioWAV/" + take + ".wav", std::string(600, 's'));
  }
  const auto sound = std::make_shared<LetterPairs>("letters", "1", true);
  EXPECT_EQ(text_of(load({sound}).dataset)[0], 's');
  EXPECT_EQ(load({sound}).corpus.clips[0].name, "AudioWAV/1001_DFA_ANG_XX.wav");
  EXPECT_EQ(text_of(load({sound, std::make_shared<LetterPairs>("faces")}).dataset)[0], 'v');
}

TEST_F(LoadTest, TheCacheIsKeyedByContentSpanAndSettings) {
  add("1.wav", "abcd!");
  add("2.wav", "efg");
  add("manifest.csv", "path,label,start\n1.wav,x,0\n1.wav,x,2\n2.wav,y\n");
  EXPECT_EQ(extractions(), 3);
  const std::vector<std::string> first_warnings = warnings;
  EXPECT_EQ(extractions(), 0);
  EXPECT_EQ(warnings, first_warnings);
  EXPECT_EQ(text_of(load().dataset), "abbccdd!cdd!effg");
  EXPECT_EQ(load().dataset.track(2, "letters").duration, 0.1 * 3);

  fs::rename(data / "1.wav", data / "moved.wav");
  add("manifest.csv", "path,label\nmoved.wav,x\n2.wav,y\n");
  EXPECT_EQ(extractions(), 0);
  add("2.wav", "efz");
  EXPECT_EQ(extractions(), 1);
  letters = std::make_shared<LetterPairs>("letters", "2");
  EXPECT_EQ(extractions(), 2);
}

TEST_F(LoadTest, ADamagedCacheEntryIsRebuilt) {
  add("x/1.wav", "abc");
  add("y/1.wav", "def");
  load();
  const Path entry = fs::directory_iterator(cache / "letters")->path();
  const std::string whole = read_file(entry);
  for (const std::string& damaged : {std::string(), whole.substr(0, 40), whole.substr(0, whole.size() - 1) + '#'}) {
    write_file(entry, damaged, Durability::rebuildable);
    EXPECT_EQ(extractions(), 1);
    EXPECT_EQ(read_file(entry), whole);
  }
}

TEST_F(LoadTest, AnUnwritableCacheOnlyWarns) {
  add("x/1.wav", "abc");
  add("y/1.wav", "def");
  write_file(cache, "a file is in the way");
  EXPECT_EQ(text_of(load().dataset), "abbcdeef");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("is not being filled")));
}

void write_tone(const Path& file, double seconds, double hertz) {
  std::vector<float> samples(static_cast<std::size_t>(seconds * 16000));
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i] = 0.3 * std::sin(2 * M_PI * hertz * i / 16000);
  write_wav(file, samples, 16000);
}

TEST_F(LoadTest, Is10TracksHoldTheFeaturesOfEachWindow) {
  write_tone(data / "a.wav", 2.5, 200);
  const Track track = Is10Extractor().extract({data / "a.wav"});
  EXPECT_EQ(window_shape_of(track), Is10Extractor().window_shape());
  EXPECT_THAT(track.windows.to_vector<std::int32_t>(), ElementsAre(0, 1, 2));
  EXPECT_EQ(track.duration, 2.5);
  const std::vector<float> rows = track.rows.to_vector();
  EXPECT_EQ(std::vector(rows.end() - is10_feature_count, rows.end()),
            is10_features(read_sound(data / "a.wav", {.span = {0.4, 2.4}}).samples));
  EXPECT_NE(Is10Extractor({1, 0.2}).identity(), Is10Extractor().identity());

  write_tone(data / "short.wav", 0.05, 200);
  EXPECT_THROW(Is10Extractor().extract({data / "short.wav"}), FileError);
}

TEST_F(LoadTest, InspectionCountsAndFindsFaults) {
  write_tone(data / "a.wav", 1, 200);
  write_tone(data / "b.wav", 2, 300);
  add("tagged.wav", read_file(data / "a.wav") + std::string("junk\0\0\0\0", 8));
  write_tone(data / "silent.wav", 1, 0);
  write_tone(data / "short.wav", 0.05, 200);
  add("text.wav", "not a recording");
  add("manifest.csv",
      "path,label,subject,end\na.wav,x,10\nb.wav,y,9,1.5\ntagged.wav,y,9\nsilent.wav,x,1\nshort.wav,x,1\n"
      "text.wav,x,1\n");
  const Inspection found = inspect(read_corpus(data.path()));
  EXPECT_THAT(found.durations, ElementsAre(1, 1.5, 1));
  ASSERT_EQ(found.subjects.size(), 2);
  EXPECT_EQ(found.subjects[0].name, "9");
  EXPECT_EQ(found.subjects[0].clips, 2);
  EXPECT_EQ(found.classes[1].seconds, 2.5);
  EXPECT_EQ(found.formats.at("sound at 16000 Hz, 1 channel"), 3);
  EXPECT_THAT(found.duplicates, ElementsAre(ElementsAre("a.wav", "tagged.wav")));
  ASSERT_EQ(found.corpus.unusable.size(), 3);
  EXPECT_THAT(found.corpus.unusable[0].cause, HasSubstr("silent"));
  EXPECT_THAT(found.corpus.unusable[1].cause, HasSubstr("too short"));
}

}  // namespace
}  // namespace limbic
