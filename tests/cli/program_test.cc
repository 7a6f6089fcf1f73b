// The real program, on generated files.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "limbic/datasets/corpus.h"
#include "limbic/diagnostics/generated_corpus.h"
#include "limbic/features/media/sound.h"
#include "limbic/models/model_type.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;
using ::testing::Not;
using ::testing::StartsWith;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Outcome {
  int code = -1;
  std::string out;
  std::string err;
};

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// A WAV file of 32-bit floats, one second long, whose samples are all NaN.
std::string nan_wav() {
  std::string bytes;
  const auto add = [&](std::initializer_list<std::uint32_t> words) {
    for (const std::uint32_t word : words) bytes.append(std::bit_cast<std::array<char, 4>>(word).data(), 4);
  };
  bytes += "RIFF";
  add({36 + 64000});
  bytes += "WAVEfmt ";
  add({16, 3 | 1 << 16, 16000, 64000, 4 | 32 << 16});
  bytes += "data";
  add({64000});
  return bytes + std::string(64000, '\xff');
}

/// All tests share one corpus of eight speakers, one model trained on it, and one cache.
class Program : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    shared = std::make_unique<TemporaryFolder>();
    setenv("XDG_CACHE_HOME", (*shared / "cache").c_str(), 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    corpus =
        read_corpus(generate_corpus(*shared / "data", {.subjects = 8, .clips = 2, .seconds = 1, .picture = false}));
    model = *shared / "model.safetensors";
    const Outcome trained = run(quick({"train", corpus.location, "--out", model}));
    ASSERT_EQ(trained.code, 0) << trained.err;
  }
  static void TearDownTestSuite() { shared.reset(); }

  static Outcome run(Words words) {
    const Path out = *shared / "stdout";
    const Path err = *shared / "stderr";
    words.insert(words.begin(), LIMBIC_PROGRAM);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child = 0;
    int status = -1;
    if (posix_spawn(&child, LIMBIC_PROGRAM, &actions, nullptr, arguments.data(), environ) == 0)
      waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file(out), read_file(err)};
  }

  /// With a small `audio` network. Later words win.
  static Words quick(Words words) {
    words.insert(words.begin() + 1, {"--model", "audio", "--set", "encoders=32", "--set", "mlp=32", "--set", "batch=8",
                                     "--set", "dropout=0", "--epochs", "8"});
    return words;
  }

  static void expect_refusal(const Words& words, int code, const std::string& message) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, code) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_EQ(outcome.out, "") << message;
  }

  /// Writes every kind of bad file, and returns each one's name and a word of its cause.
  std::map<std::string, std::string> write_bad_files() const {
    write_file(folder / "text.wav", "This is no recording, whatever its name says.");
    write_file(folder / "empty.wav", "");
    write_wav(folder / "zeros.wav", std::vector<float>(16000), 16000);
    write_file(folder / "floats.wav", nan_wav());
    const std::vector<float> sound = read_sound(corpus.clips[0].source.path).samples;
    write_wav(folder / "blip.wav", std::span(sound).subspan(8000, 800), 16000);
    return {{"text.wav", "text"},  {"empty.wav", "empty"}, {"zeros.wav", "silent"},
            {"floats.wav", "NaN"}, {"blip.wav", "short"},  {"absent.wav", "no "}};
  }

  static void expect_each_named(const std::map<std::string, std::string>& bad, const std::string& text) {
    const Words lines = lines_of(text);
    for (const auto& file : bad) {
      const std::string& name = file.first;
      const auto line = std::ranges::find_if(lines, [&](const auto& l) { return l.find(name) != l.npos; });
      ASSERT_NE(line, lines.end()) << name << " is not in:\n" << text;
      EXPECT_THAT(std::string(*line).erase(line->find(name), name.size()), HasSubstr(file.second));
    }
  }

  /// A manifest of the corpus's clips that `keep` accepts.
  Path manifest(FunctionRef<bool(const Clip&)> keep, const std::string& more_rows = "") const {
    std::string text = "path,label,subject\n";
    for (const Clip& clip : corpus.clips) {
      if (keep(clip))
        text += fmt::format("{},{},{}\n", clip.source.path.string(), corpus.classes[clip.label], clip.subject);
    }
    write_file(folder / "list.csv", text + more_rows);
    return folder / "list.csv";
  }

  Json metrics() const { return Json::parse(read_file(out / "metrics.json")); }

  static inline std::unique_ptr<TemporaryFolder> shared;
  static inline Corpus corpus;
  static inline Path model;
  TemporaryFolder folder;
  Path out = folder / "out";
};

TEST_F(Program, CrossValidatesLearnsAndRepeatsItself) {
  const Words command = quick({"cv", corpus.location.parent_path(), "--out", out, "--folds", "loso"});
  const Outcome outcome = run(command);
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  const Json first = metrics();
  EXPECT_GT(first["accuracy"], 0.6);  // chance is 0.25
  EXPECT_EQ(first["folds"].size(), 8);
  EXPECT_EQ(first["generated"], true);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("true \\ predicted"), HasSubstr("leave one subject out, generated data"),
                                 HasSubstr(fmt::format("{:.3f} ±", first["accuracy"].get<double>()))));
  EXPECT_EQ(lines_of(read_file(out / "predictions.csv")).size(), 65);
  EXPECT_THAT(read_file(out / "report.html"), HasSubstr("This data is generated"));
  EXPECT_FALSE(fs::is_empty(*shared / "cache/limbic/is10"));

  Words uncached = command;
  uncached.emplace_back("--no-cache");
  EXPECT_EQ(run(uncached).code, 0);
  EXPECT_EQ(metrics(), first);
}

TEST_F(Program, NeverReplacesADifferentRunUnasked) {
  for (const Words& start : {Words{"cv", corpus.location, "--out", out, "--folds", "2"},
                             Words{"train", corpus.location, "--out", folder / "m.safetensors"}}) {
    const Path file = start[0] == "cv" ? out / "metrics.json" : Path(start[3]);
    Words command = quick(start);
    command.insert(command.end(), {"--epochs", "1"});
    ASSERT_EQ(run(command).code, 0);
    const std::string first = read_file(file);
    EXPECT_EQ(run(command).code, 0);
    command.insert(command.end(), {"--seed", "1"});
    expect_refusal(command, 1, "of a different run");
    EXPECT_TRUE(read_file(file) == first);
    command.emplace_back("--force");
    EXPECT_EQ(run(command).code, 0);
    EXPECT_FALSE(read_file(file) == first);
  }
  const Path list = manifest([](const Clip&) { return true; });
  expect_refusal(quick({"train", list, "--out", list}), 1, "exists, and is no model");
  expect_refusal(quick({"cv", list, "--out", list}), 1, "cannot write it");
  expect_refusal({"eval", model, list, "--out", out}, 1, "of a different run");
}

TEST_F(Program, PredictionAgreesWithEvaluation) {
  const Outcome evaluated = run({"eval", model, corpus.location, "--out", out});
  ASSERT_EQ(evaluated.code, 0) << evaluated.err;
  EXPECT_THAT(evaluated.out, HasSubstr("8 subjects, 8 seen in training"));
  EXPECT_GT(metrics()["accuracy"], 0.9);

  const Path odd = folder / "a \"quoted\", né.wav";
  fs::copy_file(corpus.clips[0].source.path, odd);
  const Outcome predicted = run({"predict", model, odd, corpus.clips[1].source.path, "--json"});
  ASSERT_EQ(predicted.code, 0) << predicted.err;
  ASSERT_EQ(lines_of(predicted.out).size(), 2);
  const Json line = Json::parse(lines_of(predicted.out)[0]);
  EXPECT_EQ(line["file"], odd.string());
  EXPECT_EQ(line["label"], corpus.classes[corpus.clips[0].label]);
  const std::string row = lines_of(read_file(out / "predictions.csv"))[1];
  EXPECT_NEAR(line["probabilities"][corpus.classes.back()], std::stod(row.substr(row.rfind(',') + 1)), 1e-5);
  EXPECT_THAT(run({"predict", model, odd}).out, StartsWith(odd.string() + ": " + line["label"].get<std::string>()));
}

TEST_F(Program, ACorpusScanListsAllBadFilesAndGoesOn) {
  const auto bad = write_bad_files();
  std::string rows;
  for (const auto& file : bad) rows += file.first + ",sad,nobody\n";
  const Path list = manifest([](const Clip&) { return true; }, rows);
  const Outcome outcome = run(quick({"cv", list, "--out", out, "--folds", "2", "--epochs", "1"}));
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  expect_each_named(bad, outcome.err);
  EXPECT_EQ(metrics()["unusable"].size(), bad.size());
  EXPECT_EQ(metrics()["clips"], 64);

  const Outcome inspected = run({"inspect", list});
  EXPECT_EQ(inspected.code, 0);
  EXPECT_THAT(inspected.out, HasSubstr("64 clips, 4 classes, 8 subjects"));
  expect_each_named(bad, inspected.out);

  expect_refusal(quick({"train", manifest([](const Clip&) { return false; }, rows), "--out", folder / "m"}), 1,
                 "list.csv: no clip is usable");
}

TEST_F(Program, PredictAndFeaturesReportEveryBadFileAndDoTheRest) {
  const auto bad = write_bad_files();
  for (Words words : {Words{"predict", model}, Words{"features", "is10", "--out", folder / "f.csv"}}) {
    for (const auto& file : bad) words.push_back(folder / file.first);
    words.push_back(corpus.clips[0].source.path);
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.code, 1);
    expect_each_named(bad, outcome.err);
    EXPECT_EQ(lines_of(outcome.out).size(), words[0] == "predict" ? 1 : 0);
  }
  EXPECT_EQ(lines_of(read_file(folder / "f.csv")).size(), 2);
}

TEST_F(Program, FeaturesOfWindows) {
  const Path file = corpus.clips[0].source.path;
  const Path table = folder / "f.csv";
  ASSERT_EQ(
      run({"features", "is10", file, "--windows", "--set", "window=0.5", "--set=overlap=0.6", "--out", table}).code, 0);
  EXPECT_THAT(lines_of(read_file(table)),
              ElementsAre(StartsWith("file,start,end,pcm_loudness"), StartsWith(file.string() + ",0,0.5,"),
                          StartsWith(file.string() + ",0.2,0.7,"), StartsWith(file.string() + ",0.4,0.9,")));
}

TEST_F(Program, UnfitCorporaAreRefused) {
  const Path one_class = manifest([](const Clip& clip) { return clip.label == 0; });
  expect_refusal(quick({"cv", one_class, "--out", out}), 1, "list.csv: only one class (angry)");
  expect_refusal(quick({"train", one_class, "--out", out}), 1, "list.csv: only one class (angry)");
  expect_refusal(quick({"cv", corpus.location, "--out", out, "--folds", "9"}), 1,
                 "manifest.csv: 9 folds need at least 9 subjects");
  expect_refusal({"inspect", folder / "nowhere"}, 1, "nowhere: no such file or folder");
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(Program, WithoutSubjectsASplitByClipMustBeAskedFor) {
  for (const Clip& clip : corpus.clips) {
    write_file(folder / "classes" / corpus.classes[clip.label] / clip.source.path.filename(),
               read_file(clip.source.path), Durability::rebuildable);
  }
  Words command = quick({"cv", folder / "classes", "--out", out, "--folds", "2", "--epochs", "1"});
  expect_refusal(command, 1, "--split clip");
  command.insert(command.end(), {"--split", "clip"});
  EXPECT_THAT(run(command).out, HasSubstr("audio  2 folds by clip"));
  EXPECT_EQ(metrics()["split"], "2 folds by clip");
}

TEST_F(Program, ADamagedModelIsRefused) {
  const std::string whole = read_file(model);
  std::string flipped = whole;
  flipped[whole.size() / 2] ^= 1;
  const Path damaged = folder / "bad.safetensors";
  for (const std::string& bytes :
       {std::string(), std::string("a letter"), whole.substr(0, whole.size() / 2), flipped}) {
    write_file(damaged, bytes, Durability::rebuildable);
    expect_refusal({"predict", damaged, corpus.clips[0].source.path}, 1, "bad.safetensors: ");
  }
  expect_refusal({"eval", damaged, corpus.location, "--out", out}, 1, "bad.safetensors: damaged");
  expect_refusal({"summary", damaged}, 1, "bad.safetensors: damaged");
}

TEST_F(Program, BadUsageExitsWithTwo) {
  const auto cv = [&](Words more) {
    more.insert(more.begin(), {"cv", corpus.location, "--out", out});
    return quick(more);
  };
  expect_refusal({"frobnicate"}, 2, "no command \"frobnicate\"");
  expect_refusal({"cv", corpus.location, "--model", "audio"}, 2, "--out is required");
  expect_refusal(cv({"--model", "audoi"}), 2, "did you mean \"audio\"");
  expect_refusal(cv({"--model", "audio,audio"}), 2, "named twice");
  expect_refusal(cv({"--set", "epoch=3"}), 2, "did you mean \"epochs\"");
  expect_refusal(cv({"--epochs", "0"}), 2, "\"epochs\" must be");
  expect_refusal(cv({"--folds", "1"}), 2, "--folds must be");
  expect_refusal(cv({"--folds", "loso", "--split", "clip"}), 2, "cannot leave one subject out");
  expect_refusal(cv({"--threads", "0"}), 2, "threads must be");
  expect_refusal(cv({"--seed", "-1"}), 2, "--seed must be");
  expect_refusal(cv({"--device", "tpu"}), 2, "--device must be");
  expect_refusal({"predict", model, "a.wav", "--set", "window=1"}, 2, "--set");
  expect_refusal({"features", "mfcc", "a.wav", "--out", folder / "f.csv"}, 2, "no feature set \"mfcc\"");
  expect_refusal({"features", "is10", "a.wav", "--out", folder / "f.txt"}, 2, "must end in");
  expect_refusal(cv({"--precision", "half"}), 2, "--precision must be");
  expect_refusal(cv({"--cudnn", "--device", "cpu"}), 2, "--cudnn needs a GPU");
  expect_refusal({"bench", "kernels", "--batch", "2"}, 2, "see limbic bench kernels --help");
  expect_refusal({"check", "--device", "cuda"}, 1, "no GPU can be used");
  EXPECT_EQ(run({}).code, 2);
  EXPECT_THAT(run({"--threads", "1", "cv", "--help"}).out, HasSubstr("--folds N|loso"));
  EXPECT_THAT(run({"--version"}).out, StartsWith("limbic 0."));
}

TEST_F(Program, SummaryAndBenchAgreeAndFollowTheSettings) {
  EXPECT_THAT(run({"summary", "audio"}).out, HasSubstr("\n1,852,198 parameters"));
  EXPECT_THAT(run({"summary", model}).out, HasSubstr("Classes: angry, calm, happy, sad"));
  const Json timing = Json::parse(run({"bench", "step", "audio", "--batch", "2", "--seconds", "0", "--json"}).out);
  EXPECT_EQ(timing["parameters"], 1852198);
  EXPECT_GT(timing["ms_per_step"], 0);

  write_file(folder / "run.toml", "epochs = 71\nbatch = 72\nmlp = [73]\n");
  EXPECT_THAT(
      run({"summary", "--set", "batch=82", "audio", "--config", folder / "run.toml", "--epochs", "81"}).out,
      AllOf(HasSubstr(" 81 "), HasSubstr(" 82 "), HasSubstr(" 73 "), Not(HasSubstr(" 71 ")), Not(HasSubstr(" 72 "))));
}

TEST_F(Program, AProfileNamesLayersAndKernels) {
  const auto is_profile = AllOf(HasSubstr("sound.encoders.1 Conv1D 64, kernel 3, stride 2 + ReLU + MaxPool"),
                                HasSubstr("backward"), HasSubstr("optimiser"), HasSubstr("conv, relu, pool gradient"));
  EXPECT_THAT(run({"bench", "step", "audio", "--batch", "2", "--seconds", "0", "--profile"}).out, is_profile);
  EXPECT_THAT(run({"train", manifest([](const Clip&) { return true; }), "--model", "audio", "--epochs", "1", "--out",
                   folder / "p.safetensors", "--profile"})
                  .out,
              is_profile);
}

TEST_F(Program, CheckPasses) {
  const Outcome outcome = run({"check"});
  EXPECT_EQ(outcome.code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("conv1d"), HasSubstr("checks passed"), Not(HasSubstr("FAILED"))));
}

TEST_F(Program, TheDemoTakesEveryModelThroughTheWholeJob) {
  const Outcome outcome = run({"demo", "--out", out, "--epochs", "1", "--set", "window=0.2", "--set", "overlap=0"});
  ASSERT_EQ(outcome.code, 0) << outcome.err;
  for (const ModelType& type : model_types()) EXPECT_THAT(outcome.out, HasSubstr(type.name + ", 3 folds by subject"));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("generated data"), HasSubstr("on a new generated speaker")));
  EXPECT_TRUE(fs::exists(out / "results/report.html"));
  EXPECT_EQ(run({"predict", out / "model.safetensors", read_corpus(out / "new").clips[0].source.path}).code, 0);
}

}  // namespace
}  // namespace limbic
