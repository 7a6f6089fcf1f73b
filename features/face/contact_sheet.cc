#include "limbic/features/face/contact_sheet.h"

#include <cmath>

#include "limbic/features/image_ops.h"

namespace limbic {
namespace {

constexpr Index most_frames = 24;
constexpr Index most_columns = 6;
constexpr double widest_sheet = 1800;  // pixels
constexpr Index margin = 4;
constexpr double line = 2;

constexpr Colour green{40, 220, 70};
constexpr Colour yellow{250, 210, 30};
constexpr Colour blue{60, 150, 255};
constexpr Colour red{230, 40, 40};
constexpr std::uint8_t paper = 128;

}  // namespace

ContactSheet::ContactSheet(Index frame_count) {
  const Index count = std::min(frame_count, most_frames);
  for (Index i = 0; i < count; ++i) shown_.push_back(i * (frame_count - 1) / std::max<Index>(count - 1, 1));
}

bool ContactSheet::shows(Index frame) const { return std::ranges::binary_search(shown_, frame); }

void ContactSheet::draw(Index frame, const Image& image, const FollowedFrame& faces) {
  if (!shows(frame)) return;
  const Index columns = std::min(std::ssize(shown_), most_columns);
  const double scale = std::min(widest_sheet / columns / std::max(image.width, image.height), 1.0);
  const Index width = std::max(std::lround(image.width * scale), 1L);
  const Index height = std::max(std::lround(image.height * scale), 1L);
  if (sheet_.pixels.empty()) {
    sheet_ = {margin + columns * (width + margin), margin + ceil_div(std::ssize(shown_), columns) * (height + margin),
              3};
    sheet_.pixels.assign(sheet_.width * sheet_.height * 3, paper);
  }

  const Index place = std::ranges::lower_bound(shown_, frame) - shown_.begin();
  const Index left = margin + place % columns * (width + margin);
  const Index top = margin + place / columns * (height + margin);
  paste(sheet_, resample(image, bounds(image), width, height), left, top);
  const auto outline = [&](const Box& box, Colour colour) {
    outline_box(sheet_, {left + box.x * scale, top + box.y * scale, box.width * scale, box.height * scale}, colour,
                line);
  };
  for (const Box& box : faces.other_faces) outline(box, blue);
  if (faces.face) {
    outline(faces.face->box, faces.face->bridged ? yellow : green);
  } else {
    outline(bounds(image), red);
  }
}

}  // namespace limbic
