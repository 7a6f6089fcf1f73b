#include "limbic/diagnostics/generator/face.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "limbic/diagnostics/generator/canvas.h"

namespace limbic::generator {
namespace {

// The origin is between the cheeks, x runs right and y down.
constexpr double eye_level = -0.2;
constexpr double mouth_level = 0.68;

struct Expression {
  double smile = 0;       // -1 to 1
  double mouth_open = 0;  // 0 to 1
  double eyes_open = 1;   // 0 in a blink
  double brow_lift = 0;   // -1 to 1
  double frown = 0;       // 1: the brows' inner ends are drawn down; -1: up, as in sorrow
};

Expression express(Affect affect, double speech, double blink) {
  const double displeasure = std::max(-affect.pleasure, 0.0);
  return {.smile = affect.pleasure,
          .mouth_open = std::max(0.25 * affect.arousal, 0.0) + speech * (0.45 + 0.25 * affect.arousal),
          .eyes_open = (1 + 0.3 * affect.arousal) * (1 - blink),
          .brow_lift = 0.5 * affect.arousal * (1 - 2 * displeasure) + 0.3 * affect.pleasure,
          .frown = affect.arousal * displeasure};
}

void draw_head(Canvas& canvas, const Looks& looks) {
  const double shade = 0.6 * looks.skin;
  canvas.paint({.y = looks.hair_length - 1.45, .width = 1.16, .height = looks.hair_length}, looks.hair);
  canvas.paint({.y = 1.2, .width = 0.55, .height = 0.8}, shade);
  canvas.paint({.y = 2.4, .width = 1.9, .height = 0.8}, looks.shirt);
  canvas.paint({.width = 1, .height = looks.head_height}, 0.75 * looks.skin);
  canvas.paint({.width = 1, .height = looks.head_height, .blur = 0.6}, looks.skin);
  canvas.paint({.y = -looks.head_height + 0.08, .width = 0.9, .height = 0.24, .bend = 0.4}, looks.hair);

  const double nose_tip = eye_level + looks.nose_length;
  for (const double side : {-1, 1}) {
    canvas.paint({.x = side * 0.5, .y = 0.18, .width = 0.32, .height = 0.26, .blur = 1}, 1.12 * looks.skin, 0.7);
    canvas.paint({.x = side * 0.17, .y = nose_tip - 0.12, .width = 0.1, .height = 0.24, .blur = 1}, shade, 0.35);
  }
  canvas.paint({.y = nose_tip + 0.03, .width = 0.26, .height = 0.09, .blur = 1}, shade, 0.8);
  canvas.paint({.y = nose_tip - 0.33, .width = 0.11, .height = 0.36, .blur = 1}, 1.15 * looks.skin, 0.8);
  for (const double side : {-1, 1}) {
    canvas.paint({.x = side * 0.11, .y = nose_tip, .width = 0.06, .height = 0.04}, 0.3 * looks.skin);
  }
}

void draw_eyes(Canvas& canvas, const Looks& looks, const Expression& expression) {
  const double opening = 0.01 + 0.075 * expression.eyes_open;
  for (const double side : {-1, 1}) {
    const double x = side * looks.eye_spacing;
    canvas.paint({.x = x, .y = eye_level - 0.02, .width = 0.34, .height = 0.22, .blur = 1}, 0.5 * looks.skin, 0.8);
    canvas.paint({.x = x, .y = eye_level - 0.015, .width = 0.22, .height = opening + 0.03}, 0.25 * looks.skin);
    canvas.paint({.x = x, .y = eye_level, .width = 0.18, .height = opening}, 205);
    canvas.paint({.x = x, .y = eye_level, .width = 0.1, .height = std::min(opening + 0.01, 0.1)}, 25);
    canvas.paint({.x = x,
                  .y = eye_level - 0.27 - 0.08 * expression.brow_lift,
                  .width = 0.27,
                  .height = looks.brow_thickness,
                  .slope = -0.4 * side * expression.frown,
                  .bend = 0.05 + 0.04 * expression.brow_lift},
                 0.7 * looks.hair);
  }
}

void draw_mouth(Canvas& canvas, const Looks& looks, const Expression& expression) {
  const double width = looks.mouth_width * (1 + 0.15 * expression.smile);
  const double bend = -0.16 * expression.smile;
  const double gap = 0.025 + 0.13 * expression.mouth_open;
  const double y = mouth_level - 0.4 * bend + 0.3 * gap;
  for (const double side : {-1, 1}) {  // the folds beside a smile
    canvas.paint({.x = side * (width + 0.06), .y = mouth_level - 0.18, .width = 0.07, .height = 0.2, .blur = 1},
                 0.55 * looks.skin, std::clamp(0.2 + 0.4 * expression.smile, 0.0, 1.0));
  }
  canvas.paint({.y = y, .width = width, .height = gap + 0.07, .bend = bend}, 0.62 * looks.skin);
  canvas.paint({.y = y, .width = 0.92 * width, .height = gap, .bend = bend}, 25);
  canvas.paint({.y = y - 0.45 * gap, .width = 0.6 * width, .height = 0.4 * gap, .bend = 0.3 * bend}, 220,
               std::clamp(expression.smile, 0.0, 1.0));  // teeth
}

/// A slow wave between -1 and 1.
class Sway {
 public:
  explicit Sway(Random& random) : speed_(random.uniform(1, 3.5)), phase_(random.uniform(0, 2 * std::numbers::pi)) {}
  double at(double time) const { return std::sin(speed_ * time + phase_); }

 private:
  double speed_;
  double phase_;
};

}  // namespace

Looks make_looks(bool long_hair, Random random) {
  return {.skin = random.uniform(125, 205),
          .hair = random.uniform(25, 70),
          .shirt = random.uniform(40, 200),
          .hair_length = long_hair ? random.uniform(1.3, 1.5) : random.uniform(0.8, 0.95),
          .head_height = random.uniform(1.2, 1.32),
          .eye_spacing = random.uniform(0.39, 0.45),
          .brow_thickness = random.uniform(0.05, 0.075),
          .nose_length = random.uniform(0.48, 0.56),
          .mouth_width = random.uniform(0.34, 0.41)};
}

std::vector<Image> film(const Looks& looks, const Utterance& utterance, Affect affect, double seconds, Random random) {
  const double background = random.uniform(80, 150);
  const double side_light = random.uniform(-0.15, 0.15);
  const double scale = frame_size * random.uniform(0.25, 0.28);
  const double blink_period = random.uniform(2, 4);
  const double first_blink = random.uniform(0, blink_period);
  const Sway sideways(random);
  const Sway nod(random);
  const Sway roll(random);
  const Sway intensity(random);

  std::vector<Image> frames(static_cast<std::size_t>(std::ceil(seconds * frame_rate)));
  for (std::size_t n = 0; n < frames.size(); ++n) {
    const double time = static_cast<double>(n) / frame_rate;
    const Syllable& syllable = syllable_at(utterance, time);
    const double speech = syllable.envelope(time) * (0.4 + 0.6 * syllable.openness);
    const double blink = std::max(1 - std::abs(std::remainder(time - first_blink, blink_period)) / 0.08, 0.0);
    const double strength = 0.9 + 0.1 * intensity.at(time);
    const Expression expression = express({strength * affect.arousal, strength * affect.pleasure}, speech, blink);

    Canvas canvas(frame_size, background,
                  {.x = frame_size * (0.5 + 0.04 * sideways.at(time)),
                   .y = frame_size * (0.48 + 0.02 * nod.at(time)),
                   .scale = scale,
                   .roll = 0.05 * roll.at(time)});
    draw_head(canvas, looks);
    draw_eyes(canvas, looks, expression);
    draw_mouth(canvas, looks, expression);
    frames[n] = canvas.photograph(1 - side_light, 1 + side_light);
  }
  return frames;
}

}  // namespace limbic::generator
