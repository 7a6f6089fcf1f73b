#include "limbic/features/feature_table.h"

#include <cmath>
#include <cstring>
#include <sstream>

#include "limbic/features/csv_text.h"
#include "limbic/tensor/random.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

std::string saved(const FeatureTable& table, const char* name) {
  const TemporaryFolder folder;
  table.save(folder / name);
  return read_file(folder / name);
}

FeatureTable two_windows() {
  FeatureTable table({"a[0]", "b"});
  table.add("it's, 100%.wav", std::vector<TimeSpan>{{0, 2}, {0.2, 2.2}}, std::vector<float>{0.1F, -2, 1e-9F, 3e20F});
  return table;
}

TEST(CsvField, KeepsTextAsText) {
  EXPECT_EQ(csv_field("clips/a-1 é.wav"), "clips/a-1 é.wav");
  EXPECT_EQ(csv_field(""), "");
  EXPECT_EQ(csv_field("a,b"), "\"a,b\"");
  EXPECT_EQ(csv_field("say \"hi\"\n"), "\"say \"\"hi\"\"\n\"");
  for (const std::string formula : {"=1+1", "+1", "-x.wav", "@a"}) EXPECT_EQ(csv_field(formula), "'" + formula);
  EXPECT_EQ(csv_field(" =A1"), "\"' =A1\"");
  EXPECT_EQ(csv_field("a;=A1"), "\"a;=A1\"");
}

TEST(FeatureTable, WritesCsv) {
  EXPECT_EQ(saved(two_windows(), "f.CSV"),
            "file,start,end,a[0],b\n\"it's, 100%.wav\",0,2,0.1,-2\n\"it's, 100%.wav\",0.2,2.2,1e-09,3e+20\n");
  FeatureTable files({"a"});
  files.add("=x.wav", std::vector<float>{-1.5});
  EXPECT_EQ(saved(files, "f.csv"), "file,a\n'=x.wav,-1.5\n");
}

TEST(FeatureTable, WritesArff) {
  EXPECT_EQ(saved(two_windows(), "f.Arff"), R"(@relation features

@attribute file string
@attribute start numeric
@attribute end numeric
@attribute 'a[0]' numeric
@attribute 'b' numeric

@data
'it\'s, 100\%.wav',0,2,0.1,-2
'it\'s, 100\%.wav',0.2,2.2,1e-09,3e+20
)");
}

TEST(FeatureTable, WritesNpy) {
  const std::string bytes = saved(two_windows(), "f.npy");
  ASSERT_EQ(bytes.size(), 128 + 4 * sizeof(float));
  EXPECT_EQ(bytes.substr(0, 10), std::string("\x93NUMPY\x01\x00\x76\x00", 10));
  EXPECT_THAT(bytes.substr(10, 118), AllOf(HasSubstr("'shape': (2, 2)"), testing::EndsWith(" \n")));
  float values[4];
  std::memcpy(values, bytes.data() + 128, sizeof values);
  EXPECT_THAT(values, ElementsAre(0.1F, -2, 1e-9F, 3e20F));
}

TEST(FeatureTable, NumbersOfALargeTableReadBackExactly) {
  constexpr Index rows = 300, columns = 1000;
  Random random(1);
  std::vector<float> values(rows * columns);
  for (float& value : values) value = std::ldexp(random.normal(), random.between(-80, 80));
  FeatureTable table(std::vector<std::string>(columns, "x"));
  for (Index row = 0; row < rows; ++row) table.add("f", std::span(values).subspan(row * columns, columns));

  std::istringstream lines(saved(table, "f.csv"));
  std::string line;
  std::getline(lines, line);
  std::vector<float> read;
  while (std::getline(lines, line)) {
    for (char* next = line.data() + 1; *next == ',';) read.push_back(std::strtof(next + 1, &next));
  }
  EXPECT_TRUE(read == values);
}

TEST(FeatureTable, RefusesMistakes) {
  FeatureTable table = two_windows();
  EXPECT_THROW(FeatureTable::check_extension("f.xlsx"), UsageError);
  EXPECT_THAT(error_of([&] { table.save("csv"); }), HasSubstr(".csv, .arff or .npy"));
  EXPECT_THAT(error_of([&] { table.add("f", std::vector<float>{1}); }), HasSubstr("1 rows of 2 features"));
  EXPECT_THAT(error_of([&] { table.add("f", std::vector<float>{1, 2}); }), HasSubstr("cannot share"));
}

}  // namespace
}  // namespace limbic
