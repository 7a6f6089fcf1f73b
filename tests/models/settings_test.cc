#include "limbic/models/configure.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

TEST(Settings, ReadValuesAsPeopleTypeThem) {
  Settings settings = model_type("video").settings;
  settings.set("Learning-Rate", " 3e-4 ").set("rnn", "LSTM").set("balance", "Yes").set("filters", "[8, 16]");
  EXPECT_EQ(settings.number("learning_rate"), 3e-4);
  EXPECT_EQ(settings.text("rnn"), "lstm");
  EXPECT_TRUE(settings.flag("balance"));
  EXPECT_THAT(settings.integers("filters"), ElementsAre(8, 16));

  Settings copy = model_type("video").settings;
  copy.set_from_json(settings.set("mlp", "").to_json());
  EXPECT_EQ(copy.to_json(), settings.to_json());
  EXPECT_TRUE(copy.integers("mlp").empty());
}

TEST(Settings, RefuseWhatTheyCannotMeanAndStayUnchanged) {
  Settings settings = model_type("video").settings;
  const std::string before = settings.to_json();
  const auto error = [&](const char* key, const char* value) { return error_of([&] { settings.set(key, value); }); };
  EXPECT_EQ(error("epoch", "3"), "unknown setting \"epoch\" (did you mean \"epochs\"?)");
  EXPECT_THAT(error("epochs", "2.5"), HasSubstr("\"epochs\" must be a whole number from 1"));
  EXPECT_THAT(error("dropout", "1"), HasSubstr("from 0 to 0.99, not \"1\""));
  EXPECT_THAT(error("dropout", "0,5"), HasSubstr("not \"0,5\""));
  EXPECT_THAT(error("dropout", "nan"), HasSubstr("not \"nan\""));
  EXPECT_THAT(error("filters", "8,x"), HasSubstr("not \"x\""));
  EXPECT_THAT(error("rnn", "rnn"), HasSubstr("one of gru, gru-reset-after, lstm"));
  EXPECT_EQ(settings.to_json(), before);
  EXPECT_THAT(error_of([] { model_type("vidoe"); }), HasSubstr("did you mean \"video\""));
}

TEST(Configure, GivesEachValueToTheModelsThatHaveIt) {
  const TemporaryFolder folder;
  write_file(folder / "run.toml", "epochs = 3\nrnn = 'lstm'\n[audio]\nepochs = 4\nmlp = [5, 6]\n");
  std::vector<ModelType> models{model_type("audio"), model_type("video")};
  EXPECT_TRUE(configure(models, read_config(folder / "run.toml")).empty());
  EXPECT_EQ(models[0].settings.integer("epochs"), 4);
  EXPECT_EQ(models[1].settings.integer("epochs"), 3);
  EXPECT_THAT(models[0].settings.integers("mlp"), ElementsAre(5, 6));
  EXPECT_EQ(models[1].settings.text("rnn"), "lstm");

  models.pop_back();
  EXPECT_THAT(configure(models, read_config(folder / "run.toml")),
              ElementsAre(HasSubstr("line 2: setting \"rnn\" has no effect")));
}

TEST(Configure, ErrorsNameTheLine) {
  const TemporaryFolder folder;
  std::vector<ModelType> models{model_type("audio")};
  const auto error = [&](const char* text) {
    write_file(folder / "run.toml", text, Durability::rebuildable);
    return error_of([&] { configure(models, read_config(folder / "run.toml")); });
  };
  EXPECT_THAT(error("\nbatchsize = 3"),
              HasSubstr("run.toml line 2: unknown setting \"batchsize\" (did you mean \"batch\"?)"));
  EXPECT_THAT(error("[audoi]\nbatch = 3"), HasSubstr("run.toml line 2: unknown model \"audoi\""));
  EXPECT_THAT(error("batch: 3"), HasSubstr("run.toml line 1: not UTF-8 TOML"));
}

}  // namespace
}  // namespace limbic
