#include "limbic/tensor/ops/elementwise.h"
#include "limbic/tensor/ops/views.h"
#include "limbic/tensor/safetensors.h"
#include "tests/support/tensors.h"

namespace limbic {
namespace {

namespace fs = std::filesystem;

std::string with_length(const std::string& header) {
  std::string length(8, '\0');
  length[0] = static_cast<char>(header.size() % 256);
  length[1] = static_cast<char>(header.size() / 256);
  return length + header;
}

TEST(AtomicFile, LeavesTheOldFileUntilCommitted) {
  const TemporaryFolder folder;
  write_file(folder / "new/file", "old");
  {
    AtomicFile abandoned(folder / "new/file");
    abandoned.write("half");
  }
  EXPECT_EQ(read_file(folder / "new/file"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "new"), {}), 1);
}

TEST(AtomicFile, WritesThroughALinkAndKeepsPermissions) {
  const TemporaryFolder folder;
  write_file(folder / "file", "old");
  fs::permissions(folder / "file", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_EQ(read_file(folder / "file"), "new");
  EXPECT_EQ(fs::status(folder / "file").permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_THAT(error_of([&] { read_file(folder / "none"); }), HasSubstr("none: no such file"));
  EXPECT_THAT(error_of([&] { write_file(folder.path(), ""); }), HasSubstr("is a folder"));
  EXPECT_EQ(error_of([] { write_file("/dev/full", "x"); }), "/dev/full: cannot write it: No space left on device");
}

TEST(Safetensors, KeepsTensorsAndMetadata) {
  const TemporaryFolder folder;
  save_safetensors(folder / "f", {{{"bytes", cast(counting({3}), DType::uint8)},
                                   {"empty", counting({0, 2})},
                                   {"view", transpose(counting({2, 3}))},
                                   {"whole", Tensor::full({}, -7, DType::int32)}},
                                  {{"note", "é \"quoted\""}}});
  const TensorFile loaded = load_safetensors(folder / "f");
  EXPECT_THAT(loaded.metadata, ElementsAre(testing::Pair("note", "é \"quoted\"")));
  EXPECT_THAT(loaded.tensors.at("bytes").to_vector<std::uint8_t>(), ElementsAre(0, 1, 2));
  expect_values(loaded.tensors.at("empty"), {0, 2}, {});
  expect_values(loaded.tensors.at("view"), {3, 2}, {0, 3, 1, 4, 2, 5});
  EXPECT_EQ(loaded.tensors.at("whole").item(), -7);
}

TEST(Safetensors, ReadsAnotherWritersFile) {
  const TemporaryFolder folder;
  write_file(folder / "f", with_length(R"({"a":{"dtype":"U8","shape":[2],"data_offsets":[0,2]}})") + "AB");
  EXPECT_THAT(load_safetensors(folder / "f").tensors.at("a").to_vector<std::uint8_t>(), ElementsAre(65, 66));
  const std::string counter = with_length(R"({"n":{"dtype":"I64","shape":[],"data_offsets":[0,8]}})");
  write_file(folder / "f", counter + std::string("\7\0\0\0\0\0\0\0", 8));
  EXPECT_EQ(load_safetensors(folder / "f").tensors.at("n").item(), 7);
  write_file(folder / "f", counter + "12345678");
  EXPECT_THAT(error_of([&] { load_safetensors(folder / "f"); }), HasSubstr("beyond int32"));
}

TEST(Safetensors, NoCutOrChangedByteGivesOtherContents) {
  const TemporaryFolder folder;
  save_safetensors(folder / "f", {{{"a", counting({2, 3})}}, {{"key", "value"}}});
  const std::string whole = read_file(folder / "f");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    write_file(folder / "cut", whole.substr(0, at), Durability::rebuildable);
    EXPECT_THAT(error_of([&] { load_safetensors(folder / "cut"); }), HasSubstr("cut: "));
    std::string changed = whole;
    changed[at] ^= 1;
    write_file(folder / "changed", changed, Durability::rebuildable);
    TensorFile loaded;
    if (error_of([&] { loaded = load_safetensors(folder / "changed"); }) != "no error") continue;
    expect_close(loaded.tensors.at("a"), counting({2, 3}));
    EXPECT_EQ(loaded.metadata.at("key"), "value");
  }
}

TEST(Safetensors, RefusesImpossibleHeaders) {
  const TemporaryFolder folder;
  for (const std::string& header :
       {std::string(R"({"a":{"dtype":"F32","shape":[-1],"data_offsets":[0,4]}})"),
        std::string(R"({"a":{"dtype":"F32","shape":[99999999999],"data_offsets":[0,4]}})"),
        std::string(R"({"a":{"dtype":"F16","shape":[2],"data_offsets":[0,4]}})"),
        std::string(R"({"a":{"dtype":"F32","shape":[1],"data_offsets":[4,0]}})"), "{\"a\":" + std::string(9000, '[')}) {
    write_file(folder / "f", with_length(header) + "1234", Durability::rebuildable);
    EXPECT_THAT(error_of([&] { load_safetensors(folder / "f"); }), HasSubstr("/f: ")) << header.substr(0, 80);
  }
}

}  // namespace
}  // namespace limbic
