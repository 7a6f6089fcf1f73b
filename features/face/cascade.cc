// The file format, below <opencv_storage><cascade>, where each item of a list is an element named "_":
//
//   width, height
//   features/_/rects/_                            "x y width height weight"
//   stages/_/stageThreshold
//   stages/_/weakClassifiers/_/internalNodes      "0 -1 feature threshold": a tree of one node
//   stages/_/weakClassifiers/_/leafValues         "below above"

#include "limbic/features/face/cascade.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <pugixml.hpp>

namespace limbic {
namespace {

using Feature = std::array<Cascade::Rectangle, 3>;

/// The text of the element `name`, which must be N finite numbers.
template <std::size_t N>
std::array<float, N> numbers(pugi::xml_node element, std::string_view name) {
  const std::string_view text = element.child_value();
  const char* next = text.data();
  const char* const end = next + text.size();
  std::array<float, N> values{};
  bool valid = true;
  for (float& value : values) {
    next = std::find_if(next, end, [](char letter) { return letter > ' '; });
    const auto [rest, error] = std::from_chars(next, end, value);
    valid = valid && error == std::errc() && std::isfinite(value);
    next = rest;
  }
  if (!valid || next != end) throw Error("<{}> should hold {} number{}", name, N, N == 1 ? "" : "s");
  return values;
}

template <std::size_t N>
std::array<float, N> numbers_in(pugi::xml_node parent, const char* name) {
  return numbers<N>(parent.child(name), name);
}

Feature parse_feature(pugi::xml_node element, Index size) {
  if (element.child("tilted").text().as_bool()) throw Error("tilted features are not supported");
  Feature feature;
  std::size_t count = 0;
  for (const pugi::xml_node item : element.child("rects")) {
    if (count == feature.size()) throw Error("a feature has more than {} rectangles", count);
    const auto [x, y, width, height, weight] = numbers<5>(item, "rects");
    if (x < 0 || y < 0 || width < 1 || height < 1 || x + width > size || y + height > size) {
      throw Error("a rectangle lies outside the window");
    }
    feature[count++] = {static_cast<int>(x), static_cast<int>(y), static_cast<int>(width), static_cast<int>(height),
                        weight};
  }
  if (count == 0) throw Error("a feature has no rectangles");
  return feature;
}

Cascade::Stage parse_stage(pugi::xml_node element, const std::vector<Feature>& features) {
  Cascade::Stage stage{.threshold = numbers_in<1>(element, "stageThreshold")[0]};
  for (const pugi::xml_node item : element.child("weakClassifiers")) {
    const auto [left_child, right_child, feature, threshold] = numbers_in<4>(item, "internalNodes");
    const auto [below, above] = numbers_in<2>(item, "leafValues");
    if (left_child != 0 || right_child != -1) throw Error("a classifier is not a stump");
    if (feature < 0 || feature >= features.size()) throw Error("feature {} is missing", feature);
    stage.stumps.push_back({features[static_cast<std::size_t>(feature)], threshold, below, above});
  }
  if (stage.stumps.empty()) throw Error("a stage is empty");
  return stage;
}

Cascade parse_cascade(std::string& xml) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer_inplace(xml.data(), xml.size(), pugi::parse_trim_pcdata | pugi::parse_embed_pcdata);
  if (!parsed) throw Error("its XML breaks off at byte {}", parsed.offset);
  const pugi::xml_node root = document.child("opencv_storage").child("cascade");
  if (std::string_view(root.child_value("featureType")) != "HAAR") throw Error("it has no <featureType> HAAR");

  const float size = numbers_in<1>(root, "width")[0];
  if (size != numbers_in<1>(root, "height")[0] || size < 4 || size > Cascade::max_size) {
    throw Error("the window must be a square of 4 to {} pixels", Cascade::max_size);
  }
  Cascade cascade{.size = static_cast<Index>(size)};
  std::vector<Feature> features;
  for (const pugi::xml_node item : root.child("features")) features.push_back(parse_feature(item, cascade.size));
  for (const pugi::xml_node item : root.child("stages")) cascade.stages.push_back(parse_stage(item, features));
  const float stage_count = numbers_in<1>(root, "stageNum")[0];
  if (cascade.stages.empty() || cascade.stages.size() != stage_count) {
    throw Error("it has {} of its {} stages", cascade.stages.size(), stage_count);
  }
  return cascade;
}

}  // namespace

Cascade read_cascade(const Path& file) {
  std::string xml = read_file(file);
  try {
    return parse_cascade(xml);
  } catch (const Error& error) {
    throw FileError(file, "not a usable face cascade: {}", error.what());
  }
}

Path standard_cascade_file() {
  const Path name = "share/limbic/haarcascade_frontalface_default.xml";
  std::error_code ignored;
  const Path folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const Path& file : {folder / name, folder.parent_path() / name, Path(LIMBIC_FACE_CASCADE)}) {
    if (std::filesystem::exists(file, ignored)) return file;
  }
  throw FileError(folder / name, "the face cascade is missing; copy it from OpenCV's data (Debian's opencv-data)");
}

}  // namespace limbic
