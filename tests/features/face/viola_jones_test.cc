#include "limbic/features/face/viola_jones.h"

#include <cmath>
#include <tuple>

#include "limbic/features/image_ops.h"
#include "limbic/tensor/random.h"
#include "tests/features/face/drawn_face.h"
#include "tests/support/support.h"

namespace limbic {
namespace {

using Position = CascadeScanner::Position;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;
using ::testing::SizeIs;

const Cascade& standard_cascade() {
  static const Cascade cascade = read_cascade(standard_cascade_file());
  return cascade;
}

Image noise(Index width, Index height, Index low, Index high, Random random = Random(1)) {
  Image image{width, height, 1, std::vector<std::uint8_t>(width * height)};
  for (std::uint8_t& value : image.pixels) value = random.between(low, high);
  return image;
}

/// The cascade's definition, in float64 and without an integral image.
bool passes(const Cascade& cascade, const Image& image, Position window) {
  const auto sum = [&](Index left, Index top, Index width, Index height, bool squared) {
    double total = 0;
    for (Index y = top; y < top + height; ++y) {
      for (Index x = left; x < left + width; ++x) {
        const double pixel = image.pixels[(window.y + y) * image.width + window.x + x];
        total += squared ? pixel * pixel : pixel;
      }
    }
    return total;
  };
  const Index side = cascade.size - 2;
  const double count = side * side;
  const double mean = sum(1, 1, side, side, false) / count;
  const double deviation = std::sqrt(sum(1, 1, side, side, true) / count - mean * mean);
  if (!(deviation > min_face_contrast)) return false;
  return std::ranges::all_of(cascade.stages, [&](const Cascade::Stage& stage) {
    double votes = 0;
    for (const Cascade::Stump& stump : stage.stumps) {
      double feature = 0;
      for (const auto& [x, y, width, height, weight] : stump.rectangles)
        feature += weight * sum(x, y, width, height, false);
      votes += feature < stump.threshold * count * deviation ? stump.below : stump.above;
    }
    return votes >= stage.threshold - Cascade::stage_slack;
  });
}

std::vector<Position> plain_scan(const Cascade& cascade, const Image& image, Index step) {
  std::vector<Position> faces;
  for (Index y = 0; y + cascade.size <= image.height; y += step) {
    for (Index x = 0; x + cascade.size <= image.width; x += step) {
      if (passes(cascade, image, {x, y})) faces.push_back({x, y});
    }
  }
  return faces;
}

TEST(CascadeScanner, AgreesWithThePlainEvaluationAtEveryDepth) {
  Image image = noise(279, 36, 40, 90);
  for (const double x : {1, 100, 251}) draw_face(image, {x, 5, 26, 26});
  fill_box(image, {150, 0, 40, 36}, {200});
  for (const Index depth : {1, 3, 8, 25}) {
    Cascade cascade = standard_cascade();
    cascade.stages.resize(depth);
    for (const Index step : {1, 2}) {
      const std::vector<Position> expected = plain_scan(cascade, image, step);
      ASSERT_FALSE(expected.empty());
      const CascadeScanner scanner(cascade, step);
      for_each_simd_target([&] { EXPECT_EQ(scanner.scan(image), expected) << depth << " stages, step " << step; });
    }
  }
}

TEST(CascadeScanner, AgreesOnRandomCascadesAndTileSizes) {
  Random random(2);
  Index found = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const int size = trial < 4 ? Cascade::max_size : random.between(4, Cascade::max_size);
    Cascade cascade{.size = size, .stages = {2, {.stumps = std::vector<Cascade::Stump>(5)}}};
    for (Cascade::Stage& stage : cascade.stages) {
      for (Cascade::Stump& stump : stage.stumps) {
        stump = {.threshold = static_cast<float>(random.normal() / 10), .below = -1, .above = 1};
        for (Index i = random.below(3); i >= 0; --i) {
          const int x = random.below(size);
          const int y = random.below(size);
          stump.rectangles[i] = {x, y, static_cast<int>(random.between(1, size - x)),
                                 static_cast<int>(random.between(1, size - y)), random.below(2) == 0 ? -1.0F : 2.0F};
        }
      }
    }
    const Index width = trial < 4 ? CascadeScanner::tile_span + size - 1 : size + random.between(-1, 40);
    const Image image = noise(width, size + random.below(4), 0, 255, random.fork(trial));
    const Index step = 1 + trial % 2;
    const std::vector<Position> expected = plain_scan(cascade, image, step);
    found += std::ssize(expected);
    for_each_simd_target([&] { EXPECT_EQ(CascadeScanner(cascade, step).scan(image), expected) << "trial " << trial; });
  }
  EXPECT_GT(found, 200);
}

TEST(ViolaJones, VisitsEachWindowOnceAcrossTiles) {
  const Cascade accept_all{.size = 24};
  const ViolaJones detector(accept_all, {.scale_step = 2});
  Image stripes = noise(700, 360, 0, 0);
  for (Index x = 0; x < 700; x += 16) fill_box(stripes, {1.0 * x, 0, 8, 360}, {255});
  std::vector<Box> expected;
  for (const double size : {24, 48}) {
    for (Index y = 0; y + size <= 360; y += 2) {
      for (Index x = 0; x + size <= 700; x += 2) expected.push_back({1.0 * x, 1.0 * y, size, size});
    }
  }
  std::vector<Box> windows = detector.passing_windows(stripes, {.max_size = 50});
  std::ranges::sort(windows, {}, [](const Box& box) { return std::tuple(box.width, box.y, box.x); });
  EXPECT_TRUE(windows == expected);
}

class TwoFaces : public testing::Test {
 protected:
  TwoFaces() {
    draw_face(image, large);
    draw_face(image, small);
  }
  const Box large{30, 40, 110, 110};
  const Box small{235, 100, 52, 52};
  Image image = noise(320, 200, 55, 65);
};

TEST_F(TwoFaces, AreFoundLargestFirstOnEveryTarget) {
  for_each_simd_target([&] {
    const std::vector<Face> faces = face_detector().detect(image, {});
    ASSERT_THAT(faces, SizeIs(2));
    EXPECT_GT(overlap(faces[0].box, large), 0.6);
    EXPECT_GT(overlap(faces[1].box, small), 0.6);
    EXPECT_GT(faces[0].score, sure_face_score);
  });
}

TEST_F(TwoFaces, AreSelectedBySizeAndRegion) {
  const ViolaJones detector(standard_cascade());
  const std::vector<Box> all = detector.passing_windows(image, {});
  for (const FaceSearch& search : {FaceSearch{.max_size = 75}, FaceSearch{.region = Box{201.5, 70, 500, 500}}}) {
    const std::vector<Face> faces = detector.detect(image, search);
    ASSERT_THAT(faces, SizeIs(1));
    EXPECT_GT(overlap(faces[0].box, small), 0.6);
    EXPECT_THAT(detector.passing_windows(image, search), IsSubsetOf(all));
  }
  EXPECT_THAT(detector.detect(image, {.min_size = 85}), SizeIs(1));
  EXPECT_THAT(detector.detect(image, {.region = Box{-500, 0, 100, 100}}), IsEmpty());
}

TEST(ViolaJones, FindsNothingInBlankOrTinyImages) {
  EXPECT_THAT(face_detector().detect(noise(100, 100, 0, 6), {}), IsEmpty());
  EXPECT_THAT(face_detector().detect(noise(23, 100, 0, 255), {}), IsEmpty());
  EXPECT_THAT(face_detector().detect({}, {}), IsEmpty());
  EXPECT_THAT(error_of([] { face_detector().detect({1, 1, 3, {0, 0, 0}}, {}); }), HasSubstr("must be grey"));
  EXPECT_THROW(face_detector("viola"), UsageError);
}

TEST(MergeWindows, AveragesGroupsAndDropsSmallOrNestedOnes) {
  std::vector<Box> windows;
  const auto add_row = [&](int count, Box box) {
    for (int i = 0; i < count; ++i, box.x += 2) windows.push_back(box);
  };
  add_row(10, {0, 0, 50, 50});   // a chain: its ends do not agree with each other
  add_row(5, {15, 25, 20, 20});  // inside the first
  add_row(3, {200, 0, 50, 50});  // too few
  add_row(4, {0, 100, 80, 80});
  const std::vector<Face> faces = merge_windows(windows, 4);
  ASSERT_THAT(faces, SizeIs(2));
  EXPECT_NEAR(overlap(faces[0].box, {3, 100, 80, 80}), 1, 1e-12);
  EXPECT_NEAR(overlap(faces[1].box, {9, 0, 50, 50}), 1, 1e-12);
  EXPECT_EQ(faces[1].score, 0.5);
}

TEST(ReadCascade, ReadsTheStandardFileBesideTheProgram) {
  EXPECT_THAT(standard_cascade_file().string(), HasSubstr("share/limbic/"));
  const Cascade& cascade = standard_cascade();
  EXPECT_EQ(cascade.size, 24);
  ASSERT_THAT(cascade.stages, SizeIs(25));
  Index stumps = 0;
  for (const Cascade::Stage& stage : cascade.stages) stumps += std::ssize(stage.stumps);
  EXPECT_EQ(stumps, 2913);
  EXPECT_FLOAT_EQ(cascade.stages[0].stumps[0].above, -2.21721F);
  EXPECT_EQ(cascade.stages.back().stumps.back().rectangles[2].height, 11);
}

TEST(ReadCascade, NamesTheFileAndTheDamage) {
  const std::string whole = R"(<opencv_storage><cascade>
    <featureType>HAAR</featureType><height>8</height><width>8</width><stageNum>1</stageNum>
    <stages><_><stageThreshold>0.5</stageThreshold><weakClassifiers>
      <_><internalNodes>0 -1 0 1e-2</internalNodes><leafValues>-1 1</leafValues></_>
    </weakClassifiers></_></stages>
    <features><_><rects><_>0 0 8 8 -1.</_><_>0 4 8 4 2.</_></rects></_></features>
  </cascade></opencv_storage>)";
  const TemporaryFolder folder;
  const auto error_with = [&](const std::string& part, const std::string& replacement) {
    write_file(folder / "faces.xml", std::string(whole).replace(whole.find(part), part.size(), replacement),
               Durability::rebuildable);
    return error_of([&] { read_cascade(folder / "faces.xml"); });
  };
  EXPECT_EQ(error_with("0.5", "0.25"), "no error");
  EXPECT_THAT(error_with("</cascade></opencv_storage>", ""), AllOf(HasSubstr("faces.xml"), HasSubstr("breaks off")));
  EXPECT_THAT(error_with("HAAR", "LBP"), HasSubstr("HAAR"));
  EXPECT_THAT(error_with("0.5", "nan"), HasSubstr("<stageThreshold> should hold 1 number"));
  EXPECT_THAT(error_with("0 -1 0 1e-2", "0 -1 1 1e-2"), HasSubstr("feature 1 is missing"));
  EXPECT_THAT(error_with("0 -1 0 1e-2", "1 0 0 1e-2 -1 -2 0 1e-2"), HasSubstr("should hold 4 numbers"));
  EXPECT_THAT(error_with("0 4 8 4", "0 5 8 4"), HasSubstr("outside the window"));
  EXPECT_THAT(error_with("</rects>", "</rects><tilted>1</tilted>"), HasSubstr("tilted"));
  EXPECT_THAT(error_with("<stageNum>1", "<stageNum>2"), HasSubstr("1 of its 2 stages"));
  EXPECT_THAT(error_with("<width>8", "<width>9"), HasSubstr("square"));
  EXPECT_THAT(error_of([&] { read_cascade(folder / "absent.xml"); }), HasSubstr("absent.xml"));
}

}  // namespace
}  // namespace limbic
