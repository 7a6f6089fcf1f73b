#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/commands.h"
#include "limbic/datasets/face_scan.h"
#include "limbic/features/media/image_file.h"
#include "limbic/train/outputs.h"

namespace limbic::cli {
namespace {

void print_frame(const FollowedFrame& frame, bool json) {
  std::vector<std::string> boxes;
  const auto add = [&](const Box& box) {
    const auto [x, y, width, height] =
        std::array{std::lround(box.x), std::lround(box.y), std::lround(box.width), std::lround(box.height)};
    boxes.push_back(json ? fmt::format("[{}, {}, {}, {}]", x, y, width, height)
                         : fmt::format("{}x{} at ({}, {})", width, height, x, y));
  };
  if (frame.face) add(frame.face->box);
  std::ranges::for_each(frame.other_faces, add);
  const std::string list = fmt::format("{}", fmt::join(boxes, json ? ", " : "; "));
  if (json) {
    print("{{\"time\": {:.4f}, \"boxes\": [{}]}}\n", frame.time, list);
  } else if (frame.face) {
    print("{:8.3f} s  {}{}\n", frame.time, list, frame.face->bridged ? "  (bridged)" : "");
  } else {
    print("{:8.3f} s  no face\n", frame.time);
  }
}

}  // namespace

int faces_command(Parser& parser) {
  Path file;
  bool json = false;
  std::string detector = "viola-jones";
  Path sheet;
  parser.required("FILE", &file, "A video, a folder of frames or a still image");
  parser.flag("--json", &json, "A line of JSON for each frame: its time and its boxes as [x, y, width, height]");
  parser.optional("--detector NAME", &detector, "The face detector: viola-jones");
  parser.optional("--draw F.png", &sheet, "Also write a contact sheet with the boxes drawn in");
  parser.parse();
  if (!sheet.empty()) {
    std::error_code missing;
    if (std::filesystem::equivalent(sheet, file, missing)) throw UsageError("--draw would overwrite {}", file.string());
    check_writable(sheet);
  }

  const FollowedFace faces = find_faces(file, face_detector(detector));
  for (const FollowedFrame& frame : faces.frames) print_frame(frame, json);
  for (const std::string& warning : faces.warnings) print_warning(fmt::format("{}: {}", file.string(), warning));
  if (!faces.found()) print_warning(fmt::format("{}: no face was found", file.string()));
  if (!sheet.empty()) write_png(sheet, draw_faces(file, faces));
  return 0;
}

}  // namespace limbic::cli
