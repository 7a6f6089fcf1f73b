#include "limbic/datasets/corpus.h"

#include <map>
#include <set>
#include <sstream>

#include "limbic/datasets/folds.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using Strings = std::vector<std::string>;

/// Layouts are read from names alone, so the files hold filler.
class CorpusTest : public ::testing::Test {
 protected:
  void add(const Strings& files, std::size_t size = 1000) {
    for (const std::string& file : files) write_file(folder / file, std::string(size, 'x'), Durability::rebuildable);
  }
  Corpus read() const { return read_corpus(folder.path()); }
  Corpus read_manifest(const std::string& text) const {
    write_file(folder / "labels.csv", text, Durability::rebuildable);
    return read_corpus(folder / "labels.csv");
  }
  std::string manifest_error(const std::string& text) const {
    return error_of([&] { read_manifest(text); });
  }
  /// "file class subject" for each clip
  Strings describe(const Corpus& corpus) const {
    Strings lines;
    for (const Clip& clip : corpus.clips) {
      lines.push_back(fmt::format("{} {} {}", clip.source.path.lexically_relative(folder.path()).string(),
                                  corpus.classes[clip.label], clip.subject));
    }
    return lines;
  }

  TemporaryFolder folder;
};

TEST_F(CorpusTest, EnterfaceTakesSubjectAndLabelFromTheFolders) {
  add({"enterface database/subject 11/anger/sentence 1/s12_an_1.avi",
       "enterface database/subject 11/anger/sentence 1/Thumbs.db",
       "enterface database/subject 3/fear/sentence 5/s_3_fe_5.avi",
       "enterface database/subject 16/surprise/sentence 3/s16_su_3avi.avi",
       "enterface database/subject 6/anger/s6_an.avi",
       "__MACOSX/enterface database/subject 3/fear/sentence 5/._s_3_fe_5.avi"});
  const Corpus corpus = read();
  EXPECT_EQ(corpus.layout, "eNTERFACE'05");
  EXPECT_THAT(describe(corpus), ElementsAre(HasSubstr("s_3_fe_5.avi fear 3"), HasSubstr("s12_an_1.avi anger 11"),
                                            HasSubstr("s16_su_3avi.avi surprise 16")));
  ASSERT_EQ(corpus.unusable.size(), 1);
  EXPECT_THAT(to_string(corpus.unusable[0]), AllOf(HasSubstr("s6_an.avi"), HasSubstr("never cut")));
}

TEST_F(CorpusTest, EnterfaceWithItsRealPaths) {
  SKIP_WITHOUT_REAL_DATA();
  std::istringstream paths(read_file(real_data() / "enterface-paths.txt"));
  for (std::string path; std::getline(paths, path);) add({path}, 0);
  const Corpus corpus = read();
  EXPECT_THAT(corpus.classes, ElementsAre("anger", "disgust", "fear", "happiness", "sadness", "surprise"));
  EXPECT_EQ(corpus.unusable.size(), 6);
  std::map<std::string, int> clips_of;
  for (const Clip& clip : corpus.clips) ++clips_of[clip.subject];
  EXPECT_EQ(clips_of.size(), 42);
  EXPECT_FALSE(clips_of.contains("6") || clips_of.contains("12"));
  for (const auto& [subject, clips] : clips_of) EXPECT_EQ(clips, subject == "23" ? 27 : 30) << subject;
}

TEST_F(CorpusTest, CremaDHasOneClipForEachTake) {
  add({"VideoFlash/1001_DFA_ANG_XX.flv", "AudioWAV/1001_DFA_ANG_XX.wav", "AudioMP3/1001_DFA_ANG_XX.mp3",
       "VideoFlash/1040_ITH_SAD_XX.flv", "AudioWAV/1040_ITH_SAD_X.wav", "VideoFlash/1076_MTI_SAD_XX.flv",
       "AudioWAV/1076_MTI_SAD_XX.wav", "AudioMP3/1002_IEO_HAP_HI.mp3", "docs/figure.png"});
  add({"VideoFlash/1002_IEO_HAP_HI.flv", "AudioWAV/1002_IEO_HAP_HI.wav"}, 130);  // Git LFS pointers
  const Corpus corpus = read();
  EXPECT_EQ(corpus.layout, "CREMA-D");
  std::map<std::string, std::string> sound_of;
  for (const Clip& clip : corpus.clips) sound_of[clip.name] = clip.source.sound.filename();
  EXPECT_EQ(sound_of, (std::map<std::string, std::string>{{"VideoFlash/1001_DFA_ANG_XX.flv", "1001_DFA_ANG_XX.wav"},
                                                          {"VideoFlash/1002_IEO_HAP_HI.flv", "1002_IEO_HAP_HI.mp3"},
                                                          {"VideoFlash/1040_ITH_SAD_XX.flv", "1040_ITH_SAD_X.wav"}}));
  EXPECT_THAT(corpus.classes, ElementsAre("anger", "happiness", "sadness"));
  ASSERT_EQ(corpus.unusable.size(), 1);
  EXPECT_THAT(corpus.unusable[0].name, HasSubstr("1076_MTI_SAD_XX"));
}

TEST_F(CorpusTest, RavdessJoinsModalitiesAndCopies) {
  add({"Actor_01/02-01-05-01-01-01-01.mp4", "Video/Actor_01/01-01-05-01-01-01-01.mp4",
       "Actor_01/03-01-05-01-01-01-01.wav", "Actor_01/03-02-05-01-01-01-01.wav", "Actor_12/03-01-02-02-01-02-12.wav",
       "audio_speech_actors_01-24/Actor_12/03-01-02-02-01-02-12.wav", "Actor_12/notes.wav"});
  const Corpus corpus = read();
  EXPECT_THAT(describe(corpus),
              ElementsAre("Video/Actor_01/01-01-05-01-01-01-01.mp4 angry 01",
                          "Actor_01/03-02-05-01-01-01-01.wav angry 01", "Actor_12/03-01-02-02-01-02-12.wav calm 12"));
  EXPECT_EQ(corpus.clips[0].source.sound, folder / "Actor_01/03-01-05-01-01-01-01.wav");
  ASSERT_EQ(corpus.unusable.size(), 1);
  EXPECT_EQ(corpus.unusable[0].name, "Actor_12/notes.wav");
}

TEST_F(CorpusTest, EmodbNamesEmotionsInGerman) {
  add({"download/wav/03a01Fa.wav", "download/wav/03a01Ab.WAV", "download/wav/16b10Ld.wav", "download/wav/._16b10Wd.wav",
       "download/lablaut/03a01Fa.lablaut"});
  EXPECT_THAT(describe(read()), ElementsAre("download/wav/03a01Ab.WAV fear 03", "download/wav/03a01Fa.wav happiness 03",
                                            "download/wav/16b10Ld.wav boredom 16"));
}

TEST_F(CorpusTest, PublishedFilesSortedIntoOtherClassesKeepTheirSubjects) {
  add({"negative/03a01Wa.wav", "negative/08a01Ta.wav", "positive/03a01Fa.wav"});
  EXPECT_THAT(describe(read()), ElementsAre("negative/03a01Wa.wav negative 03", "negative/08a01Ta.wav negative 08",
                                            "positive/03a01Fa.wav positive 03"));
}

TEST(RealCorpora, AreRecognised) {
  SKIP_WITHOUT_REAL_DATA();
  const auto summary = [](const char* name) {
    const Corpus corpus = read_corpus(real_data() / name);
    return fmt::format("{} {} {} {} {}", corpus.layout, corpus.clips.size(), subjects_of(corpus.clips).size(),
                       corpus.classes.size(), corpus.unusable.size());
  };
  EXPECT_EQ(summary("emodb"), "EmoDB 535 10 7 0");
  EXPECT_EQ(summary("crema-d"), "CREMA-D 6 1 6 0");
  EXPECT_EQ(summary("ravdess"), "RAVDESS 3 2 3 0");
  EXPECT_EQ(summary("javanese-av"), "manifest 240 10 6 0");
}

TEST_F(CorpusTest, FolderPerClass) {
  add({"zip/cover.jpg", "zip/mine/loose.wav", "zip/mine/Happy/10.wav", "zip/mine/Happy/9.wav", "zip/mine/Happy/art.png",
       "zip/mine/happy/day 2/a.mp4", "zip/mine/happy/b.mp4", "zip/mine/happy/c.mp4", "zip/mine/sad/take/1.png",
       "zip/mine/sad/take/2.png", "zip/mine/sad/.hidden.wav", "zip/mine/sad/notes.txt"});
  std::filesystem::create_directory_symlink("..", folder / "zip/mine/sad/loop");
  const Corpus corpus = read();
  EXPECT_THAT(describe(corpus), ElementsAre("zip/mine/Happy/9.wav happy ", "zip/mine/Happy/10.wav happy ",
                                            "zip/mine/happy/b.mp4 happy ", "zip/mine/happy/c.mp4 happy ",
                                            "zip/mine/happy/day 2/a.mp4 happy ", "zip/mine/sad/take sad "));
  ASSERT_EQ(corpus.unusable.size(), 2);
  EXPECT_EQ(to_string(corpus.unusable[1]), "zip/mine/loose.wav: it is in no class's folder");
  EXPECT_FALSE(corpus.generated);
}

TEST_F(CorpusTest, FoldersThatAreNotClassesAreRefused) {
  add({"flat/a.wav", "parts/train/x/a.wav", "parts/test/x/a.wav", "people/ann/sad/a.wav", "people/bo/sad/a.wav",
       "empty/readme.txt"});
  const auto error = [&](const char* name) { return error_of([&] { read_corpus(folder / name); }); };
  EXPECT_THAT(error("flat"), HasSubstr("flat: its files have no labels"));
  EXPECT_THAT(error("parts"), HasSubstr("(test, train) are parts of a corpus"));
  EXPECT_THAT(error("people"), HasSubstr("unclear which are the classes"));
  EXPECT_THAT(error("empty"), HasSubstr("empty: holds no sound"));
  EXPECT_THAT(error("absent"), HasSubstr("absent: no such file or folder"));
  EXPECT_THAT(error("flat/a.wav"), HasSubstr("is one recording"));
}

TEST_F(CorpusTest, AFolderWithAManifestIsThatManifest) {
  add({"zip/03a01Fa.wav", "zip/GENERATED.txt"});
  write_file(folder / "zip/manifest.csv", "path,label\n03a01Fa.wav,mine\n");
  EXPECT_THAT(read().classes, ElementsAre("mine"));
  EXPECT_TRUE(read().generated);
  EXPECT_TRUE(read_corpus(folder / "zip/manifest.csv").generated);
}

TEST_F(CorpusTest, ManifestsAsPeopleSaveThem) {
  add({"clips/a, b.wav", "clips/\u00e9.wav"});
  std::string utf16 = "\xff\xfe";
  for (const char16_t unit : std::u16string(u"path\tlabel\tsubject\tstart\r\nclips/a, b.wav\tsad\t2\t1.5\r\n"
                                            u"clips/\u00e9.wav\tjoy\t10\r\n")) {
    utf16 += {static_cast<char>(unit & 255), static_cast<char>(unit >> 8)};
  }
  const std::string untidy =
      "path , label , subject, start,,\n \"Clips/A, B.WAV\" ,\u00a0sad , 2,\"1,5\"\n# next\npath,label,subject,start\n"
      "clips/\u00e9.wav,\"joy\",10,0,,,\n";
  const Strings forms = {
      "path,label,subject,start\n\"clips/a, b.wav\",sad,2,1.5\nclips/\u00e9.wav,joy,10,",
      "\xef\xbb\xbfPath;LABEL;Subject;Start\r\nclips\\a, b.wav;sad;2;1,5\r\n;;;\r\n\r\nclips\\\u00e9.wav;joy;10;\r\n",
      "My \"corpus, 2024\n\nsep=|\nsubject|start|label|path\r2|0:01.5|sad|clips/a, b.wav\r10||joy|clips/e\u0301.wav\r",
      untidy, utf16};
  for (const std::string& form : forms) {
    const Corpus corpus = read_manifest(form);
    ASSERT_THAT(describe(corpus), ElementsAre("clips/a, b.wav sad 2", "clips/\u00e9.wav joy 10")) << form;
    EXPECT_EQ(corpus.clips[0].source.span.start, 1.5);
    EXPECT_EQ(corpus.clips[1].source.span.start, 0);
    EXPECT_THAT(corpus.notes, IsEmpty());
  }
}

TEST_F(CorpusTest, SpellingsOfOneNameAreJoined) {
  add({"a.wav"});
  const Corpus corpus = read_manifest(
      "path,label,subject,mood\na.wav,Very Sad,07\na.wav,very sad,7\na.wav,verysad,07\na.wav,very sad,S 1\n"
      "a.wav,\u00c4RGER,s1\na.wav,\u00e4rger,s1\n");
  EXPECT_THAT(corpus.classes, ElementsAre("very sad", "\u00e4rger"));
  EXPECT_THAT(subjects_of(corpus.clips), ElementsAre("07", "s1"));
  EXPECT_THAT(corpus.notes, AllOf(Contains("read as one subject: 07, 7"), Contains(HasSubstr("not used: mood"))));
}

TEST_F(CorpusTest, ManifestFaultsNameTheLine) {
  add({"a.wav"});
  const std::string header = "path,label,start,end\n";
  EXPECT_THAT(manifest_error(""), HasSubstr("labels.csv: has no header line with the columns path, label"));
  EXPECT_THAT(manifest_error(header), HasSubstr("lists no clips"));
  EXPECT_THAT(manifest_error(std::string("PK\3\4\0\0", 6)), HasSubstr("is not text"));
  EXPECT_THAT(manifest_error("path,label,Label\na.wav,x,y"), HasSubstr("line 1: two columns are named label"));
  const std::map<std::string, std::string> faults = {{"a.wav,x,1,5,2,5", "6 fields, but the header has 4"},
                                                     {"\"a.wav,x", "a quote is never closed"},
                                                     {",x", "the path is empty"},
                                                     {"a.wav,x,soon", "the start \"soon\" is not a time"},
                                                     {"a.wav,x,-1", "the start \"-1\" is not a time"},
                                                     {"a.wav,x,0,nan", "the end \"nan\" is not a time"},
                                                     {"a.wav,x,\"1,250\"", "the start \"1,250\" is ambiguous"},
                                                     {"a.wav,x,2,1", "the end (1 s) is not after the start"},
                                                     {"a.wav,\xc4rger", "the label \"\ufffdrger\" is not UTF-8"}};
  for (const auto& [row, cause] : faults) {
    EXPECT_THAT(manifest_error(fmt::format("{}a.wav,\"two\nlines\"\n{}", header, row)),
                HasSubstr("labels.csv line 4: " + cause));
  }

  const Corpus corpus = read_manifest(header + "a.wav,x\n\nb.wav,x\na.wav,\n");
  EXPECT_EQ(corpus.clips.size(), 1);
  ASSERT_EQ(corpus.unusable.size(), 2);
  EXPECT_THAT(to_string(corpus.unusable[0]), HasSubstr("labels.csv line 4: no file \"b.wav\" (paths are relative"));
  EXPECT_THAT(to_string(corpus.unusable[1]), HasSubstr("line 5: \"a.wav\" has no label"));
}

/// Two clips for each subject, of classes 0 and 1.
std::vector<Clip> clips_of(const Strings& subjects) {
  std::vector<Clip> clips;
  for (const std::string& subject : subjects) {
    for (const int label : {0, 1}) clips.push_back({.name = "clip", .label = label, .subject = subject});
  }
  return clips;
}

TEST(Folds, SubjectsAreDealtInNaturalOrder) {
  const std::vector<Clip> clips = clips_of({"s10", "s2", "s1", "s11", "s3"});
  const std::vector<Split> folds = make_folds(clips, {.folds = 2});
  ASSERT_EQ(folds.size(), 2);
  EXPECT_THAT(folds[0].test_subjects, ElementsAre("s1", "s3", "s11"));
  EXPECT_THAT(folds[1].test_subjects, ElementsAre("s2", "s10"));
  EXPECT_THAT(folds[1].test, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(folds[0].train, folds[1].test);
  EXPECT_EQ(folds[1].train, folds[0].test);

  const std::vector<Split> each = make_folds(clips, {.folds = leave_one_subject_out});
  ASSERT_EQ(each.size(), 5);
  EXPECT_THAT(each[3].test_subjects, ElementsAre("s10"));
  EXPECT_EQ(each[3].train.size(), 8);
}

TEST(Folds, ImpossibleSplitsAreRefused) {
  EXPECT_THAT(error_of([] { make_folds(clips_of({"a", "b"})); }), HasSubstr("5 subjects, but there are only 2 (a, b)"));
  EXPECT_THAT(error_of([] { make_folds(clips_of({"", ""})); }), HasSubstr("no subject ids"));
  EXPECT_THAT(error_of([] { make_folds(clips_of({"a", "b", ""}), {.folds = 2}); }), HasSubstr("has no subject"));
  EXPECT_THAT(error_of([] { make_folds(clips_of({"a"}), {.folds = leave_one_subject_out}); }), HasSubstr("only 1"));
  EXPECT_THAT(error_of([] { make_folds(clips_of({""}), {.by = SplitBy::clip}); }), HasSubstr("at least 5 clips"));
  EXPECT_THROW(make_folds(clips_of({"a", "b"}), {.folds = 1}), UsageError);
}

TEST(Folds, ValidationStaysInsideTheTrainingSide) {
  const std::vector<Clip> clips = clips_of({"1", "2", "3", "4", "5", "6", "7"});
  const std::vector<Split> outer = make_folds(clips, {.folds = 3});
  const std::vector<Split> inner = make_folds(clips, {.folds = 3, .validation = true});
  for (std::size_t fold = 0; fold < outer.size(); ++fold) {
    std::vector<Index> both = inner[fold].train;
    both.insert(both.end(), inner[fold].test.begin(), inner[fold].test.end());
    EXPECT_THAT(both, testing::UnorderedElementsAreArray(outer[fold].train));
    EXPECT_EQ(inner[fold].test_subjects, outer[(fold + 1) % 3].test_subjects);
  }
  EXPECT_THROW(make_folds(clips, {.folds = 2, .validation = true}), UsageError);
}

TEST(Folds, ASplitByClipIsStratifiedAndSeeded) {
  const std::vector<Clip> clips = clips_of(Strings(12));
  const auto folds = [&](std::uint64_t seed) { return make_folds(clips, {3, SplitBy::clip, seed}); };
  std::set<Index> tested;
  for (const Split& fold : folds(1)) {
    EXPECT_EQ(std::ranges::count(fold.test, 1, [&](Index clip) { return clips[clip].label; }), 4);
    EXPECT_EQ(fold.test.size(), 8);
    EXPECT_EQ(fold.train.size(), 16);
    tested.insert(fold.test.begin(), fold.test.end());
  }
  EXPECT_EQ(tested.size(), 24);
  EXPECT_EQ(folds(1)[0].test, folds(1)[0].test);
  EXPECT_NE(folds(1)[0].test, folds(2)[0].test);
}

TEST(Folds, RepeatedContentIsNeverOnBothSides) {
  std::vector<Clip> clips = clips_of({"a", "b", "c"});
  clips[0].fingerprint.features = {7, 1};  // the same sound, with another picture
  clips[2].fingerprint.features = {7, 2};
  for (const int i : {1, 3, 4}) clips[i].fingerprint.file = 9;
  clips[1].source.span = {0, 5};
  clips[3].source.span = {5, 8};  // touches clip 1
  clips[4].source.span = {4, 5};  // overlaps it
  const std::vector<Split> folds = make_folds(clips, {.folds = 3});
  EXPECT_THAT(folds[0].train, ElementsAre(3, 5));
  EXPECT_THAT(folds[1].train, ElementsAre(1, 4, 5));
  EXPECT_THAT(folds[2].train, ElementsAre(0, 2, 3));
}

}  // namespace
}  // namespace limbic
