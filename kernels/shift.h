#pragma once

#include "limbic/kernels/index.h"
#include "limbic/kernels/launch.h"
#include "limbic/kernels/random_bits.h"

namespace limbic::kernels {

/// Moves each sample's pictures by a random offset, and mirrors those of half the samples if asked. A pixel from
/// outside the picture repeats the edge. The choices depend on (key, *draw, sample) alone.
struct RandomShift {
  Index samples, pictures, height, width, pixel_bytes;
  Index reach;  ///< offsets lie in [-reach, reach]
  bool mirror;
  std::uint64_t key;
  const std::int32_t* draw;  ///< [1]
  const std::uint8_t* x;     ///< [samples, pictures, height, width, pixel_bytes]
  std::uint8_t* y;           ///< as x

  struct Move {
    Index down, right;
    bool mirrored;
  };
  constexpr Move move_of(Index sample) const {
    const std::uint64_t bits = random_bits(random_bits(key, *draw), sample);
    const auto offset = [this](std::uint64_t bits24) {
      return static_cast<Index>((bits24 * (2 * reach + 1)) >> 24) - reach;
    };
    return {offset(bits & 0xffffff), offset((bits >> 24) & 0xffffff), mirror && bits >> 63 != 0};
  }

  /// Where in x a row of y comes from, and a byte of that row.
  constexpr Index source_row(const Move& move, Index row) const { return inside(row - move.down, height); }
  constexpr Index source_byte(const Move& move, Index byte) const {
    const Index column = inside(byte / pixel_bytes - move.right, width);
    return (move.mirrored ? width - 1 - column : column) * pixel_bytes + byte % pixel_bytes;
  }

  static constexpr Index inside(Index at, Index size) { return at < 0 ? 0 : at < size ? at : size - 1; }
};
void run(OnHost, const RandomShift& shift);
void run(OnCuda, const RandomShift& shift);
Work work_of(const RandomShift& shift);

}  // namespace limbic::kernels
